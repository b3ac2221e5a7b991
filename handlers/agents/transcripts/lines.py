"""The loop that every agent's reader shares: pass a line over, or parse it and take it in."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable
from typing import TypeVar

from msgspec import DecodeError, Raw, Struct, ValidationError, json

from .reader import Observed
from .tracker import DriftError, Tracker


class Typed(Struct):
    """A line, or a part of one, that says what it is."""

    type: str


T = TypeVar("T")
TypedT = TypeVar("TypedT", bound=Typed)

_TYPED = json.Decoder(Typed)
# JavaScript writes half of a pair when it cuts a text short, and msgspec refuses that.
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")


class LineReader(ABC):
    tracker: Tracker

    @abstractmethod
    def passes_over(self, line: bytes) -> bool:
        """Whether the line surely changes nothing. One that is laid out unusually is parsed."""

    @abstractmethod
    def take(self, offset: int, line: bytes) -> bool:
        """Parse the line and tell the tracker. Returns whether its type is a known one."""

    def read(self, lines: Iterable[tuple[int, bytes]]) -> tuple[Observed, bytes]:
        observed, passes_over = self.tracker.observed, self.passes_over
        for offset, line in lines:
            if passes_over(line):
                continue
            try:
                observed.understood += self.take(offset, line)
            except (ValidationError, DriftError):
                observed.drifted += 1
            except (DecodeError, RecursionError):
                continue  # A crash tore it, or it is not JSON.
        return self.tracker.result(), json.encode(self.tracker.memory)


def head(pattern: str) -> re.Pattern[bytes]:
    """A pattern for the start of a line, which allows a space after each key and comma."""
    return re.compile(pattern.replace('":', '": ?').replace(',"', ', ?"').encode())


def parse(decoder: "json.Decoder[T]", data: bytes | Raw) -> T:
    """Decode JSON, in spite of a byte order mark or a broken character."""
    try:
        return decoder.decode(data)
    except ValidationError:
        raise
    except (DecodeError, UnicodeDecodeError):
        return decoder.decode(
            _SURROGATE.sub(r"\\ufffd", bytes(data).decode("utf-8-sig", "replace"))
        )


def parse_or_none(decoder: "json.Decoder[T]", data: bytes | Raw) -> T | None:
    try:
        return parse(decoder, data)
    except (DecodeError, RecursionError):
        return None


def parse_known(
    decoder: "json.Decoder[TypedT]", data: bytes | Raw, known: Container[str]
) -> TypedT | None:
    """None if its type is not a known one. Only a known type is held to the decoder's shape."""
    try:
        parsed = parse(decoder, data)
    except ValidationError:
        if type_of(data) in known:
            raise
        return None
    return parsed if parsed.type in known else None


def type_of(data: bytes | Raw) -> str:
    typed = parse_or_none(_TYPED, data)
    return typed.type if typed else ""
