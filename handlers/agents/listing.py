"""What an agent makes of the skills on disk. Each agent's loader.py returns a `Listing`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, get_args

from msgspec import Struct

from ..messages import Message

# The idle daemon loads this module, and must not load YAML with it.
if TYPE_CHECKING:
    from .settings_edits import SettingsText
    from .skill_files import SkillFiles

Origin = Literal["personal", "project", "plugin"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)

Cause = Literal[
    "unread",  # it lies in no folder that this agent reads
    "misplaced",  # it lies under such a folder, but too deep, in a dot folder or misnamed
    "refused",  # the agent reads the file and rejects it
    "hidden",  # the skill itself asks not to be offered to the model
    "disabled",  # a setting switches it off, or its plugin
    "untrusted",  # the person has told the agent not to trust its project
    "shadowed",  # a namesake wins
    "racing",  # chance picks this copy or a namesake, and the namesake is counted as offered
    "over_budget",  # the listing has no room even for its name
]


class Start(Struct, frozen=True):
    """The folder and the home with which an agent is started."""

    folder: Path
    home: Path
    files: "SkillFiles"
    # By real path, the settings that are to be read in place of the files.
    planned: Mapping[Path, "SettingsText"] = {}


class Visibility(Struct, frozen=True, kw_only=True):
    """How one agent sees one skill."""

    # None if its model is offered the skill. Otherwise `reason` says why not, and `fix` what to do.
    cause: Cause | None = None
    reason: Message | None = None
    fix: Message | None = None
    # The setting that switches it off for the model still lets the person call it by name.
    is_manual: bool = False
    # The line of SKILL.md that is the cause, if one is.
    line: int = 1
    # The folder of the namesake that is loaded in its place.
    winner: Path | None = None
    # The folders of the namesakes, if chance decides at each start which copy is loaded.
    rivals: list[Path] = []
    # The name by which the agent knows it, whether or not it is offered.
    name: str | None = None
    # What it adds to every conversation, and what the budget leaves of its description.
    characters: int = 0
    description: Literal["whole", "shortened", "dropped", "never_listed"] = "whole"
    # What it would add if the listing had room.
    full_characters: int = 0
    # The part of that which a setting for its name alone would save, and whether one is in force.
    description_characters: int = 0
    is_name_only: bool = False
    # What else its plugin brings, if the agent can switch off only the whole plugin.
    plugin_parts: list[str] = []

    @property
    def offered(self) -> bool:
        return self.cause is None

    @property
    def is_off(self) -> bool:
        return self.cause == "disabled" and not self.is_manual

    @property
    def is_cut(self) -> bool:
        """Whether the budget takes some or all of the skill's entry away."""
        return (self.cause or self.description) in ("shortened", "dropped", "over_budget")


class Sighting(Struct, frozen=True, kw_only=True):
    """A folder that is a skill, or was meant as one, under a root that the agent reads."""

    folder: Path  # as the agent reaches it, with links unresolved
    origin: Origin
    visibility: Visibility
    project: Path | None = None
    plugin: str | None = None
    # The plugin's key in the settings, if the agent can switch off only the whole plugin.
    plugin_key: str | None = None
    # Where the setting that switches it off does not hold.
    caveat: Message | None = None
    # Its name, if its folder has none to give, as with a plugin that is one skill.
    called: str | None = None
    # Its description as the model reads it.
    listed_text: str = ""
    # It is not offered at the start, but is once the agent has read a certain file.
    is_waiting: bool = False


class Root(Struct, frozen=True):
    """A folder in which an agent looks for skills."""

    path: Path
    origin: Origin
    project: Path | None = None
    plugin: str | None = None
    # Why the agent loads none of the skills in the folder, if it does not.
    stop: Visibility | None = None

    def sighting(self, folder: Path, visibility: Visibility, listed_text: str) -> Sighting:
        return Sighting(
            folder=folder,
            origin=self.origin,
            visibility=visibility,
            project=self.project,
            plugin=self.plugin,
            listed_text=listed_text,
        )


class Budget(Struct, frozen=True):
    """The room in an agent's listing, in characters."""

    limit: int
    # What the listing would take if nothing were cut, with the agent's own bundled skills.
    wanted: int
    # What the limit rests on, and which setting raises it.
    basis: Message
    # What is sent once the listing has been cut.
    sent: int = 0


class Listing(Struct, frozen=True, kw_only=True):
    sightings: list[Sighting]
    # What it was built from, whether or not that exists. The scan searches the roots for what
    # the sightings leave out (too deep, misnamed, flat files, dead links) and calls it misplaced.
    roots: list[Path]
    settings: list[Path] = []
    budget: Budget | None = None
    # Set if the agent shows its model no skill's description. It says how to have them shown.
    names_only: Message | None = None
    # Settings files that could not be read, and why.
    faults: dict[Path, Message] = {}


class Loader(Protocol):
    """What the loader.py in an agent's folder provides."""

    def listing(self, start: Start) -> Listing: ...

    def reading_of(self, folder: Path, files: "SkillFiles") -> Visibility:
        """Returns the name, and any refusal or hiding, that follow from SKILL.md alone."""
        ...


def entry_size(name: str, description: str, folder: Path) -> int:
    """Returns the length of an entry in `<available_skills>` that gives the file's path."""
    return len(
        f"  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n"
        f"    <location>{folder}/SKILL.md</location>\n  </skill>\n"
    )
