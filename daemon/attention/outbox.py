"""Queues the notifications that each channel has yet to deliver."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from ...handlers.notify.file import append_notices, ids_at_end
from ...handlers.notify.notice import Notice
from ..loop.logs import log
from ..store.database import Database, guarded

FILE = "file"
_decode = guarded(msgspec.json.Decoder(Notice).decode)


class Outbox:
    """Writes the notifications file at once. Slower channels subscribe and read at their pace."""

    def __init__(self, database: Database, file: Path) -> None:
        self._database = database
        self._file = file
        self._wakers: dict[str, Callable[[], None]] = {}
        self.on_withdraw: Callable[[Notice], None] = lambda _: None

    def recover(self) -> None:
        """Appends to the file the notices that the last run committed but did not write."""
        pending = self.pending(FILE)
        written = ids_at_end(self._file, len(pending))
        for position, notice in pending:
            if notice.id in written:
                self.done(position)
        self._deliver()

    def subscribe(self, channel: str, wake: Callable[[], None] | None) -> None:
        """Calls `wake` after each new notice. None turns the channel off and empties its queue."""
        if wake:
            self._wakers[channel] = wake
            wake()
        else:
            self._wakers.pop(channel, None)
            self._database.execute("DELETE FROM outbox WHERE channel = ?", (channel,))

    def post(self, notice: Notice, only: str | None = None) -> None:
        channels = [each for each in (FILE, *self._wakers) if only in (None, each)]
        with self._database.transaction():
            self._database.executemany(
                "INSERT INTO outbox (channel, body) VALUES (?, ?)",
                [(channel, msgspec.json.encode(notice)) for channel in channels],
            )
            self._database.after_commit(self._deliver)

    def withdraw(self, notice: Notice) -> None:
        """Tells the desktop that the notices of this slot and kind no longer hold."""
        self.on_withdraw(notice)

    def pending(self, channel: str, limit: int = -1) -> list[tuple[int, Notice]]:
        rows = self._database.execute(
            "SELECT position, body FROM outbox WHERE channel = ? ORDER BY position LIMIT ?",
            (channel, limit),
        )
        return [(position, _decode(body)) for position, body in rows]

    def done(self, *positions: int) -> None:
        with self._database.transaction():
            rows = [(position,) for position in positions]
            self._database.executemany("DELETE FROM outbox WHERE position = ?", rows)

    def trim(self, most: int) -> None:
        """Keeps only the newest notices in the queue of a channel that is held back or slow."""
        for channel in self._wakers:
            self._database.execute(
                "DELETE FROM outbox WHERE position IN (SELECT position FROM outbox"
                " WHERE channel = ? ORDER BY position DESC LIMIT -1 OFFSET ?)",
                (channel, most),
            )

    def _deliver(self) -> None:
        if pending := self.pending(FILE):
            append_notices(self._file, [notice for _, notice in pending])
            self.done(*(position for position, _ in pending))
        for _, notice in pending:
            log.info("notified", kind=notice.kind, skill=notice.skill, title=notice.title)
        for wake in self._wakers.values():
            wake()
