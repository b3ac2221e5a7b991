"""Takes a mistaken verdict out of the log and the registry."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ..base.errors import MissingFileError, WardenError
from ..base.files import open_regular
from ..base.tail import LINE_LIMIT, Line
from ..base.times import format_time
from ..catalog.homes import Home
from ..feedback import rules
from ..feedback.account import Account
from ..feedback.events import Event, parse_lines, read_events
from ..feedback.metrics import measure
from ..feedback.pairing import event_behind
from ..feedback.registry import Feedback
from ..feedback.withdrawals import Withdrawal, read_withdrawals
from ..messages import message
from .record import append_line, count_verdicts
from .registry_edit import as_entry, editing


class _LogLine(NamedTuple):
    path: Path
    offset: int
    content: bytes


def withdraw(account: Account, feedback: Feedback) -> None:
    """Takes the verdict out. If that is stopped half-way, a second call finishes the job."""
    home = account.home
    with editing(home) as registry:
        entry = registry.entry(account.name)
        if entry is None or feedback not in as_entry(entry).history:
            raise WardenError(message("withdraw.changed", path=home.registry))
        events = read_events(home, registry.names)[0].get(account.name, [])
        event = event_behind(feedback, as_entry(entry), events)
        begun = (each for each in read_withdrawals(home) if each.skill_name == account.name)
        key = event.key if event else next((w.event_key for w in begun if w.is_of(feedback)), None)
        lines = [] if key is None else list(_lines_of(home, key))
        kept = lines[0].content.decode(errors="replace") if lines else None
        # Written first, so that nothing is removed before there is a copy of it.
        _note(home, Withdrawal(account.name, format_time(time.time()), feedback, key, kept))
        for line in lines:
            _blank(line)
        remove_verdict(entry, feedback, [each for each in events if each is not event])


def remove_verdict(entry: dict[str, Any], feedback: Feedback, events: Sequence[Event]) -> None:
    """Leaves the entry as if the verdict had never been given. `events` are those that remain."""
    del entry["feedback_history"][as_entry(entry).history.index(feedback)]
    updated = as_entry(entry)
    if feedback.is_open and not rules.has_reached_threshold(updated):
        entry["pending_refinement"] = updated.pending_refinement = False
    stored = entry.get("metrics") or {}
    measured = msgspec.to_builtins(measure(events, None, time.time()))
    del measured["central_ok_rate"]
    entry["metrics"] = {key: value for key, value in stored.items() if key not in measured}
    if updated.history:
        entry["metrics"] |= {key: measured[key] for key in measured if key in stored}
        count_verdicts(entry, updated)


def _note(home: Home, withdrawal: Withdrawal) -> None:
    line = msgspec.json.encode(withdrawal)
    if len(line) >= LINE_LIMIT:
        feedback = msgspec.structs.replace(withdrawal.feedback, note=None)
        line = msgspec.json.encode(
            msgspec.structs.replace(withdrawal, feedback=feedback, log_line=None)
        )
    append_line(home.withdrawals, line + b"\n")


def _lines_of(home: Home, key: int) -> Iterator[_LogLine]:
    """Yields the lines that hold that event alone. git-skill-manager reads no other."""
    for path in (home.archive, home.log):
        try:
            file = open_regular(path)
        except MissingFileError:
            continue
        with file:
            offset = 0
            while content := file.readline(LINE_LIMIT):
                found = list(parse_lines(path, [Line(0, content, True)]))
                if len(found) == 1 and isinstance(found[0], Event) and found[0].key == key:
                    yield _LogLine(path, offset, content.rstrip(b"\r\n"))
                offset += len(content)


def _blank(line: _LogLine) -> None:
    """Overwrites a line with spaces, as replacing the file could lose what a script appends."""
    with open(line.path, "r+b", buffering=0) as file:
        if os.pread(file.fileno(), len(line.content), line.offset) == line.content:
            os.pwrite(file.fileno(), b" " * len(line.content), line.offset)
            os.fsync(file.fileno())
