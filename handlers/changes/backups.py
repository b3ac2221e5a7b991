"""Says where a repair keeps the registry that it replaces."""

from datetime import datetime
from pathlib import Path

from ..base.files import make_private_folder
from ..catalog.homes import Home


def backups_folder(home: Home) -> Path:
    """Returns a folder outside skills/, since an agent would load the backups in there."""
    return home.path / "skillwarden-backups"


def backup_path(home: Home, name: str) -> Path:
    """Creates the backups folder, and returns an unused path in it."""
    folder = backups_folder(home)
    make_private_folder(folder)
    return folder / f"{datetime.now().astimezone():%Y%m%d-%H%M%S.%f}-{name}"
