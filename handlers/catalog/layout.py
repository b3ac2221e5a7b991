"""The homes and workspaces in use, and where in them a registry entry's folder lies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os.path import exists, isdir, realpath
from pathlib import Path
from typing import Self

from ..agents.registry import AGENTS
from ..base.errors import WardenError
from ..base.text import command_line, one_line, short_path
from ..feedback.registry import LOCAL, WORKSPACE, Entry
from ..messages import message
from ..skills.folders import distinct, is_skill, skill_named
from .catalog import Catalog
from .homes import Home
from .naming import ambiguous
from .projects import project_roots


@dataclass(frozen=True)
class Registration:
    """A skill's entry in the home that keeps its verdicts, or that would take its first."""

    home: Home
    entry: Entry
    registered: bool = True
    # The folder, if the name led to it through the catalog. Namesakes can share an entry.
    folder: Path | None = None

    @property
    def name(self) -> str:
        return self.entry.name


@dataclass(frozen=True)
class Layout:
    """The half of `Library` that reads no registry."""

    homes: Sequence[Home]
    workspaces: Sequence[Path] = ()
    # The folder that a command runs in.
    here: Path | None = None
    # Every home, once `homes` is narrowed to one.
    every_home: Sequence[Home] = ()

    @property
    def whole(self) -> Self:
        """A library of every home, with nothing scanned yet."""
        return replace(self, homes=self.every_home or self.homes, every_home=())

    @cached_property
    def catalog(self) -> Catalog:
        """Scanned on first use, which is too slow for the daemon's event loop."""
        from .scanner import scan

        return scan(self.whole, self.here)

    def narrowed(self, home: str | None = None, workspace: Path | None = None) -> Self:
        """Only that home, given as a label or a path, and only that workspace."""
        library = replace(self, workspaces=[workspace], here=workspace) if workspace else self
        if home is None:
            return library
        if chosen := [each for each in self.homes if each.is_called(home)]:
            return replace(library, homes=chosen[:1], every_home=self.whole.homes)
        labels = ", ".join(f"{each.label} ({short_path(each.path)})" for each in self.homes)
        raise WardenError(message("library.unknown_home", home=one_line(home), choices=labels))

    def with_workspace(self, workspace: Path | None) -> Self:
        extra = [workspace] if workspace else []
        return replace(self, workspaces=distinct([*extra, *self.workspaces]))

    def command(self, verb: str, home: Home, name: str, *more: str) -> str:
        """The command that acts on this skill and on no namesake in another home."""
        several = sum(isdir(each.path) for each in self.homes) > 1
        options = [*more, *(("--home", home.label) if several else ())]
        if name.startswith("-"):
            return command_line(verb, *options, "--", name)
        return command_line(verb, name, *options)

    def folders(self, home: Home, entry: Entry) -> list[Path]:
        """Where the skill may be. The registry does not say which workspace holds a trial."""
        return self.direct_folders(home, entry) or [
            skill.folder
            for skill in self.catalog.skills
            if entry.name in skill.names
            and (skill.origin == "project") == entry.on_trial
            and {place.home for place in skill.places} & {None, home.path}
        ]

    def direct_folders(self, home: Home, entry: Entry) -> list[Path]:
        """Those of `folders` that are found without a scan."""
        if not entry.on_trial:
            if entry.installed_path and is_skill(Path(entry.installed_path)):
                return [Path(entry.installed_path)]
            folder = skill_named(home.skills, entry.name)
            return [folder] if folder else []
        found = []
        for workspace in self.workspaces:
            copies = [skill_named(root, entry.name) for root in project_roots(workspace)]
            recorded = workspace / (entry.source_path or "").replace("\\", "/")
            found += [recorded] if recorded in copies else list(filter(None, copies))[:1]
        return distinct(found)

    def only_folder(self, skill: Registration) -> Path:
        folders = [skill.folder] if skill.folder else self.folders(skill.home, skill.entry)
        if len(folders) == 1:
            return folders[0]
        name = one_line(skill.name)
        if folders:
            holders = [w for w in self.workspaces if any(f.is_relative_to(w) for f in folders)]
            if len(holders) < len(folders):
                raise ambiguous(skill.name, folders)
            choices = "".join(f"\n  --workspace {workspace}" for workspace in holders)
            raise WardenError(message("library.several_workspaces", name=name, choices=choices))
        if skill.entry.on_trial:
            raise WardenError(message("library.no_workspace_folder", name=name))
        installed = skill.entry.installed_path
        root = Path(installed).parent if installed else skill.home.skills
        raise WardenError(message("library.no_home_folder", name=name, path=root))

    def is_plugins(self, skill: Registration) -> bool:
        """Whether its folder is a plugin's, even if it is reached through a link."""
        folders = [skill.folder] if skill.folder else self.folders(skill.home, skill.entry)
        paths = set(map(realpath, folders))
        skills = (each for each in self.catalog.skills if str(each.path) in paths)
        return any(place.origin == "plugin" for each in skills for place in each.places)

    def unregistered(self, home: Home, name: str, *, scan: bool = False) -> Entry | None:
        """The empty entry of a skill that is on disk and not in the registry."""
        for source in (LOCAL, WORKSPACE):
            entry = Entry(name, source_repo=source)
            if self.direct_folders(home, entry):
                return entry
        entries = (Entry(name, source_repo=source) for source in (LOCAL, WORKSPACE) if scan)
        return next((entry for entry in entries if self.folders(home, entry)), None)

    def roots(self, home: str | None = None, workspace: Path | None = None) -> list[Path]:
        """The folders that hold skills. Naming only a home or a workspace leaves the other out."""
        in_homes = [each.skills for each in self.homes] if home or not workspace else []
        return in_homes + (self.project_roots() if workspace or not home else [])

    def project_roots(self) -> list[Path]:
        return [root for workspace in self.workspaces for root in project_roots(workspace)]

    def home_for(self, workspace_root: Path) -> Home:
        """The home that takes a workspace skill's first verdict: its own agent's, if in use."""
        holder = workspace_root.parent.name
        native = [name for name, agent in AGENTS.items() if holder in agent.native_folders]
        return max(
            self.homes,
            key=lambda home: (exists(home.registry), isdir(home.path), home.agent in native),
        )
