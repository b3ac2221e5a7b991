"""One home's events in the database, so that a verdict never costs a reread of the log."""

from collections.abc import Iterable

import msgspec

from ...handlers.library.events import Event
from .database import Database, guarded

_INSERT = "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?)"
_encode = msgspec.msgpack.Encoder().encode
_decode = guarded(msgspec.msgpack.Decoder(Event).decode)


class EventTable:
    def __init__(self, database: Database, home: str) -> None:
        self._database = database
        self._home = home

    def of(self, skill: str) -> list[Event]:
        rows = self._database.execute(
            "SELECT body FROM events WHERE home = ? AND skill = ? ORDER BY rowid",
            (self._home, skill),
        )
        return [_decode(body) for (body,) in rows]

    def add(self, events: Iterable[Event]) -> set[str]:
        """Returns the skills that gained an event."""
        insert = self._database.execute
        return {event.skill for event in events if insert(_INSERT, self._row(event)).rowcount}

    def replace(self, events: Iterable[Event]) -> set[str]:
        """Returns the skills whose events are no longer the same."""
        before = self._checksums()
        self._database.execute("DELETE FROM events WHERE home = ?", (self._home,))
        # The index is written all over, and spills from the usual cache of 2 MB.
        self._database.execute("PRAGMA cache_size = -32000")
        self._database.executemany(_INSERT, map(self._row, events))
        self._database.execute("PRAGMA cache_size = -2000")
        return {skill for skill, _, _ in before ^ self._checksums()}

    def stamps(self) -> dict[str, tuple[int, int]]:
        """By skill: differs whenever its events do, and decodes none of them."""
        return {skill: (count, total) for skill, count, total in self._checksums()}

    def _row(self, event: Event) -> tuple[str, str, int, bytes]:
        return self._home, event.skill, event.key, _encode(event)

    def _checksums(self) -> set[tuple[str, int, int]]:
        query = "SELECT skill, count(*), sum(key >> 28) FROM events WHERE home = ? GROUP BY skill"
        return set(self._database.execute(query, (self._home,)))
