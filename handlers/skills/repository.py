"""The repository that a path lies in."""

import os
from collections.abc import Iterator
from pathlib import Path


def is_repository(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def up_to_repository(path: Path) -> Iterator[Path]:
    """The path and the folders above it, as far as its repository's top and short of the home."""
    home = Path.home()
    for each in (path, *path.parents):
        if each == home:
            return
        yield each
        if is_repository(each):
            return
