"""The plugins in Codex's cache, and the plugin name that it puts before a skill's."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..settings_files import SettingsFiles, setting, texts
from ..skill_files import SkillFiles

MANIFESTS = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json")
_VERSION = re.compile(r"(\d{1,20})\.(\d{1,20})\.(\d{1,20})(-[\w.-]+)?(?:\+[\w.-]+)?", re.ASCII)


class Plugin(Struct, frozen=True):
    key: str  # PLUGIN@MARKET
    name: str
    market: Path
    roots: list[Path]
    is_enabled: bool
    has_tools: bool
    decided_in: Path | None


class Plugins:
    def __init__(self, files: SkillFiles, settings: SettingsFiles) -> None:
        self._files = files
        self._settings = settings
        self._names: dict[Path, str | None] = {}

    def cached(
        self, cache: Path, config: dict[str, Any], layers: dict[Path, dict[str, Any]]
    ) -> Iterator[Plugin]:
        """Yields each plugin in the version that Codex would load. The first layer decides."""
        are_on = setting(config, dict, "features").get("plugins") is not False
        for market in self._files.children(cache):
            for plugin in self._files.children(market):
                # A new version arrives here without a change to any settings file.
                self._settings.paths.append(plugin)
                folder = _active_version(self._files.children(plugin))
                if not folder or (manifest := self._manifest(folder)) is None:
                    continue
                key = f"{plugin.name}@{market.name}"
                file = next((f for f in layers if key in setting(layers[f], dict, "plugins")), None)
                is_on = file and setting(layers[file], dict, "plugins", key).get("enabled", True)
                name = setting(manifest, str, "name").strip() or folder.name
                roots = _skill_roots(folder, manifest)
                is_enabled = bool(are_on and is_on)
                has_tools = "mcpServers" in manifest or os.path.isfile(folder / ".mcp.json")
                yield Plugin(key, name, market, roots, is_enabled, is_enabled and has_tools, file)

    def name_above(self, folder: Path) -> str | None:
        """Returns the name in the nearest manifest at or above the folder, installed or not."""
        if folder not in self._names:
            if (manifest := self._manifest(folder)) is not None:
                name = setting(manifest, str, "name").strip() or folder.name
            else:
                name = self.name_above(folder.parent) if folder.name else None
            self._names[folder] = name
        return self._names[folder]

    def _manifest(self, folder: Path) -> dict[str, Any] | None:
        for name in MANIFESTS:
            if os.path.isfile(f"{folder}/{name}"):
                manifest = self._settings.json(folder / name)
                return None if folder / name in self._settings.faults else manifest
        return None


def _active_version(folders: list[Path]) -> Path | None:
    active = None
    for folder in folders:
        if folder.name == "local":
            return folder
        if active is None or _is_newer(folder.name, active.name):
            active = folder
    return active


def _is_newer(one: str, other: str) -> bool:
    """Compares two names as semantic versions if both are such, and otherwise as text."""
    first, second = _VERSION.fullmatch(one), _VERSION.fullmatch(other)
    return _rank(first) > _rank(second) if first and second else one > other


def _rank(version: re.Match[str]) -> tuple[list[int], bool, str]:
    *numbers, prerelease = version.groups("")
    return [int(number) for number in numbers], not prerelease, prerelease


def _skill_roots(folder: Path, manifest: dict[str, Any]) -> list[Path]:
    paths = [Path(path) for path in texts(manifest.get("skills")) if path.startswith("./")]
    inside = [folder / path for path in paths if path.parts and ".." not in path.parts]
    return inside or [folder / "skills"]
