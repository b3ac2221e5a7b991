"""The loop over a transcript's lines that every agent's reader shares."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable
from typing import TypeVar

from msgspec import DecodeError, Raw, Struct, ValidationError, json

from .tracker import DriftError, Tracker
from .use import Observed


class Typed(Struct):
    """A line, or a part of one, that has a `type` key."""

    type: str


T = TypeVar("T")
TypedT = TypeVar("TypedT", bound=Typed)

# JavaScript writes half of a pair when it cuts a text short, and msgspec refuses that.
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")


class LineReader(ABC):
    tracker: Tracker

    @abstractmethod
    def can_skip(self, line: bytes) -> bool:
        """Returns whether the line surely changes nothing. An unusual layout is never skipped."""

    @abstractmethod
    def parse_line(self, offset: int, line: bytes) -> bool:
        """Tells the tracker what the line holds, and returns whether its type is known."""

    def read(self, lines: Iterable[tuple[int, bytes]]) -> tuple[Observed, bytes]:
        observed, can_skip = self.tracker.observed, self.can_skip
        for offset, line in lines:
            if can_skip(line):
                continue
            self.tracker.offset = offset
            try:
                observed.understood += self.parse_line(offset, line)
            except (ValidationError, DriftError):
                observed.drifted += 1
            except (DecodeError, RecursionError):
                continue  # A crash tore it, or it is not JSON.
        return self.tracker.result(), json.encode(self.tracker.memory)


def line_start(pattern: str) -> re.Pattern[bytes]:
    """Compiles a pattern for a line's start, allowing a space after each key and comma."""
    return re.compile(pattern.replace('":', '": ?').replace(',"', ', ?"').encode())


def parse(shape: type[T], data: bytes | Raw) -> T:
    """Decodes JSON, in spite of a byte order mark or a broken character."""
    try:
        return json.decode(data, type=shape)
    except ValidationError:
        raise
    except (DecodeError, UnicodeDecodeError):
        mended = _SURROGATE.sub(r"\\ufffd", bytes(data).decode("utf-8-sig", "replace"))
        return json.decode(mended, type=shape)


def parse_or_none(shape: type[T], data: bytes | Raw) -> T | None:
    try:
        return parse(shape, data)
    except (DecodeError, RecursionError):
        return None


def parse_known(shape: type[TypedT], data: bytes | Raw, known: Container[str]) -> TypedT | None:
    """Decodes the data if its type is in `known`. Any other type gives None, in any shape."""
    try:
        parsed = parse(shape, data)
    except ValidationError:
        if type_of(data) in known:
            raise
        return None
    return parsed if parsed.type in known else None


def strings_in(value: object) -> list[str]:
    """Returns the strings at any depth of decoded JSON."""
    found, waiting = [], [value]
    while waiting:
        if isinstance(each := waiting.pop(), str):
            found.append(each)
        elif isinstance(each, list | dict):
            waiting += reversed(each.values() if isinstance(each, dict) else each)
    return found


def type_of(data: bytes | Raw) -> str:
    typed = parse_or_none(Typed, data)
    return typed.type if typed else ""
