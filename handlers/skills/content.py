"""Walks the folder of a skill or a fixture, and fingerprints the files in it."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..base.errors import WardenError
from ..base.files import MB, read_bytes, signature, signature_of
from ..base.trees import is_folder_entry, walk_tree
from ..messages import message
from .folders import SKILL_FILE, holds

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


class FolderTree(Struct):
    """What lies in a folder apart from noise. Paths are relative, and in the order of the walk."""

    entry_name: str | None = None  # SKILL.md, in the case that it has on disk
    files: dict[str, os.DirEntry[str]] = {}  # all but the folders
    folders: dict[str, str] = {}  # the real path of each, "." included
    unlistable: dict[str, OSError] = {}
    loops: list[str] = []  # links to a folder above them
    is_cut_short: bool = False


def is_noise(name: str) -> bool:
    """Returns whether a file or folder of this name is a tool's leftover rather than content."""
    return _NOISE.fullmatch(name) is not None


def is_code(path: str) -> bool:
    """Returns whether a path in a skill names a script or a reference file."""
    return path.startswith(_SOURCE_FOLDERS) or path.endswith(_SOURCE_SUFFIXES)


def is_source(path: str) -> bool:
    """Returns whether a path names code or instructions, and not data that the skill may write."""
    return is_code(path) or path.lower().endswith(".md")


def content_folders(top: str) -> Iterator[str]:
    """Yields the folders to watch, each before it is listed, leaving out noise and links."""
    yield top
    for parent, folders, _ in walk_tree(top):
        folders[:] = [name for name in folders if not is_noise(name)]
        yield from (os.path.join(parent, name) for name in folders)


def list_tree(
    folder: Path,
    follow: Literal["none", "outward", "all"],
    limit: int = FILE_COUNT_LIMIT,
    skip: Callable[[str], bool] = lambda _: False,
) -> FolderTree:
    """Walks a folder, entering no real folder twice and stopping after `limit` entries.

    `follow` chooses the links to folders that are entered. With "none" they count as files.
    "outward" is the checks' view: it enters the links that lead elsewhere, and goes level by level
    from SKILL.md, so that the limit cuts what matters least. "all" goes depth first by name, on
    which stored content hashes depend.
    """
    root = os.path.realpath(folder)
    tree, is_outward = FolderTree(folders={".": root}), follow == "outward"
    pending, visited = deque([("", root)]), set[str]()
    while pending:
        prefix, real = pending.popleft()
        if real in visited:
            continue
        visited.add(real)
        try:
            with os.scandir(real) as listing:
                entries = [e for e in listing if not (is_noise(e.name) or skip(prefix + e.name))]
        except OSError as error:
            tree.unlistable[prefix.rstrip("/") or "."] = error
            continue
        entries.sort(key=lambda e: (is_outward and e.name.lower() != "skill.md", e.name))
        subfolders = []
        for entry in entries:
            if len(tree.files) + len(tree.folders) > limit:
                tree.is_cut_short = True
                return tree
            path = prefix + entry.name
            if path == SKILL_FILE or (path.lower() == "skill.md" and not tree.entry_name):
                tree.entry_name = path
            is_entry_file = is_outward and path == tree.entry_name
            if is_entry_file or not is_folder_entry(entry, follow != "none"):
                tree.files[path] = entry
                continue
            target = os.path.realpath(entry) if entry.is_symlink() else entry.path
            tree.folders[path] = target
            if is_outward and entry.is_symlink():
                if holds(target, real) or holds(target, root):
                    tree.loops.append(path)
                    continue
                if holds(root, target):
                    continue  # listed under its own name
            subfolders.append((path + "/", target))
        if follow == "all":
            pending.extendleft(reversed(subfolders))
        else:
            pending.extend(subfolders)
    return tree


def walk(folder: Path, skip: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """Yields everything but folders and noise, following links. Raises if there is too much."""
    return (folder / path for path in _relative_paths(folder, skip))


def _relative_paths(folder: Path, skip: Callable[[Path], bool] | None) -> Iterator[str]:
    tree = list_tree(folder, "all", skip=lambda path: bool(skip and skip(folder / path)))
    yield from tree.files
    if tree.is_cut_short:
        raise WardenError(message("files.too_many", path=folder, limit=FILE_COUNT_LIMIT))


def file_digests(folder: Path, skip: Callable[[Path], bool] | None = None) -> FileDigests:
    """Returns a digest of each file's bytes, keyed by relative path."""
    paths = list(_relative_paths(folder, skip))
    return {encodable(path): digest_of_file(folder / path) for path in paths}


def folder_stamp(folder: Path) -> str:
    """Returns a digest that differs after any change that a check could see. It opens no file."""
    try:
        tree = list_tree(folder, "outward")
    except (OSError, ValueError) as error:  # a link went while it was resolved, or a NUL
        return digest_of_bytes(ascii(error).encode())
    files = [(path, _file_state(entry)) for path, entry in tree.files.items()]
    return digest_of_bytes(
        ascii((files, tree.folders, tree.unlistable, tree.is_cut_short)).encode()
    )


def _file_state(entry: os.DirEntry[str]) -> object:
    try:
        status = entry.stat()
    except OSError as error:
        return error.errno
    # The change time also shows a new owner, and an edit that put the modification time back.
    return signature_of(status), status.st_mode, status.st_ctime_ns


def encodable(path: str) -> str:
    """Returns the path without the bytes that JSON and SQLite refuse."""
    return os.fsencode(path).decode(errors="replace")


def content_hash(files: FileDigests) -> str:
    return blake2b(repr(sorted(files.items())).encode(), digest_size=8).hexdigest()


def differences(before: FileDigests, after: FileDigests) -> set[str]:
    return {path for path, _ in before.items() ^ after.items()}


def digest_of_bytes(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


def digest_of_file(path: Path) -> str:
    try:
        return digest_of_bytes(read_bytes(path, _HASHED_BYTES))
    except WardenError:
        # Too large, or unreadable. Only the inode, size and time: a new mode is no new content.
        return str(signature(path))
