"""The catalog, which has every skill once for each real folder, and the id of a skill."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NewType

from msgspec import Struct, structs

from ..agents.listing import Budget, Origin, Visibility
from ..base.errors import WardenError, describe_os_error
from ..base.text import one_line
from ..messages import Message, message
from ..skills.folders import identity, listing_error

# The key of all that is known about one skill: its real folder, with `*` for a plugin's release.
SkillId = NewType("SkillId", str)
_PLUGIN_RELEASE = re.compile(r"(/plugins/cache/[^/]+/[^/]+)/[^/]+")


def id_of(real_folder: Path | str) -> SkillId:
    text = str(real_folder)
    return SkillId(_PLUGIN_RELEASE.sub(r"\1/*", text) if "/plugins/cache/" in text else text)


class Place(Struct, frozen=True):
    """One path by which a skill is reached, which may be a link."""

    folder: Path
    origin: Origin
    # The agent home that it lies in, if any.
    home: Path | None = None
    project: Path | None = None
    plugin: str | None = None
    # The name that the skill goes by, if that is not its folder's name.
    called: str | None = None

    @property
    def name(self) -> str:
        own = self.called or self.folder.name
        return f"{self.plugin}:{own}" if self.plugin else own


class Skill(Struct, frozen=True):
    # The real folder, with links resolved.
    path: Path
    # The first place gives the skill its name.
    places: list[Place]
    # By the name of every supported agent, installed or not.
    agents: dict[str, Visibility] = {}
    # The name in its frontmatter.
    declared_name: str | None = None
    # The length of its name and description, and of its body.
    listing_characters: int = 0
    body_characters: int = 0
    # Whether the catalog also has this skill in another release of its plugin, which has the id.
    is_extra_release: bool = False

    @property
    def id(self) -> SkillId:
        return SkillId(str(self.path)) if self.is_extra_release else id_of(self.path)

    @property
    def folder(self) -> Path:
        return self.places[0].folder

    @property
    def name(self) -> str:
        return self.places[0].name

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(place.name for place in self.places))

    @property
    def origin(self) -> Origin:
        return self.places[0].origin

    def place_in(self, home: Path) -> Place:
        """Returns the skill's place in that home, or else its first."""
        return next((place for place in self.places if place.home == home), self.places[0])

    @property
    def is_from_plugin(self) -> bool:
        """Whether the folder is a plugin's, even if the person has linked it into a home."""
        return any(place.plugin for place in self.places)


class Catalog(Struct, frozen=True):
    skills: list[Skill]
    # What it was built from, whether or not that exists: the folders that may hold skills, and
    # the settings files that say which are loaded.
    roots: list[Path]
    settings: list[Path] = []
    # Those of the settings files that could not be read, and why.
    faults: dict[Path, Message] = {}
    # The agents that the person has.
    present: list[str] = []
    budgets: dict[str, Budget] = {}

    def unlistable(self) -> dict[Path, WardenError]:
        """Returns the error for each root that cannot be listed, whose skills are unknown."""
        errors = {root: listing_error(root) for root in self.roots}
        return {root: WardenError(describe_os_error(e)) for root, e in errors.items() if e}

    def dead_links(self) -> dict[Path, Message]:
        """Returns the fault of each root, or of the folder above it, that links to nothing."""
        places = dict.fromkeys(each for root in self.roots for each in (root, root.parent))
        dead = (each for each in places if os.path.islink(each) and not os.path.exists(each))
        # A loop of links is among the roots that cannot be listed.
        targets = {each: one_line(os.readlink(each)) for each in dead if not listing_error(each)}
        return {each: message("check.dead_root", target=to) for each, to in targets.items()}

    def at(self, folders: Iterable[Path]) -> list[Skill]:
        """Returns the skill in each folder, with that folder as its first place."""
        known = {skill.path: skill for skill in self.skills}
        found = []
        for folder in folders:
            path = identity(folder)
            skill = known.get(path) or Skill(path, [])
            place = next((p for p in skill.places if p.folder == folder), Place(folder, "project"))
            places = [place, *(other for other in skill.places if other is not place)]
            found.append(structs.replace(skill, places=places))
        return found
