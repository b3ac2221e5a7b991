"""One home's events in the database, so that a verdict never costs a reread of the log."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from ...handlers.library.events import Event
from .database import Database, guarded

# How many events are held in memory at a time.
_BATCH = 10_000
_encode = msgspec.msgpack.Encoder().encode
_decode = guarded(msgspec.msgpack.Decoder(list[Event]).decode)


class EventTable:
    def __init__(self, database: Database, home: str) -> None:
        self._database = database
        self._home = home

    def of(self, skill: str) -> list[Event]:
        rows = self._database.execute(
            "SELECT body FROM events WHERE home = ? AND skill = ? ORDER BY rowid",
            (self._home, skill),
        )
        return [event for (body,) in rows for event in _decode(body)]

    def add(self, events: Iterable[Event]) -> set[str]:
        """Stores those that are new, and returns their skills."""
        keys: dict[str, set[int]] = {}
        gained: set[str] = set()
        for skill, group in _in_groups(events):
            if skill not in keys:
                keys[skill] = {event.key for event in self.of(skill)}
            if fresh := {each.key: each for each in group if each.key not in keys[skill]}:
                keys[skill].update(fresh)
                gained.add(skill)
                checksum = sum(key >> 32 for key in fresh)
                row = self._home, skill, len(fresh), checksum, _encode(list(fresh.values()))
                self._database.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?)", row)
        return gained

    def replace(self, events: Iterable[Event]) -> set[str]:
        """Returns the skills whose events are no longer the same."""
        before = self.stamps()
        self._database.execute("DELETE FROM events WHERE home = ?", (self._home,))
        self.add(events)
        return {skill for skill, _ in before.items() ^ self.stamps().items()}

    def stamps(self) -> dict[str, tuple[int, int]]:
        """By skill: differs whenever its events do, and decodes none of them."""
        query = "SELECT skill, sum(count), sum(checksum) FROM events WHERE home = ? GROUP BY skill"
        rows = self._database.execute(query, (self._home,))
        return {skill: (count, checksum) for skill, count, checksum in rows}


def _in_groups(events: Iterable[Event]) -> Iterator[tuple[str, list[Event]]]:
    remaining = iter(events)
    while batch := list(islice(remaining, _BATCH)):
        groups: dict[str, list[Event]] = defaultdict(list)
        for event in batch:
            groups[event.skill].append(event)
        yield from groups.items()
