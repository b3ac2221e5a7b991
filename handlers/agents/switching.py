"""What the switches.py in an agent's folder provides, and the settings that it edits."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Protocol

from .listing import Sighting, Start
from .settings_edits import SettingsText

Position = Literal["on", "name-only", "off"]


class Drafts:
    """Settings files as they are to become. `read` gives a file's present bytes, or None."""

    def __init__(self, read: Callable[[Path], bytes | None]) -> None:
        self._read = read
        # By real path.
        self.texts: dict[Path, SettingsText] = {}

    def open(self, path: Path, syntax: type[SettingsText]) -> SettingsText:
        if (real := Path(os.path.realpath(path))) not in self.texts:
            self.texts[real] = syntax(path, self._read(path))
        return self.texts[real]

    def start(self, start: Start) -> Start:
        """Returns a start at which the agent's loader reads the drafts, now and as they change."""
        return Start(start.folder, start.home, start.files, self.texts)


class Switches(Protocol):
    def switch(self, start: Start, skill: Sighting, position: Position, drafts: Drafts) -> None:
        """Edits the narrowest setting. The caller asks the loader whether that had its effect."""
