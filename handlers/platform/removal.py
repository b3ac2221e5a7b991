"""Removes folder trees of any depth, and crosses no mount. `shutil.rmtree` recurses."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

# Half of the longest path that Linux takes.
_LONG_PATH = 2048
_OCTAL = re.compile(rb"\\([0-7]{3})")


class Mounts:
    """Tells with `in` whether something is mounted on a real path."""

    def __init__(self) -> None:
        self._listed: set[str] | None = None
        # Only Linux's own list shows a bind mount from the same file system.
        if sys.platform != "linux":
            return
        with suppress(OSError), open("/proc/self/mountinfo", "rb") as table:
            points = (_OCTAL.sub(lambda m: bytes([int(m[1], 8)]), row.split()[4]) for row in table)
            self._listed = set(map(os.fsdecode, points))

    def __contains__(self, path: str | Path) -> bool:
        return os.path.ismount(path) if self._listed is None else os.fspath(path) in self._listed


def remove_tree(root: Path) -> None:
    """Removes all that it can, even read-only folders, and crosses no link and no mount."""
    if root.is_symlink():
        return
    root, mounts = Path(os.path.realpath(root)), Mounts()
    folders = [str(root)]
    for folder in folders:  # grows as it goes
        if folder in mounts:
            continue
        with suppress(OSError):
            os.chmod(folder, stat.S_IRWXU)
            with os.scandir(folder) as listing:
                entries = list(listing)
            for entry in entries:
                with suppress(OSError):
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(_within_reach(entry.path, root))
                    else:
                        os.unlink(entry.path)
    for folder in reversed(folders):
        with suppress(OSError):
            os.rmdir(folder)


def remove_paths(paths: Iterable[Path], roots: Sequence[Path]) -> None:
    """Removes files and trees, and then the folders within `roots` that this has emptied."""
    parents: set[Path] = set()
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            remove_tree(path)
        else:
            with suppress(OSError):
                path.unlink()
        parents.update(each for each in path.parents if any(map(each.is_relative_to, roots)))
    for folder in sorted(parents, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _within_reach(folder: str, root: Path) -> str:
    """Moves a folder up to the root before the paths in it grow too long to name."""
    if len(os.fsencode(folder)) < _LONG_PATH:
        return folder
    nearer = os.path.join(root, os.urandom(8).hex())
    os.chmod(folder, stat.S_IRWXU)
    os.rename(folder, nearer)
    return nearer
