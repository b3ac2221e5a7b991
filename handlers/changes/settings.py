"""Plans edits to an agent's settings file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..agents.settings_edits import SettingsText
from .change import Change


@contextmanager
def editing_settings(
    change: Change, path: Path, syntax: type[SettingsText]
) -> Iterator[SettingsText]:
    """Yields the file's text, which is empty if there is no file, and plans what is done to it."""
    before = change.read(path)
    settings = syntax(path, before)
    yield settings
    if settings.data != (before or b""):
        change.write(path, settings.data)
