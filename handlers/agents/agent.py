"""The record that describes one agent."""

import os
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal, cast

if TYPE_CHECKING:
    from .installs import InstallReader
    from .integration import Integration
    from .launch import Driver
    from .listing import Loader
    from .switching import Switches
    from .transcripts.use import TranscriptFormat

# Several agents read this folder, in a project and in the user's home alike, and none owns it.
SHARED_FOLDER = ".agents"

Quirk = Literal[
    "cuts_at_dashes",  # frontmatter ends at the first `---`, even inside a value
    "runs_commands",  # !`command` in the body is run when the skill loads
    "records_no_listing",  # its transcripts do not say which skills its model was offered
    "fills_variables",  # ${CLAUDE_SKILL_DIR} and `$1` in the body are replaced
    "refuses_manual_calls",  # the model cannot call a skill with `disable-model-invocation`
    "ignores_manual_key",  # `disable-model-invocation` has no effect; see `keep_from_model`
    "switches_whole_plugins",  # it has no setting for one skill of a plugin
    "prefers_personal",  # a personal skill hides a project's skill of the same name
]


@dataclass(frozen=True, kw_only=True, eq=False)
class Agent:
    """One agent's record. Every command loads it, so the modules beside it load on first use."""

    name: str  # also the name of its folder here, and of its program
    title: str
    home: str  # the one folder that it owns, relative to the user's home
    # The project folders whose `skills` it reads, its favourite first. Others may read them too.
    project_folders: tuple[str, ...]
    home_variable: str | None = None
    variable_names_parent: bool = False  # `home_variable` names the folder that holds the home
    has_driver: bool = False  # whether its folder has a driver.py, which runs its CLI
    # Patterns for the variables that its runs inherit, that hold no key, and that name a file.
    passed_variables: tuple[str, ...] = ()
    setting_variables: tuple[str, ...] = ()
    file_variables: tuple[str, ...] = ()
    login_path: str | None = None  # how the path of its login begins, from the user's home
    # A file in a skill's folder, and a pattern in that file that keeps the skill from the model.
    manual_marker: tuple[str, str] | None = None
    quirks: tuple[Quirk, ...] = ()
    # A check warns of what it would drop even if the person lacks it, as a colleague may have it.
    is_assumed: bool = False
    # It owns a home whose name tells no agent, and its project folders are searched first.
    is_default: bool = False
    is_default_runner: bool = False  # it runs the tests for which no agent is configured

    @cached_property
    def native_folders(self) -> list[str]:
        """The project folders in which a skill is most likely meant for this agent."""
        native = (*self.project_folders[:1], self.home)
        return [folder for folder in self.project_folders if folder in native]

    def usual_home(self) -> Path:
        return Path.home() / self.home

    def moved_home(self) -> Path | None:
        moved = os.environ.get(self.home_variable) if self.home_variable else None
        if not moved:
            return None
        return Path(moved, Path(self.home).name if self.variable_names_parent else "").absolute()

    def current_home(self) -> Path:
        """Returns the home that the agent would use if it were started with this environment."""
        return self.moved_home() or self.usual_home()

    @cached_property
    def driver(self) -> "Driver":
        return cast("Driver", self._import("driver"))

    @cached_property
    def loader(self) -> "Loader | None":
        return cast("Loader", self._import("loader")) if self._has("loader") else None

    @cached_property
    def installs(self) -> "InstallReader | None":
        return cast("InstallReader", self._import("installs")) if self._has("installs") else None

    @cached_property
    def integration(self) -> "Integration | None":
        if not self._has("integration"):
            return None
        return vars(self._import("integration"))["INTEGRATION"]

    @cached_property
    def switches(self) -> "Switches | None":
        return cast("Switches", self._import("switches")) if self._has("switches") else None

    @cached_property
    def has_transcripts(self) -> bool:
        return self._has("transcripts")

    @cached_property
    def transcripts(self) -> "TranscriptFormat":
        return cast("TranscriptFormat", self._import("transcripts"))

    def _has(self, module: str) -> bool:
        return find_spec(f".{self.name}.{module}", __package__) is not None

    def _import(self, module: str) -> object:
        return import_module(f".{self.name}.{module}", __package__)


def shared_root() -> Path:
    return Path.home() / SHARED_FOLDER / "skills"
