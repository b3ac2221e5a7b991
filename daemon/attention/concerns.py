"""Keeps the open concerns, and decides which of them are announced and when."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Protocol

from ...handlers.messages import Message
from ...handlers.notify.notice import Concern, Notice, announce, summarise, summarise_open, trouble
from ...handlers.skills.content import content_hash
from ..loop.logs import log
from ..store.attention import AttentionRecords
from ..store.concerns import ConcernKey, ConcernTable, Topic
from ..store.database import Database
from .outbox import Outbox

# More news than this at once is told as one summary.
BURST = 5
_SUMMARY_DUE = "summary_due"
_NEW, _GATHERED = "new", "gathered"


class Announce(Enum):
    NOW = auto()
    # After a pause, for news that a lane finds one skill at a time.
    SOON = auto()
    IF_NEW = auto()
    NEVER = auto()


class Screen(Protocol):
    """Shows a question on the desktop at once, because a late question is of no use."""

    @property
    def can_ask(self) -> bool: ...

    async def ask(self, notice: Notice) -> bool: ...

    def is_showing(self, notice: Notice) -> bool: ...

    def take_down(self, notice: Notice) -> None: ...


class Attention:
    def __init__(self, database: Database, outbox: Outbox) -> None:
        self.concerns = ConcernTable(database)
        self.records = AttentionRecords(database)
        self.outbox = outbox
        # None in a single pass, after which nobody would hear an answer.
        self.screen: Screen | None = None
        # The summary waits while this is true, so that a single summary covers everything.
        self.summary_is_held: Callable[[], bool] = lambda: False
        self.on_gathered: Callable[[], None] = lambda: None
        self._transaction = database.transaction
        self._after_commit = database.after_commit

    def raise_concern(self, key: ConcernKey, concern: Concern, when: Announce) -> None:
        with self._transaction():
            is_new = self.concerns.get(key) is None
            self.concerns.put(key, concern)
            if when is Announce.NOW or (when is Announce.IF_NEW and is_new):
                self.notify(concern)
            elif when is Announce.SOON:
                self._gather([concern])

    def raise_trouble(self, key: ConcernKey, title: Message, reason: Message) -> None:
        """Raises a concern about the daemon's own work, and announces it once while it lasts."""
        concern, known = trouble(title, reason, key.home or None), self.concerns.get(key)
        if known is None:
            log.warning("trouble", topic=key.topic, cause=str(reason))
        if concern != known:
            self.raise_concern(key, concern, Announce.IF_NEW)

    def clear(self, key: ConcernKey) -> None:
        if concern := self.concerns.get(key):
            with self._transaction():
                self.concerns.delete(key)
                self.records.unannounced.delete(_GATHERED, _name_of(concern))
                self.outbox.withdraw(announce(concern))

    def keep_only(self, topic: Topic, subjects: Iterable[object]) -> None:
        """Clears the topic's concerns, except those about the given subjects."""
        kept = set(map(str, subjects))
        for key in self.concerns.by_key():
            if key.topic == topic.name and key.subject not in kept:
                self.clear(key)

    def keep_homes(self, homes: set[str]) -> None:
        for key in self.concerns.by_key():
            if key.home and key.home not in homes:
                self.clear(key)

    def notify(self, concern: Concern) -> None:
        """Announces a concern without keeping it open, as for good news."""
        with self._transaction():
            self.records.unannounced.put(concern, _NEW, _name_of(concern))
            self._after_commit(self.release)

    def release(self) -> None:
        """Posts the news of one transaction, unless it starts a burst or falls within one."""
        with self._transaction():
            news = self._take(_NEW)
            if max(len(news), len(self.records.unannounced.names(_GATHERED))) > BURST:
                self._gather(news)
                return
            for concern in news:
                self.outbox.post(announce(concern))

    def announce_gathered(self) -> None:
        with self._transaction():
            news = self._take(_GATHERED)
            if len(news) > BURST:
                # A lane's own summary stands for concerns that are open.
                has_summary = any(each.kind == "summary" for each in news)
                news = [self._summary() if has_summary else summarise(news)]
            for concern in news:
                self.outbox.post(announce(concern))

    def _gather(self, news: list[Concern]) -> None:
        for concern in news:
            self.records.unannounced.put(concern, _GATHERED, _name_of(concern))
        self.on_gathered()

    def _take(self, scope: str) -> list[Concern]:
        taken = self.records.unannounced.within(scope)
        for name in taken:
            self.records.unannounced.delete(scope, name)
        return list(taken.values())

    def _summary(self) -> Concern:
        return summarise_open([each for each in self.concerns.all() if not each.is_quiet])

    def plan_summary(self) -> None:
        self.records.flags.put(True, name=_SUMMARY_DUE)

    def send_planned_summary(self) -> None:
        if self.records.flags.get(name=_SUMMARY_DUE) and not self.summary_is_held():
            with self._transaction():
                self.records.flags.delete(name=_SUMMARY_DUE)
                self.notify(self._summary())


def _name_of(concern: Concern) -> str:
    """Returns a key that is equal for equal news and reveals none of the concern's text."""
    return content_hash({concern.slot: f"{concern.kind} {concern.title} {concern.reason}"})
