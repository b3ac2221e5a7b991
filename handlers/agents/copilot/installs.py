"""Copilot CLI's record of a plugin. Every update changes its time, and the path stays."""

from pathlib import Path

from ...base.files import real_path
from ..installs import Install
from ..settings_files import SettingsFiles, setting, text_at


def install_of(folder: Path, settings: SettingsFiles) -> Install | None:
    store = next((each for each in folder.parents if each.name == "installed-plugins"), None)
    if not store:
        return None
    record = store.parent / "config.json"
    for entry in setting(settings.json(record), list, "installedPlugins"):
        path = text_at(entry, "cache_path")
        if path and folder.is_relative_to(plugin := real_path(path)):
            key = "@".join(filter(None, (text_at(entry, "name"), text_at(entry, "marketplace"))))
            mark = " ".join(text_at(entry, k) for k in ("version", "source_sha", "installed_at"))
            return Install(key, mark, record, store.parent, plugin)
    return None
