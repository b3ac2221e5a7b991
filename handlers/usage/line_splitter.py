"""Reads the whole lines of a transcript in bounded memory, however long they are."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from ..base.files import MB
from .sources import COMPRESSED

# In a longer line, such as one with a pasted image, each string is cut to LONGEST_STRING.
LONG_LINE = MB
LONGEST_STRING = 32 << 10
# A line that is longer even then is skipped.
LONGEST_LINE = 8 * MB
_LINE_END = ord("\n")
_BUFFER = 128 << 10
_HALF_ESCAPE = re.compile(rb"(?i)(\\ud[89ab]..)?(\\(u.{0,3})?)?\Z")


def opened_at(file: BinaryIO, path: Path, offset: int) -> BinaryIO:
    """Returns the file's content from the offset on, unpacked if the file is compressed."""
    if path.suffix != COMPRESSED:
        file.seek(offset)
        return io.BufferedReader(file, _BUFFER)  # pyright: ignore[reportArgumentType]
    from zstandard import ZstdDecompressor

    stream = ZstdDecompressor().stream_reader(file, read_across_frames=True)
    stream.seek(offset)
    return io.BufferedReader(stream, _BUFFER)


class LineSplitter:
    """Yields each line with its offset, until a line starts at `stop` or later."""

    def __init__(self, content: BinaryIO, offset: int, stop: float) -> None:
        self._read_line = content.readline
        self._stop = stop
        # After the iteration, this is the offset just past the last whole line.
        self.offset = offset
        self.count = 0
        self.at_end = False

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        # Every line of every transcript passes through here, so the usual one does little.
        read_line, stop, offset = self._read_line, self._stop, self.offset
        while offset < stop:
            line = read_line(LONG_LINE)
            size = len(line)
            if not size or line[-1] != _LINE_END:
                if size == LONG_LINE:
                    line, size = self._shortened(line)
                if not (line.endswith(b"\n") or _is_whole(line)):
                    self.at_end = True
                    break
            if size > len(b"\r\n"):
                self.count += 1
                yield offset, line if offset else line.removeprefix(codecs.BOM_UTF8)
            offset += size
        self.offset = offset

    def _shortened(self, piece: bytes) -> tuple[bytes, int]:
        """Returns the long line that starts with `piece`, shortened, and its size in the file."""
        shortener, size = _Shortener(), 0
        while piece:
            size += len(piece)
            shortener.add(piece)
            if piece.endswith(b"\n"):
                return shortener.line() + b"\n", size
            piece = self._read_line(LONG_LINE)
        return shortener.line(), size


def _is_whole(line: bytes) -> bool:
    """Returns whether a last line is complete JSON that lacks only its line end."""
    try:
        msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8), type=msgspec.Raw)
    except (ValueError, RecursionError):
        return False
    return line.rstrip().endswith(b"}")


class _Shortener:
    """Takes JSON in pieces, and cuts the long strings while keeping the JSON valid."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._string: bytes | None = None
        self._backslash = b""

    def add(self, piece: bytes) -> None:
        if len(self._kept) > LONGEST_LINE:
            return
        piece = self._backslash + piece
        if b"\\" in piece:
            # After this, each quote opens or closes a string, and each backslash opens an escape.
            piece = piece.replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022")
        self._backslash = b"\\" if piece.endswith(b"\\") else b""
        for number, part in enumerate(piece.removesuffix(self._backslash).split(b'"')):
            if number:
                self._pass_quote()
            if self._string is None:
                self._kept += part
            else:
                self._string += part[: LONGEST_STRING - len(self._string)]

    def line(self) -> bytes:
        return bytes(self._kept) if len(self._kept) <= LONGEST_LINE else b""

    def _pass_quote(self) -> None:
        if self._string is None:
            self._string = b""
            return
        string, self._string = self._string, None
        if len(string) == LONGEST_STRING:
            string = string[:-12] + _HALF_ESCAPE.sub(b"", string[-12:])
            string = string.decode(errors="ignore").encode()
        self._kept += b'"%b"' % string
