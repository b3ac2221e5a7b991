"""Finds the log's events that the registry does not hold. The two share no id."""

import math
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple
from unicodedata import normalize

from msgspec import structs

from ..base.times import parse_time
from .events import Event
from .registry import Entry, Feedback
from .verdicts import OK

# How long a verdict may take from the log to the registry.
GRACE_SECONDS = 2.0


class Unpaired(NamedTuple):
    lost: list[Event]
    on_the_way: list[Event]

    @property
    def has_problem(self) -> bool:
        return any(event.verdict != OK for event in (*self.lost, *self.on_the_way))


def find_unpaired(entry: Entry, events: Sequence[Event], now: float) -> Unpaired:
    left = _without_a_pair(entry, events)
    start = _start_of_history(entry) if left else 0
    unpaired = Unpaired([], [])
    for event in left:
        if event.time > start:
            age = abs(now - (event.arrived or event.time))
            (unpaired.lost if age > GRACE_SECONDS else unpaired.on_the_way).append(event)
    return unpaired


def event_behind(feedback: Feedback, entry: Entry, events: Sequence[Event]) -> Event | None:
    """Returns the event that would be left without a pair if the entry lacked the verdict."""
    history = list(entry.history)
    history.remove(feedback)
    before = {event.key for event in _without_a_pair(entry, events)}
    after = _without_a_pair(structs.replace(entry, feedback_history=history), events)
    return next((event for event in after if event.key not in before), None)


def _start_of_history(entry: Entry) -> float:
    """Returns when the history began. A reinstall wipes it, and a pull or a promotion does not."""
    # git-skill-manager writes this one time in local time, with no zone.
    installed = parse_time(entry.installed_at, local=True) or -math.inf
    times = filter(None, (parse_time(feedback.timestamp) for feedback in entry.history))
    oldest = min(times, default=math.inf)
    # The writer of the oldest verdict may have overwritten one just before it.
    return oldest - GRACE_SECONDS if oldest < installed else installed


def _without_a_pair(entry: Entry, events: Sequence[Event]) -> list[Event]:
    logged: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in events:
        logged[event.verdict, normalize("NFKC", event.note)].append(event)
    registered: dict[tuple[str, str], list[float]] = defaultdict(list)
    for feedback in entry.history:
        time = parse_time(feedback.timestamp)
        note = normalize("NFKC", feedback.note or "")
        registered[feedback.verdict, note].append(time or math.inf)
    left = [event for key, alike in logged.items() for event in _pair(alike, registered[key])]
    return sorted(left, key=attrgetter("time"))


def _pair(events: list[Event], registered: list[float]) -> list[Event]:
    """Gives each registry time the nearest earlier event, and returns the events left over."""
    upcoming = sorted(events, key=attrgetter("time"), reverse=True)
    waiting: list[Event] = []
    spare: list[float] = []
    for time in sorted(registered):
        while upcoming and upcoming[-1].time <= time:
            waiting.append(upcoming.pop())
        if waiting:
            waiting.pop()
        else:
            spare.append(time)
    # A registry time that was cut to whole seconds lies just before its event.
    left = []
    for event in upcoming + waiting[::-1]:
        if spare and spare[-1] >= event.time - GRACE_SECONDS:
            spare.pop()
        else:
            left.append(event)
    return left
