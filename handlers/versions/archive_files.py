"""The files of the archives. Where they cannot be written, a command's writes stay in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base.errors import MissingFileError
from ..base.files import read_bytes, write_atomically
from ..messages import message

# By folder, the content that its files would have. None stands for a deleted file.
_held: dict[Path, dict[Path, bytes | None]] = {}


@contextmanager
def held_in_memory(folder: Path) -> Iterator[None]:
    _held[folder] = {}
    try:
        yield
    finally:
        _held.pop(folder, None)


def is_held(folder: Path) -> bool:
    return folder in _held


def read(file: Path, limit: int) -> bytes:
    if file not in (held := _held.get(file.parent, {})):
        return read_bytes(file, limit)
    if (data := held[file]) is None:
        raise MissingFileError(message("files.missing", path=file))
    return data


def write(file: Path, data: bytes, *, durable: bool) -> None:
    if is_held(file.parent):
        _held[file.parent][file] = data
    else:
        write_atomically(file, data, durable=durable)


def delete(file: Path) -> None:
    if is_held(file.parent):
        _held[file.parent][file] = None
    else:
        file.unlink()


def exists(file: Path) -> bool:
    held = _held.get(file.parent, {})
    return held[file] is not None if file in held else file.exists()
