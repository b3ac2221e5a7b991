"""One home's events in the database, so that a verdict never costs a reread of the log."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from ...handlers.feedback.events import Event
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
        return [event for body in self._bodies(skill) for event in _decode(body)]

    def add(self, events: Iterable[Event]) -> set[str]:
        """Stores the new events, and returns the skills that gained any."""
        gained: set[str] = set()
        kept: dict[str, set[int]] = {}
        for skill, group, more_follow in _in_groups(events):
            keys = kept.get(skill) or self._keys(skill)
            # A short append holds one skill's keys at a time, and a long one reads none twice.
            if more_follow:
                kept[skill] = keys
            if self._insert_new(skill, group, keys):
                gained.add(skill)
            del keys
        return gained

    def replace(self, events: Iterable[Event]) -> set[str]:
        """Returns the skills whose events are no longer the same."""
        before = self.stamps()
        self._database.execute("DELETE FROM events WHERE home = ?", (self._home,))
        keys: dict[str, set[int]] = defaultdict(set)
        for skill, group, _ in _in_groups(events):
            self._insert_new(skill, group, keys[skill])
        return {skill for skill, _ in before.items() ^ self.stamps().items()}

    def stamps(self) -> dict[str, tuple[int, int]]:
        """Returns for each skill a stamp that changes with its events, without decoding any."""
        query = "SELECT skill, sum(count), sum(checksum) FROM events WHERE home = ? GROUP BY skill"
        rows = self._database.execute(query, (self._home,))
        return {skill: (count, checksum) for skill, count, checksum in rows}

    def _bodies(self, skill: str) -> Iterator[bytes]:
        query = "SELECT body FROM events WHERE home = ? AND skill = ? ORDER BY rowid"
        return (body for (body,) in self._database.execute(query, (self._home, skill)))

    def _keys(self, skill: str) -> set[int]:
        return {event.key for body in self._bodies(skill) for event in _decode(body)}

    def _insert_new(self, skill: str, group: list[Event], stored_keys: set[int]) -> bool:
        fresh = {each.key: each for each in group if each.key not in stored_keys}
        if fresh:
            stored_keys.update(fresh)
            checksum = sum(key >> 32 for key in fresh)
            row = self._home, skill, len(fresh), checksum, _encode(list(fresh.values()))
            self._database.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?)", row)
        return bool(fresh)


def _in_groups(events: Iterable[Event]) -> Iterator[tuple[str, list[Event], bool]]:
    """Yields each batch's events by skill, and whether another batch may follow."""
    remaining = iter(events)
    while batch := list(islice(remaining, _BATCH)):
        groups: dict[str, list[Event]] = defaultdict(list)
        for event in batch:
            groups[event.skill].append(event)
        yield from ((skill, group, len(batch) == _BATCH) for skill, group in groups.items())
