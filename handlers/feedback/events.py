"""The events of metrics-log.jsonl."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from ..base.files import MB
from ..base.json_values import is_amount
from ..base.tail import LINE_LIMIT, Line, Tail
from ..base.text import one_line
from ..base.times import parse_time
from ..catalog.homes import Home
from ..messages import t
from .spellings import Spellings
from .verdicts import VERDICTS, normal_verdict
from .withdrawals import withdrawn_keys

BROKEN_LINES_LISTED = 20
_OBJECTS_TRIED_PER_LINE = 64
_OBJECT_START = re.compile(r'\{\s*"')


class Event(msgspec.Struct, array_like=True, gc=False):
    key: int  # the same wherever the line is found, so that each event counts once
    skill: str
    time: float
    verdict: str
    note: str
    duration: float | None
    subagent_calls: float | None
    co_skills: tuple[str, ...]
    # When it was first seen, if that is known; the writer's clock may differ from ours.
    arrived: float | None = None
    skill_id: str | None = None


class BrokenLine(msgspec.Struct, frozen=True):
    path: str
    number: int
    cause: str

    def __str__(self) -> str:
        return t("library.broken_line", path=self.path, line=self.number, cause=self.cause)


class BrokenLines(msgspec.Struct):
    """A count of all the skipped lines, and the first few."""

    count: int = 0
    listed: list[BrokenLine] = []

    def add(self, line: BrokenLine) -> None:
        self.count += 1
        if len(self.listed) < BROKEN_LINES_LISTED:
            self.listed.append(line)


class _Written(msgspec.Struct, gc=False):
    skill_name: str
    timestamp: str
    verdict: str
    event_id: str | int | None = None
    note: str | None = None
    duration_sec: float | None = None
    subagent_calls: float | None = None
    co_executed_skills: tuple[str, ...] | None = None
    skill_id: Any = None


_decode = msgspec.json.Decoder(_Written, strict=False).decode


def parse_lines(path: Path, lines: Iterable[Line]) -> Iterator[Event | BrokenLine]:
    """Yields each line's events. An unfinished line is never called broken."""
    for number, content, finished in lines:
        if content is None:
            yield BrokenLine(str(path), number, t("library.long_line", limit=LINE_LIMIT // MB))
            continue
        try:
            yield _event(_decode(content))
        except (ValueError, RecursionError):
            events, cause = _salvage(content)
            yield from events
            if cause and finished:
                yield BrokenLine(str(path), number, one_line(cause, 200))


def read_events(
    home: Home, registered: Iterable[str] = ()
) -> tuple[dict[str, list[Event]], BrokenLines]:
    """Returns the events in the archive and the log by name, with each event once."""
    by_skill: dict[str, dict[int, Event]] = defaultdict(dict)
    broken, spellings = BrokenLines(), Spellings(registered)
    withdrawn = withdrawn_keys(home)
    for path in (home.archive, home.log):
        with Tail(path) as tail:
            for item in parse_lines(path, tail.lines()):
                if isinstance(item, BrokenLine):
                    broken.add(item)
                elif item.key not in withdrawn:
                    item.skill = spellings.meant_by(item.skill)
                    by_skill[item.skill].setdefault(item.key, item)
    return {skill: list(events.values()) for skill, events in by_skill.items()}, broken


def _event(written: _Written) -> Event:
    verdict, time = normal_verdict(written.verdict), parse_time(written.timestamp)
    skill, note = written.skill_name.strip(), written.note or ""
    if verdict not in VERDICTS:
        raise ValueError(t("library.bad_verdict", value=written.verdict))
    if time is None:
        raise ValueError(t("library.bad_time", value=written.timestamp))
    if not skill:
        raise ValueError(t("library.no_skill_name"))
    details = (
        _amount(written.duration_sec),
        _amount(written.subagent_calls),
        written.co_executed_skills or (),
    )
    identity = (str(written.event_id), skill, time, verdict, note)
    # With no id, whatever differs makes it another event.
    packed = msgspec.msgpack.encode(identity if written.event_id else identity + details)
    key = int.from_bytes(blake2b(packed, digest_size=8).digest(), signed=True)
    skill_id = written.skill_id if isinstance(written.skill_id, str) else None
    return Event(key, skill, time, verdict, note, *details, None, skill_id)


def _amount(number: float | None) -> float | None:
    return number if is_amount(number) else None


def _salvage(content: bytes) -> tuple[list[Event], str | None]:
    """Returns the whole events in a line that is not one clean event, and the fault of the rest.

    Writers append without looking, so an event may follow another, or half of one, on its line.
    """
    text = content.decode("utf-8-sig", errors="replace").strip()
    if "\0" in text[:8] and text.strip("\0")[:1] != "{":
        return [], t("library.line_not_utf8")
    events: list[Event] = []
    cause = None
    end = 0
    for match in islice(_OBJECT_START.finditer(text), _OBJECTS_TRIED_PER_LINE):
        if match.start() < end:
            continue
        if text[end : match.start()].strip("\ufeff \t\r"):
            cause = cause or t("library.not_json")
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, match.start())
            # JSON can spell half a surrogate pair, as a note cut inside an emoji has.
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
            events.append(_event(msgspec.convert(value, _Written, strict=False)))
        except (json.JSONDecodeError, RecursionError):
            cause = cause or t("library.not_json")
        except ValueError as error:
            cause = cause or str(error)
    return events, cause or (t("library.not_json") if text[end:] else None)
