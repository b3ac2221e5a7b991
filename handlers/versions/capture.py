"""Reads a skill's folder as a version, leaving out what is large or holds a secret."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from ..base.errors import WardenError
from ..base.files import MB, read_bytes
from ..base.text import is_storable
from ..messages import message
from ..skills.content import FILE_COUNT_LIMIT, digest_of_bytes, digest_of_file, list_tree
from ..skills.folders import SKILL_FILE, is_linked_from_outside
from .content import Capture, Content, File

FILE_SIZE_LIMIT = MB
VERSION_SIZE_LIMIT = 8 * MB

_Statuses = dict[str, os.stat_result]


class StillChangingError(WardenError):
    """A file was written while the folder was being read."""


def read_folder(folder: Path) -> Capture:
    """Returns the present version of a skill. `folder` must have its links resolved."""
    folders, statuses, linked = _stat_tree(folder)
    files: dict[str, File] = {}
    room = VERSION_SIZE_LIMIT
    # The small ones first, so that the limit leaves out as few as possible.
    for path in sorted(statuses, key=lambda p: (p != SKILL_FILE, statuses[p].st_size, p)):
        file = _read_file(folder / path, statuses[path], min(room, FILE_SIZE_LIMIT))
        room -= len(file.data)
        if path in linked:
            file = structs.replace(file, link=linked[path])
        files[path] = without_secret(path, file)
    if _sizes_and_times(statuses) != _sizes_and_times(_stat_tree(folder)[1]):
        raise StillChangingError(message("versions.still_changing", path=folder))
    modes = {path: stat.S_IMODE(status.st_mode) for path, status in folders.items()}
    changed_at = {path: status.st_ctime for path, status in (folders | statuses).items()}
    return Capture(Content(dict(sorted(files.items())), modes), changed_at)


def without_secret(path: str, file: File) -> File:
    """Returns the file, or only a note of the file if it holds a secret."""
    # The idle daemon loads this module, and must not load the rules with it.
    from ..checks.security.credentials import holds_secret

    # The rule itself is asked, because the stored findings lack what the config ignores.
    is_secret = file.data and not file.is_link and holds_secret(path, file.data)
    return structs.replace(file, data=b"", omitted="secret") if is_secret else file


def with_left_out(content: Content, folder: Path) -> Content:
    """Returns the folder's present version with the files that hold a secret. Do not store it."""
    files = dict(content.files)
    for path in (path for path, why in content.left_out.items() if why == "secret"):
        with suppress(WardenError):
            data = read_bytes(folder / path, FILE_SIZE_LIMIT)
            if digest_of_bytes(data) == files[path].digest:
                files[path] = structs.replace(files[path], data=data, omitted=None)
    return Content(files, content.folder_modes)


def _stat_tree(folder: Path) -> tuple[_Statuses, _Statuses, dict[str, bytes]]:
    """Returns the status of each folder and of each file, and the links that count as files."""
    tree = list_tree(folder, "none", skip=lambda path: not is_storable(path))
    if tree.is_cut_short:
        raise WardenError(message("files.too_many", path=folder, limit=FILE_COUNT_LIMIT))
    for error in tree.unlistable.values():
        raise _unreadable(error)
    files: _Statuses = {}
    linked: dict[str, bytes] = {}
    try:
        for path, entry in tree.files.items():
            follows = entry.is_symlink() and is_linked_from_outside(Path(entry), folder)
            files[path] = entry.stat(follow_symlinks=follows)
            if follows:
                linked[path] = os.fsencode(os.readlink(entry))
        return {path: os.stat(real) for path, real in tree.folders.items()}, files, linked
    except FileNotFoundError as error:
        raise StillChangingError(message("versions.still_changing", path=folder)) from error
    except OSError as error:
        raise _unreadable(error) from error


def _unreadable(error: OSError) -> WardenError:
    return WardenError(message("files.unreadable", path=error.filename, cause=error.strerror))


def _sizes_and_times(files: _Statuses) -> dict[str, tuple[int, int]]:
    return {path: (status.st_size, status.st_ctime_ns) for path, status in files.items()}


def _read_file(path: Path, status: os.stat_result, limit: int) -> File:
    if stat.S_ISLNK(status.st_mode):
        target = os.fsencode(os.readlink(path))
        return File(digest_of_bytes(target), data=target, is_link=True)
    mode = status.st_mode & 0o777
    if status.st_size > limit:
        return File(digest_of_file(path), mode, omitted="large")
    try:
        data = read_bytes(path, limit)
    except WardenError:
        return File("", mode, omitted="unreadable")
    return File(digest_of_bytes(data), mode, data)
