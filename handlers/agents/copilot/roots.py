"""The folders and plugins in which Copilot CLI looks for skills, and how it searches them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..agent import shared_root
from ..listing import Origin, Start
from ..settings_files import SettingsFiles, setting, texts
from ..skill_files import SkillFiles
from . import AGENT

# Where a plugin's or a marketplace's manifest may be, in the order in which it is sought.
_MANIFEST_FOLDERS = (".plugin", ".", ".github/plugin", ".claude-plugin")


class Plugin(Struct, frozen=True):
    key: str  # PLUGIN@MARKET, or PLUGIN for a direct install
    name: str
    roots: list[Path]
    is_enabled: bool


class Root(Struct, frozen=True):
    path: Path
    origin: Origin
    location: str  # what the listing calls it
    project: Path | None = None
    plugin: Plugin | None = None


def roots(start: Start, user: dict[str, Any], settings: SettingsFiles) -> Iterator[Root]:
    """Yields the roots in order. Of two namesakes, the one in the earlier root wins."""
    home = start.files.real(Path.home())
    upward = list(_upward(start.folder, home, start.files))
    for own in AGENT.project_folders:
        for folder in upward:
            if start.files.real(folder) != home:
                yield Root(folder / own / "skills", "project", "project", folder)
            elif own != ".claude":
                yield Root(folder / own / "skills", "personal", "project")
    yield Root(start.home / "skills", "personal", "user")
    if start.home == AGENT.usual_home() and not AGENT.moved_home():
        yield Root(shared_root(), "personal", "user")
    for plugin in _plugins(start, user, settings):
        for path in plugin.roots:
            yield Root(path, "plugin", "plugin", plugin=plugin)
    named = [path.strip() for path in os.environ.get("COPILOT_SKILLS_DIRS", "").split(",")]
    for text in texts(named) + texts(user.get("skillDirectories")):
        yield Root(start.folder / text, "personal", "custom")


def local_settings(start: Start) -> Path:
    """Returns the person's own settings file for the repository, or else for the folder."""
    above = (start.folder, *start.folder.parents)
    root = next((each for each in above if _is_repository(each / ".git")), start.folder)
    return root / ".github/copilot/settings.local.json"


def skill_folders(root: Path, files: SkillFiles) -> Iterator[Path]:
    """Yields the skills at any depth under the root, but none inside another skill."""
    waiting, seen = [root], set()
    while waiting:
        folder = waiting.pop()
        if (real := files.real(folder)) in seen:
            continue
        seen.add(real)
        if files.is_skill(folder):
            yield folder
        else:
            waiting += reversed(files.children(folder))


def _upward(start: Path, home: Path, files: SkillFiles) -> Iterator[Path]:
    for folder in (start, *start.parents):
        yield folder
        if files.real(folder) == home or _is_repository(folder / ".git"):
            return


def _is_repository(git: Path) -> bool:
    parts = ("HEAD", "objects", "refs")
    return os.path.isfile(git) or all(os.path.exists(git / part) for part in parts)


def _plugins(start: Start, user: dict[str, Any], settings: SettingsFiles) -> Iterator[Plugin]:
    enabled, state = (
        setting(user, dict, "enabledPlugins"),
        settings.json(start.home / "config.json"),
    )
    if any(map(start.folder.is_relative_to, texts(state.get("trustedFolders")))):
        local = local_settings(start)
        for path in (local.with_name("settings.json"), local):
            enabled = enabled | setting(settings.json(path), dict, "enabledPlugins")
    in_place = dict(_in_marketplace_folders(start, user, settings))
    for entry in setting(state, list, "installedPlugins"):
        name, market = setting(entry, str, "name"), setting(entry, str, "marketplace")
        key = f"{name}@{market}" if market else name
        if key in in_place:
            continue
        is_enabled = enabled.get(key) is True if market else setting(entry, bool, "enabled")
        for folder in texts(setting(entry, str, "cache_path")):
            roots = _skill_roots(start.folder / folder, start, settings)
            yield Plugin(key, name, roots, is_enabled)
    for key, folder in in_place.items():
        # What a marketplace merely offers is not the user's.
        if key in enabled:
            roots = _skill_roots(folder, start, settings)
            yield Plugin(key, key.rpartition("@")[0], roots, enabled[key] is True)


def _in_marketplace_folders(
    start: Start, user: dict[str, Any], settings: SettingsFiles
) -> Iterator[tuple[str, Path]]:
    for market, known in setting(user, dict, "extraKnownMarketplaces").items():
        paths = texts(setting(known, str, "source", "path"))
        if setting(known, str, "source", "source") != "directory" or not paths:
            continue
        folder = start.folder / paths[0]
        manifest = _manifest(folder, "marketplace.json", settings)
        for entry in setting(manifest, list, "plugins"):
            for source in texts(setting(entry, str, "source")):
                yield f"{setting(entry, str, 'name')}@{market}", folder / source


def _skill_roots(folder: Path, start: Start, settings: SettingsFiles) -> list[Path]:
    manifest = _manifest(folder, "plugin.json", settings)
    if named := texts(manifest.get("skills")):
        return [folder / path for path in named]
    is_one_skill = start.files.is_skill(folder) and not os.path.isdir(folder / "skills")
    return [folder if is_one_skill else folder / "skills"]


def _manifest(folder: Path, name: str, settings: SettingsFiles) -> dict[str, Any]:
    paths = (folder / place / name for place in _MANIFEST_FOLDERS)
    return next((settings.json(path) for path in paths if os.path.isfile(path)), {})
