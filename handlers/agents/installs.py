"""What an installer has recorded about a skill or a plugin that it installed."""

from pathlib import Path
from typing import Protocol

from msgspec import Struct

from .settings_files import SettingsFiles, dig, setting, text_at


class Install(Struct, frozen=True):
    # Where it came from, in words for the person.
    source: str
    # Differs after every update, and after no edit.
    mark: str
    # The file that the installer writes at an update.
    record: Path
    # The home of the agent that installed the plugin.
    home: Path | None = None
    # The plugin's folder, and a clone of its marketplace's copy from the time of the install.
    plugin: Path | None = None
    clone: Path | None = None


class InstallReader(Protocol):
    """What the installs.py in an agent's folder provides."""

    def install_of(self, folder: Path, settings: SettingsFiles) -> Install | None:
        """Returns the record of the plugin that holds the skill's real folder."""


def cached_release(folder: Path) -> Path | None:
    """Returns the HOME/plugins/cache/MARKET/PLUGIN/VERSION that holds the folder."""
    above = (folder, *folder.parents)
    return next((each for each in above if each.parts[-5:-3] == ("plugins", "cache")), None)


def in_marketplace(clone: Path, index: object, name: str) -> Path | None:
    """Returns the plugin's folder in a marketplace's clone, given the marketplace's manifest."""
    for entry in setting(index, list, "plugins"):
        source = text_at(entry, "source") or text_at(entry, "source", "path")
        if dig(entry, "name") == name and source:
            return clone / source
    return None
