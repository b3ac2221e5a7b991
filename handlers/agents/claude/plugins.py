"""The plugins that Claude Code has, and whether each is on."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...skills.folders import SKILL_FILE
from ..listing import Visibility
from ..refusals import withheld
from ..settings_files import dig, setting, text_at, texts
from .settings import Settings

MANIFEST = ".claude-plugin/plugin.json"
# What goes with a plugin besides its skills: by its usual path, and by its key in a manifest.
_PARTS = {
    "hooks": "hooks",
    "agents": "agents",
    "commands": "commands",
    ".mcp.json": "mcpServers",
    ".lsp.json": "lspServers",
    "output-styles": "outputStyles",
    "monitors": "monitors",
    "bin": "bin",
    "settings.json": "settings",
}


@dataclass(frozen=True)
class Plugin:
    key: str  # under enabledPlugins
    name: str
    folder: Path
    # Each is a skill, or holds skills.
    roots: list[Path]
    # Why its skills are not offered.
    off: Visibility | None
    parts: list[str]


def installed_plugins(settings: Settings) -> Iterator[Plugin]:
    store = settings.start.home / "plugins"
    markets = settings.read(store / "known_marketplaces.json")
    installs = setting(settings.read(store / "installed_plugins.json"), dict, "plugins")
    offers: dict[Path, list[Any]] = {}
    for key in dict.fromkeys([*settings.names("enabledPlugins"), *installs]):
        name, _, market = key.rpartition("@")
        entry, folder = None, _install_path(installs.get(key), settings)
        if location := text_at(markets, market, "installLocation"):
            index = Path(location, ".claude-plugin/marketplace.json")
            if index not in offers:
                offers[index] = setting(settings.read(index), list, "plugins")
            entry = next((each for each in offers[index] if dig(each, "name") == name), None)
            is_in_place = dig(markets, market, "source", "source") == "directory"
            if is_in_place and (source := text_at(entry, "source")):
                folder = _within(Path(location), source)
        if folder is None:
            continue
        off = _switched_off(key, settings, is_on_by_default=False)
        if off is None and entry is None:
            off = _off("no_entry" if location else "no_market", plugin=key, market=market)
        yield _plugin(key, name, folder, entry, off, settings)


def plugin_in_root(folder: Path, project: Path | None, settings: Settings) -> Plugin | None:
    """Returns the plugin that a child of a skills folder is, if the child has a manifest."""
    if ".claude-plugin" not in settings.start.files.entries(folder).folders:
        return None
    if not os.path.isfile(folder / MANIFEST):
        return None
    name = text_at(settings.read(folder / MANIFEST), "name") or folder.name
    key = f"{name}@skills-dir"
    off = _switched_off(key, settings, is_on_by_default=True)
    if off is None and project and not _is_trusted(settings):
        off = _off("untrusted", plugin=name, project=project)
    plugin = _plugin(key, name, folder, None, off, settings)
    # A SKILL.md of its own is loaded as an ordinary skill, and yet goes off with the plugin.
    parts = [*plugin.parts, *[SKILL_FILE] * settings.start.files.is_skill(folder)]
    return replace(plugin, roots=[root for root in plugin.roots if root != folder], parts=parts)


def _plugin(
    key: str, name: str, folder: Path, entry: Any, off: Visibility | None, settings: Settings
) -> Plugin:
    manifest = settings.read(folder / MANIFEST)
    paths = texts(dig(entry, "skills"))
    if not (paths and Path(text_at(entry, "source") or "/") == Path()):
        paths = ["skills", *texts(manifest.get("skills")), *paths]
    roots = [_within(folder, path) for path in paths]
    if paths == ["skills"] and settings.start.files.is_skill(folder):
        roots += [] if os.path.isdir(folder / "skills") else [folder]
    name = text_at(manifest, "name") or name
    entries = settings.start.files.entries(folder)
    parts = [
        part
        for path, part in _PARTS.items()
        if path in (*entries.folders, *entries.files) or manifest.get(part) or dig(entry, part)
    ]
    return Plugin(key, name, folder, list(dict.fromkeys(filter(None, roots))), off, parts)


def _within(folder: Path, relative: str) -> Path | None:
    path = Path(os.path.normpath(folder / relative))
    return path if path.is_relative_to(os.path.normpath(folder)) else None


def _install_path(installs: Any, settings: Settings) -> Path | None:
    """Returns the folder of the install that applies. A project's install counts only there."""
    real = settings.start.files.real
    here = {real(each) for each in (settings.start.folder, settings.git_root) if each}
    # The first version of the file has one install for a plugin, and no list.
    for install in installs if isinstance(installs, list) else [installs]:
        project, path = text_at(install, "projectPath"), text_at(install, "installPath")
        is_for_project = dig(install, "scope") in ("project", "local")
        if path and (not is_for_project or (project and real(Path(project)) in here)):
            return Path(path)
    return None


def _switched_off(key: str, settings: Settings, *, is_on_by_default: bool) -> Visibility | None:
    value, path = settings.find("enabledPlugins", key)
    if value or (path is None and is_on_by_default):
        return None
    if path is None:
        return _off("plugin_not_on", plugin=key)
    return _off("plugin_off", plugin=key, path=path)


def _is_trusted(settings: Settings) -> bool:
    projects, folder = settings.state.get("projects"), settings.start.folder
    above = (folder, *folder.parents)
    return any(dig(projects, str(each), "hasTrustDialogAccepted") for each in above)


def _off(key: str, **values: object) -> Visibility:
    return withheld("disabled", f"claude.{key}", **values)
