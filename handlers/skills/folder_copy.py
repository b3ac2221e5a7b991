"""Copies a folder without letting its symlinks lead back out of the copy."""

import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from ..base.errors import WardenError
from ..messages import message

DEPTH_LIMIT = 100


def copy_folder(
    source: Path,
    destination: Path,
    *,
    skip: Callable[[Path], bool],
    follow_outside: Callable[[Path], bool],
) -> list[Path]:
    """Copies a folder, and returns the pipes, devices and unfollowed links that were left out.

    A link within the folder stays a link. A link to the outside is replaced by a copy of its
    target if `follow_outside` allows that target.
    """
    root = Path(os.path.realpath(source))
    left_out: list[Path] = []

    def copy(path: Path, to: Path, entered: frozenset[Path]) -> None:
        real = Path(os.path.realpath(path))
        if path != root and path.is_symlink():
            if real.is_relative_to(root):
                to.symlink_to(os.path.relpath(destination / real.relative_to(root), to.parent))
                return
            if real in entered or root.is_relative_to(real) or not follow_outside(real):
                left_out.append(path)
                return
        if os.path.isdir(real):
            if len(to.parts) - len(destination.parts) > DEPTH_LIMIT:
                raise WardenError(message("files.too_deep", path=source, limit=DEPTH_LIMIT))
            to.mkdir(parents=True)
            for child in path.iterdir():
                if not skip(child):
                    copy(child, to / child.name, entered | {real})
        elif os.path.isfile(real):
            shutil.copyfile(real, to)
            to.chmod(real.stat().st_mode & 0o777 | stat.S_IWUSR)
        else:
            left_out.append(path)

    copy(root, destination, frozenset())
    return left_out
