"""Claude Code's settings for one start, and the project folders that it reads."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec

from ...skills.folders import repository_of
from ..listing import Start
from ..settings_files import SettingsFiles, dig, setting
from . import AGENT

LOCAL_FILE = ".claude/settings.local.json"


class _Types(msgspec.Struct, rename="camel"):
    """One value of another type makes Claude Code ignore the whole file, and say nothing."""

    skill_overrides: dict[str, Literal["on", "off", "name-only", "user-invocable-only"]] = {}
    enabled_plugins: dict[str, bool | list[str]] = {}
    skill_listing_budget_fraction: float = 0
    skill_listing_max_desc_chars: int = 0
    cleanup_period_days: int = 0
    model: str = ""
    env: dict[str, Any] = {}
    permissions: dict[str, Any] = {}


def _check_types(content: object) -> None:
    msgspec.convert(content, _Types)


class Settings:
    def __init__(self, start: Start) -> None:
        self.start = start
        self.files = SettingsFiles(start.planned)
        self.read = self.files.strict_json
        self.git_root = repository_of(start.folder)
        local = dict.fromkeys(filter(None, (start.folder, self.git_root)))
        paths = [folder / LOCAL_FILE for folder in local]
        paths += [start.folder / ".claude/settings.json", start.home / "settings.json"]
        # The winner comes first.
        self._layers = {path: self.files.checked_json(path, _check_types) for path in paths}

    def find(self, *keys: str) -> tuple[Any, Path | None]:
        """Returns a setting's value, and the file that decides it."""
        for path, layer in self._layers.items():
            if (value := dig(layer, *keys)) is not None:
                return value, path
        return None, None

    def names(self, key: str) -> list[str]:
        return [name for layer in self._layers.values() for name in setting(layer, dict, key)]

    def variable(self, name: str) -> str:
        return str(self.find("env", name)[0] or os.environ.get(name, ""))

    @cached_property
    def state(self) -> dict[str, Any]:
        """The content of .claude.json, which is not watched: every conversation rewrites it."""
        home = self.start.home
        is_usual = home == AGENT.usual_home() and not AGENT.moved_home()
        return SettingsFiles().strict_json((home.parent if is_usual else home) / ".claude.json")

    def projects(self) -> list[Path]:
        """Returns the folders whose .claude is read, nearest first."""
        files, found = self.start.files, []
        for folder in (self.start.folder, *self.start.folder.parents):
            if files.real(folder) == files.real(Path.home()):
                break
            found.append(folder)
            if folder == self.git_root:
                return found + self._main_checkout(folder)
        return found

    def _main_checkout(self, worktree: Path) -> list[Path]:
        """Returns the main checkout, if a worktree without skills borrows from it."""
        files = self.start.files
        if not os.path.isfile(worktree / ".git") or os.path.isdir(worktree / ".claude/skills"):
            return []
        pointer = files.read(worktree, ".git").text.removeprefix("gitdir:").strip()
        if not pointer.isprintable():
            return []
        common = files.read(worktree / pointer, "commondir").text.strip()
        if not (common and common.isprintable()):
            return []
        return [files.real(worktree / pointer / common).parent]
