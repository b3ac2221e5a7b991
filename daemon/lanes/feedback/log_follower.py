"""Keeps a home's stored events equal to what its log and archive hold."""

import time
from collections.abc import Iterator
from pathlib import Path

from ....handlers.base.files import signature
from ....handlers.base.tail import Tail
from ....handlers.catalog.homes import Home
from ....handlers.feedback.events import BROKEN_LINES_LISTED, Event, parse_lines
from ....handlers.feedback.spellings import Spellings
from ....handlers.feedback.withdrawals import withdrawn_keys
from ...loop.logs import log
from ...store.events import EventTable
from ...store.feedback import FeedbackRecords, LogPosition

# A rotation takes several writes. One reread after them is enough.
SETTLE_SECONDS = 0.2


class LogFollower:
    def __init__(self, home: Home, records: FeedbackRecords) -> None:
        self._home = home
        self._scope = str(home.path)
        self._positions = records.log_positions
        self._position = self._positions.get(self._scope)
        self.events = EventTable(records.database, self._scope)
        self.due: float | None = None
        self._spellings = Spellings(())
        self._misfiled = False

    def file_under(self, registered: list[str]) -> None:
        """Files events under the registry's names, which the log may spell differently."""
        if self._spellings.registered != set(registered):
            self._spellings = Spellings(registered)
            if position := self._position:
                self._misfiled = position.is_misfiled(self.events.stamps(), self._spellings)

    def poll(self, now: float, *, at_once: bool = False) -> tuple[set[str], set[str]]:
        """Returns the names with newly appended events, and the names that a reread changed."""
        position = self._position
        if position is None or self._misfiled:
            return set(), self._reread()
        if position.can_read_on(self._home):
            if signature(self._home.log) == position.cursor.signature:
                self.due = None
                return set(), set()
            with Tail(self._home.log, position.cursor) as tail:
                if not tail.rewritten:
                    appended = self.events.add(
                        self._read(self._home.log, tail, position, live=True)
                    )
                    position.cursor = tail.cursor
                    self._save(position)
                    return appended, set()
        self.due = self.due or now + SETTLE_SECONDS
        return set(), self._reread() if at_once or now >= self.due else set()

    def _reread(self) -> set[str]:
        self.due = None
        position = LogPosition(
            archive=signature(self._home.archive), withdrawals=signature(self._home.withdrawals)
        )

        with Tail(self._home.archive) as archive, Tail(self._home.log) as current:
            changed = self.events.replace(
                event
                for path, tail in ((self._home.archive, archive), (self._home.log, current))
                for event in self._read(path, tail, position, live=False)
            )
            position.cursor = current.cursor
        self._save(position)
        self._misfiled = False
        if position.cursor.signature:
            log.info("log_read", path=str(self._home.log), lines=position.cursor.finished_lines)
        return changed

    def _read(
        self, path: Path, tail: Tail, position: LogPosition, *, live: bool
    ) -> Iterator[Event]:
        now, withdrawn = time.time(), withdrawn_keys(self._home)
        for item in parse_lines(path, tail.lines()):
            if isinstance(item, Event):
                if item.key in withdrawn:
                    continue
                item.arrived = now if live or item.time > now else None
                if (meant := self._spellings.meant_by(item.skill)) != item.skill:
                    position.respelt[item.skill] = meant
                    item.skill = meant
                yield item
                continue
            position.broken.add(item)
            if live or position.broken.count <= BROKEN_LINES_LISTED:
                log.warning("broken_line", path=item.path, line=item.number, cause=item.cause)

    def _save(self, position: LogPosition) -> None:
        self._position, self.due = position, None
        self._positions.put(position, self._scope)
