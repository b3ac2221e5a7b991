"""Reads a skill's folder as a version, leaving out what is large or holds a secret."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from ..base.errors import WardenError
from ..base.files import MB, read_bytes
from ..base.masking import may_hold_secret
from ..base.text import is_storable
from ..base.trees import walk_tree
from ..checks.contents import FILE_SIZE_LIMIT
from ..checks.security.credentials import hardcoded_credential
from ..checks.source import SkillSource
from ..messages import message
from ..skills.content import FILE_COUNT_LIMIT, digest_of_bytes, digest_of_file, is_noise
from ..skills.folders import SKILL_FILE, holds
from .content import Capture, Content, File

VERSION_SIZE_LIMIT = 8 * MB


class StillChangingError(WardenError):
    """A file was written while the folder was being read."""


def read_folder(folder: Path) -> Capture:
    """`folder` has its links resolved."""
    entries = dict(_entries(folder))
    folders = {p: stat.S_IMODE(s.st_mode) for p, s in entries.items() if stat.S_ISDIR(s.st_mode)}
    files: dict[str, File] = {}
    room = VERSION_SIZE_LIMIT
    # The small ones first, so that the limit leaves out as few as possible.
    for path in sorted(entries.keys() - folders, key=lambda p: _rank(p, entries[p])):
        files[path] = _read_file(folder / path, entries[path], min(room, FILE_SIZE_LIMIT))
        room -= len(files[path].data)
    files |= _without_secrets(folder, files)
    # The secrets were looked for in a second reading, which must have met the same bytes.
    if _stamps(entries) != _stamps(dict(_entries(folder))):
        raise StillChangingError(message("versions.still_changing", path=folder))
    changed_at = {path: status.st_ctime for path, status in entries.items()}
    return Capture(Content(dict(sorted(files.items())), folders), changed_at)


def is_linked_from_outside(path: Path, folder: Path) -> bool:
    """Whether it is a link to a file elsewhere, which counts as that file."""
    return path.is_symlink() and path.is_file() and not holds(str(folder), os.path.realpath(path))


def _entries(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    def refuse(error: OSError) -> None:
        raise WardenError(message("files.unreadable", path=error.filename, cause=error.strerror))

    count = 0
    for parent, folders, others in walk_tree(folder, on_error=refuse):
        folders[:] = filter(_is_content, folders)
        count += len(others) + 1
        if count > FILE_COUNT_LIMIT:
            raise WardenError(message("files.too_many", path=folder, limit=FILE_COUNT_LIMIT))
        prefix = f"{parent}/"[len(str(folder)) + 1 :]
        try:
            yield prefix.rstrip("/") or ".", os.stat(parent)
            for name in filter(_is_content, others):
                path = f"{parent}/{name}"
                status = os.lstat(path)
                if stat.S_ISLNK(status.st_mode) and is_linked_from_outside(Path(path), folder):
                    status = os.stat(path)
                yield prefix + name, status
        except FileNotFoundError as error:
            raise StillChangingError(message("versions.still_changing", path=folder)) from error
        except OSError as error:
            refuse(error)


def _is_content(name: str) -> bool:
    return is_storable(name) and not is_noise(name)


def _rank(path: str, status: os.stat_result) -> tuple[bool, int, str]:
    return path != SKILL_FILE, status.st_size, path


def _stamps(entries: dict[str, os.stat_result]) -> dict[str, tuple[int, int]]:
    files = ((path, each) for path, each in entries.items() if not stat.S_ISDIR(each.st_mode))
    return {path: (each.st_size, each.st_ctime_ns) for path, each in files}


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


def _without_secrets(folder: Path, files: dict[str, File]) -> dict[str, File]:
    """It asks the rule itself, because the stored findings lack what the config ignores."""
    source = SkillSource(folder, "default")
    found = {hit.file for hit in hardcoded_credential.check(source)}
    if source.contents.is_cut_short:
        unread = files.keys() - source.by_path.keys()
        found.update(p for p in unread if may_hold_secret(files[p].data.decode(errors="replace")))
    return {
        path: structs.replace(file, data=b"", omitted="secret")
        for path, file in files.items()
        if path in found and not file.is_link
    }
