"""The daemon's copy of each home's verdict files, and the topics of the concerns about them."""

from collections.abc import Iterable
from typing import Any

import msgspec

from ...handlers.base.files import Signature, signature
from ...handlers.base.tail import Cursor
from ...handlers.catalog.catalog import SkillId
from ...handlers.catalog.homes import Home
from ...handlers.feedback.events import BrokenLines, Event
from ...handlers.feedback.registry import Entry, Registry, decode_entry
from ...handlers.feedback.spellings import Spellings
from .collection import Collection, Records
from .concerns import Topic
from .database import Database
from .events import EventTable

# About a name in a home.
UNPLACED_VERDICTS = Topic("unplaced verdicts")
# About a home.
LOST_VERDICTS = Topic("lost verdicts")
UNREADABLE_LOG = Topic("log")
UNREADABLE_REGISTRY = Topic("registry")
TOPICS = (UNPLACED_VERDICTS, LOST_VERDICTS, UNREADABLE_LOG, UNREADABLE_REGISTRY)


class LogPosition(msgspec.Struct):
    cursor: Cursor = Cursor()
    archive: Signature | None = None
    broken: BrokenLines = msgspec.field(default_factory=BrokenLines)
    # Names in the log whose events are stored under a registered name that is spelt otherwise.
    respelt: dict[str, str] = {}
    withdrawals: Signature | None = None

    def can_read_on(self, home: Home) -> bool:
        """Returns whether the archive and the withdrawn verdicts are as they were."""
        now = signature(home.archive), signature(home.withdrawals)
        return now == (self.archive, self.withdrawals)

    def is_misfiled(self, stored: Iterable[str], spellings: Spellings) -> bool:
        """Returns whether a name in the log now stands for another skill than when it was read."""
        filed = {name: name for name in stored} | self.respelt
        return any(spellings.meant_by(written) != name for written, name in filed.items())


class AccountRecord(msgspec.Struct):
    """The skills that a name in a home last stood for, and how many of its verdicts are lost."""

    owners: list[SkillId] = []
    lost: int = 0


class LogSummary(msgspec.Struct):
    """What a command found in a home's log, which holds while the files keep their signatures."""

    signatures: list[Signature | None]
    # By name: how many verdicts the registry lacks.
    lost: dict[str, int]
    broken: BrokenLines


class CapturePosition(msgspec.Struct):
    cursor: Cursor = Cursor()
    named_above: str | None = None


class FeedbackRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # By home.
        self.log_positions = Collection(database, "log_position", LogPosition)
        self.registry_frames = Collection(database, "registry_frame", dict[str, Any], exact=True)
        self.log_summaries = Collection(database, "log_summary", LogSummary)
        self.homes_seen = Collection(database, "home_seen", bool)
        self.losses_announced = Collection(database, "losses_announced", tuple[float, int])
        # By home and name. The entries and the frame are the last good registry.
        self.registry_entries = Collection(database, "registry_entry", msgspec.Raw, exact=True)
        self.awaiting_registry = Collection(database, "awaiting_registry", bool)
        self.accounts = Collection(database, "account", AccountRecord)
        self.answers = Collection(database, "answers", list[tuple[float, SkillId]])
        # By path.
        self.capture_positions = Collection(database, "capture_position", CapturePosition)

    def names(self, home: Home) -> list[str]:
        return self.registry_entries.names(str(home.path))

    def entry(self, home: Home, name: str) -> Entry | None:
        raw = self.registry_entries.get(str(home.path), name)
        return None if raw is None else decode_entry(raw)

    def events(self, home: Home, name: str) -> list[Event]:
        return EventTable(self.database, str(home.path)).of(name)

    def last_good_registry(self, home: Home) -> Registry | None:
        frame = self.registry_frames.get(str(home.path))
        entries = list(self.registry_entries.within(str(home.path)).values())
        return Registry(home.registry, entries, frame) if frame else None
