"""The catalog: every skill, once for each real folder. `scanner` builds it."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct, structs

from ..agents.listing import Budget, Origin, Visibility
from ..messages import Message
from ..skills.folders import identity


class Place(Struct, frozen=True):
    """One path by which a skill is reached. It may be a link."""

    folder: Path
    origin: Origin
    # The agent home that it lies in, if any.
    home: Path | None = None
    project: Path | None = None
    plugin: str | None = None
    # What it goes by in place of its folder's name, if anything.
    called: str | None = None

    @property
    def name(self) -> str:
        own = self.called or self.folder.name
        return f"{self.plugin}:{own}" if self.plugin else own


class Skill(Struct, frozen=True):
    # With links resolved. This is its identity: namesakes differ in it, and links do not.
    path: Path
    # The first gives the skill its name, and the key of what is stored about its files.
    places: list[Place]
    # By the name of every supported agent, installed or not.
    agents: dict[str, Visibility] = {}
    # The name in its frontmatter.
    declared_name: str | None = None
    # The length of its name and description, and of its body.
    listing_characters: int = 0
    body_characters: int = 0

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

    def at(self, folders: Iterable[Path]) -> list[Skill]:
        """The skill in each folder, by that path. No agent sees one that the catalog lacks."""
        known = {skill.path: skill for skill in self.skills}
        found = []
        for folder in folders:
            path = identity(folder)
            skill = known.get(path) or Skill(path, [])
            place = next((p for p in skill.places if p.folder == folder), Place(folder, "project"))
            places = [place, *(other for other in skill.places if other is not place)]
            found.append(structs.replace(skill, places=places))
        return found
