"""Reads a file's lines on from a cursor, and notices when the cursor no longer fits the file."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from .errors import MissingFileError
from .files import MB, Signature, open_regular, signature_of

LINE_LIMIT = MB
FINGERPRINT_BYTES = 512


class Cursor(msgspec.Struct, frozen=True):
    signature: Signature | None = None
    fingerprint: int = 0
    # Where the first line without an end starts. That line is read again until it has one.
    offset: int = 0
    finished_lines: int = 0
    inside_long_line: bool = False


class Line(NamedTuple):
    number: int
    content: bytes | None  # None when it is over LINE_LIMIT
    finished: bool


class Tail:
    """One read of a file, which may be missing. `cursor` moves on once `lines` is exhausted."""

    def __init__(self, path: Path, cursor: Cursor | None = None) -> None:
        self.cursor = cursor or Cursor()
        self._file: BinaryIO | None = None
        self._signature: Signature | None = None
        try:
            self._file = open_regular(path)
        except MissingFileError:
            return
        # Taken before anything is read, so that a rewrite during this look shows at the next.
        self._signature = signature_of(os.fstat(self._file.fileno()))
        self._fingerprint = _fingerprint(self._file, self._signature[1])

    def __enter__(self) -> "Tail":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    @property
    def rewritten(self) -> bool:
        """Whether the part that was read before has been replaced, rather than added to."""
        if self.cursor.signature is None or self.cursor.signature[1] == 0:
            return False
        if self._file is None or self._signature is None:
            return True
        inode, size, _ = self.cursor.signature
        if self._signature[0] != inode or self._signature[1] <= size:
            return self._signature != self.cursor.signature
        return _fingerprint(self._file, size) != self.cursor.fingerprint

    def rewind(self) -> None:
        self.cursor = Cursor()

    def lines(self) -> Iterator[Line]:
        if self._file is None or self._signature is None:
            self.cursor = Cursor()
            return
        size = self._signature[1]
        offset, number = self.cursor.offset, self.cursor.finished_lines
        skipping = self.cursor.inside_long_line
        self._file.seek(offset)
        while piece := self._file.readline(min(LINE_LIMIT + 1, size - offset)):
            finished = piece.endswith(b"\n")
            if not skipping:
                skipping = not finished and len(piece) > LINE_LIMIT
                yield Line(number + 1, None if skipping else piece, finished)
                if not (finished or skipping):
                    break
            offset += len(piece)
            if finished:
                number += 1
                skipping = False
        self.cursor = Cursor(self._signature, self._fingerprint, offset, number, skipping)


def _fingerprint(file: BinaryIO, size: int) -> int:
    """Returns a checksum of both ends of the first `size` bytes, since inodes get reused."""
    length = min(size, FINGERPRINT_BYTES)
    descriptor = file.fileno()
    return zlib.crc32(os.pread(descriptor, length, 0) + os.pread(descriptor, length, size - length))
