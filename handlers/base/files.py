"""Bounded reads and atomic writes."""

import os
import stat
from pathlib import Path
from typing import BinaryIO

from ..messages import message
from .errors import MissingFileError, WardenError
from .spelling import as_stored
from .temporary import temporary_in

MB = 1 << 20
PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700

Signature = tuple[int, int, int]


def signature_of(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns


def signature(path: Path) -> Signature | None:
    """Returns a value that differs after any write, or None if the file cannot be reached."""
    try:
        return signature_of(path.stat())
    except OSError:
        return None


def real_path(path: str | Path) -> Path:
    """Resolves the path's links and letter case. Unlike Path.resolve, it raises on no loop."""
    return Path(as_stored(os.path.realpath(path)))


def file_stamp(path: Path) -> tuple[int, ...] | None:
    """Returns a signature that also differs after a change of the file's mode or owner."""
    try:
        status = path.stat()
    except OSError:
        return None
    return *signature_of(status), status.st_mode, status.st_uid, status.st_gid


def open_regular(path: Path) -> BinaryIO:
    """Opens a file for reading, but refuses a pipe or a device, which could block for ever."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise MissingFileError(message("files.missing", path=path)) from error
    except OSError as error:
        raise WardenError(message("files.unreadable", path=path, cause=error.strerror)) from error
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise WardenError(message("files.not_regular", path=path))
    return os.fdopen(descriptor, "rb")


def read_bytes(path: Path, limit: int) -> bytes:
    with open_regular(path) as file:
        size = os.fstat(file.fileno()).st_size
        if size > limit:
            raise WardenError(
                message("files.too_large", path=path, size=size / MB, limit=limit / MB)
            )
        return file.read(size)


def read_text(path: Path, limit: int) -> str:
    return decode_text(read_bytes(path, limit), path)


def decode_text(data: bytes, path: Path) -> str:
    """Returns the file's text, without a BOM and with LF line ends."""
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise WardenError(message("files.not_utf8", path=path, line=line)) from error


def make_private_folder(folder: Path) -> None:
    # mkdir(parents=True) would leave the parents open to everyone.
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    """Opens a file, which if new is readable by its owner alone. It is an `opener` for `open`."""
    return os.open(path, flags, PRIVATE_FILE)


def write_atomically(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Replaces a file in one step, keeping its mode and any symlink that leads to it.

    `durable` also survives a power cut; it is for what cannot be generated again.
    """
    target = real_path(path)
    make_private_folder(target.parent)
    data = content.encode(errors="replace") if isinstance(content, str) else content
    with temporary_in(target.parent) as temporary:
        try:
            with open(temporary, "xb", opener=open_private) as file:
                file.write(data)
                if target.exists():
                    os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            temporary.replace(target)
        except OSError as error:
            # A failed write, as on a full disk, names no file.
            error.filename = error.filename or str(path)
            raise
        finally:
            temporary.unlink(missing_ok=True)


def is_read_only(path: Path) -> bool:
    """Returns whether the file exists and is not to be written, even by root."""
    return os.path.exists(path) and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))
