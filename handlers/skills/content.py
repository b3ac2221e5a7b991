"""The files that make up a skill or a fixture, and whether they changed."""

import os
import re
from collections.abc import Callable, Iterator
from hashlib import blake2b
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import MB, read_bytes, signature
from ..base.trees import walk_tree
from ..messages import message

FILE_COUNT_LIMIT = 20_000
_HASHED_BYTES = 4 * MB
_NOISE = re.compile(
    r"\.(git|hg|svn|venv|tox|cache|hypothesis|(pytest|mypy|ruff)_cache|DS_Store)"
    r"|node_modules|__pycache__|Thumbs\.db"
    # What editors leave while a file is open or being saved.
    r"|4913|.*~|\.#.*|#.*#|\..*\.sw[a-p]|.*\.(swx|tmp|kate-swp|crswap)|.*\.tmp\.[\d.]+"
    r"|.*___jb_(tmp|old)___|\.goutputstream-.*",
    re.DOTALL,
)
_SOURCE_FOLDERS = ("scripts/", "references/")
_SOURCE_SUFFIXES = (".py", ".sh", ".js", ".mjs", ".ts", ".rb")

FileDigests = dict[str, str]


def is_noise(name: str) -> bool:
    """Whether a file or folder of this name is a tool's leftover, and no part of the content."""
    return _NOISE.fullmatch(name) is not None


def is_code(path: str) -> bool:
    """Whether a file, by its path in a skill, is a script or a reference that one may read."""
    return path.startswith(_SOURCE_FOLDERS) or path.endswith(_SOURCE_SUFFIXES)


def is_source(path: str) -> bool:
    """Whether it is code or instructions, and not data that the skill itself may write."""
    return is_code(path) or path.lower().endswith(".md")


def content_folders(top: str) -> Iterator[str]:
    """The folder and those in it that are neither noise nor links, each before it is listed."""
    yield top
    for parent, folders, _ in walk_tree(top):
        folders[:] = [name for name in folders if not is_noise(name)]
        yield from (os.path.join(parent, name) for name in folders)


def walk(folder: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Everything but folders and noise, in order. Links to folders are followed, each once."""
    visited: set[object] = set()
    count = 0
    for parent, folders, files in walk_tree(folder, follow_links=True):
        # Not by real path, which takes a system call for every level.
        real = _identity(parent)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        here = Path(parent)
        folders[:] = sorted(n for n in folders if not (is_noise(n) or skip(here / n)))
        count += len(files) + 1
        if count > FILE_COUNT_LIMIT:
            raise WardenError(message("files.too_many", path=folder, limit=FILE_COUNT_LIMIT))
        yield from (here / n for n in sorted(files) if not (is_noise(n) or skip(here / n)))


def file_digests(folder: Path, skip: Callable[[Path], bool] = lambda _: False) -> FileDigests:
    """A digest of each file, by its relative path."""
    return {
        os.fsencode(path.relative_to(folder)).decode(errors="replace"): digest_of_file(path)
        for path in walk(folder, skip)
    }


def content_hash(files: FileDigests) -> str:
    return blake2b(repr(sorted(files.items())).encode(), digest_size=8).hexdigest()


def differences(before: FileDigests, after: FileDigests) -> set[str]:
    return {path for path, _ in before.items() ^ after.items()}


def _identity(folder: str) -> object:
    try:
        status = os.stat(folder)
    except OSError:
        return folder
    return status.st_dev, status.st_ino


def digest_of_bytes(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


def digest_of_file(path: Path) -> str:
    try:
        return digest_of_bytes(read_bytes(path, _HASHED_BYTES))
    except WardenError:
        # Too large, or unreadable. Only the inode, size and time: a new mode is no new content.
        found = signature(path)
        return str(found and found[:3])
