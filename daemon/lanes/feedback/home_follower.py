"""Decides which of a home's names to evaluate, and when."""

import time
from functools import partial

from ....handlers.base.errors import WardenError
from ....handlers.catalog.homes import Home
from ....handlers.feedback.evaluation import Evaluation, losses_concern, unreadable_concern
from ....handlers.feedback.pairing import GRACE_SECONDS
from ....handlers.messages import joined, message
from ...attention.concerns import Announce
from ...loop.logs import log
from ...store.feedback import (
    LOST_VERDICTS,
    UNREADABLE_LOG,
    UNREADABLE_REGISTRY,
    AccountRecord,
    FeedbackRecords,
)
from ..context import Context
from ..lane import MANY_SKILLS
from .log_follower import LogFollower
from .registry_follower import RegistryFollower

# Overlapping writers lose verdicts in bursts, and one notification covers a burst.
LOSSES_QUIET_SECONDS = 3600


class HomeFollower:
    def __init__(self, context: Context, home: Home) -> None:
        self.home = home
        self._records = FeedbackRecords(context.database)
        self.registry = RegistryFollower(home, self._records)
        self._context = context
        self._scope = str(home.path)
        self._log = LogFollower(home, self._records)
        self._accounts = self._records.accounts.within(self._scope)
        # Names with a log line that the registry has yet to match, and when to stop waiting.
        self._waiting = dict.fromkeys(self._records.awaiting_registry.within(self._scope), 0.0)
        self._losses_changed = True
        self._losses_due: float | None = None
        self._first_sight = not self._records.homes_seen.has(self._scope)

    @property
    def due(self) -> float | None:
        """Returns the monotonic time at which a step is needed even if no file changes."""
        times = (*self._waiting.values(), self.registry.due, self._log.due, self._losses_due)
        return min((each for each in times if each is not None), default=None)

    def step(self, hinted: set[str]) -> None:
        """Evaluates the names that changed, and the `hinted` ones even if they did not."""
        now = time.monotonic()
        # Writers append to the log before they write the registry. Reading the registry first
        # means that every verdict in it has its line in the log that is read next.
        changed = self.registry.poll(now)
        self._log.file_under(self.registry.names)
        overdue = {name for name, due in self._waiting.items() if due <= now}
        due = changed | overdue | hinted
        # No skill is evaluated on the events of a log that has since been replaced.
        appended, reread = self._poll_log(now, at_once=bool(due))
        for name in appended - changed:
            self._wait_for_registry(name, now)
        due |= reread
        for name in sorted(due):
            self._evaluate(name, now, later=self._first_sight and len(due) > MANY_SKILLS)
        self._report_registry_health()
        if self.registry.failure:
            self._losses_due = None
            return
        self._announce_losses(now, waited=bool(overdue))
        if self._first_sight:
            if due:
                self._context.attention.plan_summary()
            self._records.homes_seen.put(True, self._scope)
        self._first_sight = False

    def _evaluate(self, name: str, now: float, *, later: bool) -> None:
        if self._waiting.pop(name, None) is not None:
            self._records.awaiting_registry.delete(self._scope, name)
        publisher, is_live = self._context.publisher(), not self._first_sight
        if (entry := self.registry.decoded) and entry.name == name:
            publisher.evidence.ledger.replace(self.home, entry)
        account = publisher.evidence.ledger.account(self.home, name)
        before = self._accounts.pop(name, AccountRecord())
        owners = account.owners if account.is_registered or account.events else []
        affected = [*owners, *before.owners]
        if affected:
            affected.append(account.unlocated.id)
        for owner in dict.fromkeys(affected):
            state = publisher.publish(owner, [name], is_live=is_live, later=later)
            if state and owner in owners:
                self._records.database.after_commit(partial(_log_evaluation, state.evaluation))
        publisher.ask_about(account, is_live=is_live)
        record = AccountRecord(owners, account.lost)
        self._losses_changed |= record.lost != before.lost
        if not (owners or account.is_registered):
            self._records.accounts.delete(self._scope, name)
            return
        self._accounts[name] = record
        if record != before:
            self._records.accounts.put(record, self._scope, name)
        if account.unpaired.on_the_way:
            self._wait_for_registry(name, now)

    def _wait_for_registry(self, name: str, now: float) -> None:
        if name not in self._waiting:
            self._waiting[name] = now + GRACE_SECONDS + 0.1
            self._records.awaiting_registry.put(True, self._scope, name)

    def _announce_losses(self, now: float, *, waited: bool) -> None:
        """Announces lost verdicts after a pause, as a sync replaces the two files in turn."""
        if not self._losses_changed:
            return
        lost = {name: each.lost for name, each in self._accounts.items() if each.lost}
        announced, key = self._records.losses_announced, LOST_VERDICTS.key(home=self._scope)
        (told_at, told), total = announced.get(self._scope) or (0, 0), sum(lost.values())
        if total > told and not (waited or self._first_sight):
            self._losses_due = self._losses_due or now + GRACE_SECONDS
            if now < self._losses_due:
                return
        self._losses_due, self._losses_changed = None, False
        if not lost:
            # A home without skills may only be away.
            if self._accounts:
                announced.delete(self._scope)
            self._context.attention.clear(key)
            return
        is_news = total > told and abs(time.time() - told_at) > LOSSES_QUIET_SECONDS
        when = Announce.NOW if is_news and not self._first_sight else Announce.NEVER
        announced.put((time.time() if when is Announce.NOW else told_at, total), self._scope)
        self._context.attention.raise_concern(key, losses_concern(self.home, lost), when)

    def _poll_log(self, now: float, *, at_once: bool) -> tuple[set[str], set[str]]:
        attention, key = self._context.attention, UNREADABLE_LOG.key(home=self._scope)
        try:
            changes = self._log.poll(now, at_once=at_once)
        except WardenError as error:
            self._log.due = None
            concern = unreadable_concern(self.home, "log", error.message)
            attention.raise_trouble(key, concern.title, concern.reason)
            return set(), set()
        attention.clear(key)
        return changes

    def _report_registry_health(self) -> None:
        attention, key = self._context.attention, UNREADABLE_REGISTRY.key(home=self._scope)
        if not self.registry.failure:
            attention.clear(key)
        elif self.registry.due is None:
            concern = unreadable_concern(self.home, "registry", self.registry.failure.message)
            kept = [message("daemon.last_good_registry")] if self.registry.names else []
            attention.raise_trouble(key, concern.title, joined([concern.reason, *kept]))


def _log_evaluation(evaluation: Evaluation) -> None:
    log.info(
        "evaluated",
        skill=evaluation.name,
        home=evaluation.home,
        recommendation=evaluation.recommendation,
        marker=evaluation.marker,
        score=evaluation.quality_score,
    )
