"""What the place of a skill means for the paths and variables in its instructions."""

import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...agents.agent import Quirk
from ...agents.registry import AGENTS, agents_with
from ...base.text import short_path
from ...catalog.projects import project_root_of
from ...skills.folders import up_to_repository
from ..contents import Contents, Lookups
from ..overlay import Overlay
from ..placement import Placement
from .mentions import Mention

SKILL_VARIABLE = "${CLAUDE_SKILL_DIR}"
_SEPARATOR = re.compile(r"[/\\]+")
_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\})(?=/)")
_PORTABLE = re.compile(r"(?:~|\$HOME|[\w.-]+)(?:/[\w.-]+)+")
# Every skill or project has a file of such a name, so the name alone points to no bundled file.
COMMON_NAME = re.compile(
    r"(?:skill|readme|changelog|claude|agents|license|contributing|index|main|config|settings"
    r"|package|requirements|pyproject|setup|\.env|\.gitignore|makefile)(?:\.\w+)*",
    re.IGNORECASE,
)


@dataclass
class Surroundings:
    folder: Path
    _contents: Contents
    _placement: Placement
    _lookups: Lookups
    _overlay: Overlay

    def is_read_with(self, quirk: Quirk) -> bool:
        """Returns whether an agent that has the quirk reads the skill, or may once installed."""
        if not self._placement.is_installed:
            # In a repository, an agent's folder still tells for whom the skill is meant.
            owner = self.folder.parent.parent.name
            readers = {name for name, each in AGENTS.items() if owner in each.project_folders}
            return not readers or not readers.isdisjoint(agents_with(quirk))
        return any(map(self._placement.may_be_read_by, agents_with(quirk)))

    @cached_property
    def has_variables(self) -> bool:
        """Returns whether the skill is installed only where Claude Code's variables have values."""
        return self._has_variables_for(self._placement.readers)

    def _has_variables_for(self, readers: Iterable[str]) -> bool:
        others = (AGENTS[name] for name in readers)
        # An agent that merely reads Claude Code's folder too was not chosen by the person.
        chosen = {each.name for each in others if ".claude" not in each.project_folders}
        return self.is_read_with("fills_variables") and chosen.isdisjoint(self._placement.used)

    @property
    def project(self) -> Path | None:
        return self._placement.project

    @cached_property
    def is_in_source_tree(self) -> bool:
        """Returns whether the skill lies in its author's tree, which may link it for an agent."""
        real = Path(os.path.realpath(self.folder))
        if self.project:
            return real.is_relative_to(os.path.realpath(self.project)) and not project_root_of(real)
        return not self._placement.is_installed

    @cached_property
    def plugin_roots(self) -> list[Path]:
        """Returns the folders that may be the top of the skill's plugin, or none outside one."""
        above = list(up_to_repository(self.folder))
        if self._placement.lies_in_plugin:
            return above
        is_published = not self._placement.is_installed and not self.project
        manifests = (str(each / ".claude-plugin") for each in above)
        return above if is_published and any(map(self._lookups.exists, manifests)) else []

    @cached_property
    def _paths(self) -> set[str]:
        return set(self._contents.paths)

    @cached_property
    def _names(self) -> set[str]:
        return set(map(posixpath.basename, self._paths))

    def has(self, path: str) -> bool:
        return path in self._paths or posixpath.normpath(path) in self._paths

    def bundled_tail(self, path: str) -> str | None:
        """Returns the longest end of the path that can only mean one of the skill's own files."""
        parts = _SEPARATOR.split(path)
        if parts[-1] not in self._names:
            return None
        for index in range(1, len(parts)):
            tail = "/".join(parts[index:])
            is_named = parts[index - 1] == self.folder.name
            if tail in self._paths and (is_named or not COMMON_NAME.fullmatch(tail)):
                return tail
        return None

    def correction(self, mention: Mention, bundled: str) -> dict[str, object]:
        """Returns the values for a hit on a path that should name this bundled file."""
        return {
            "bundled": bundled,
            "replacement": self._prefix(mention) + bundled,
            "is_in_command": mention.is_in_command,
        }

    def _prefix(self, mention: Mention) -> str:
        """Returns the way to the skill's folder for every agent, or "" if there is none."""
        placement = self._placement
        if not placement.is_installed:
            return ""
        if self._has_variables_for([*placement.readers, *placement.copy_readers]):
            return f"{SKILL_VARIABLE}/"
        # A model reads a relative path from the skill's folder, but a shell from the project.
        if not mention.is_in_command or placement.copy_readers:
            return ""
        if self.project and self.folder.is_relative_to(self.project):
            folder = str(self.folder.relative_to(self.project))
        else:
            home = {'"': "$HOME", "'": "/"}.get(mention.around[0][-1:], "~")
            folder = re.sub("^~", home, short_path(self.folder))
        return f"{folder}/" if _PORTABLE.fullmatch(folder) else ""

    def on_disk(self, path: str) -> str | None:
        """Returns the file that a shell would open from the project, or None if that is unknown."""
        if home := _HOME.match(path):
            path = f"{Path.home()}{path[home.end() :]}"
        path = re.sub(r"^\$(?:CLAUDE_PROJECT_DIR|\{CLAUDE_PROJECT_DIR(?::-\.)?\})/", "", path)
        if re.search(r"[$*?{}<>\[\]%`\\]", path) or not (path.startswith("/") or self.project):
            return None
        return os.path.normpath(os.path.join(self.project or "/", path))

    def lacks_execute_bit(self, file: str) -> bool:
        path = os.path.relpath(file, self.folder)
        if path in self._overlay.executable:
            return False
        file = str(self._overlay.on_disk(self.folder, path)) if self.has(path) else file
        return self._lookups.exists(file) and os.path.isfile(file) and not os.access(file, os.X_OK)
