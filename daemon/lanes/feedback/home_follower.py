"""Decides which of a home's skills to evaluate, and when."""

import time
from os.path import exists

from ....handlers.base.errors import WardenError
from ....handlers.catalog.homes import Home
from ....handlers.feedback.pairing import GRACE_SECONDS
from ....handlers.messages import joined, language, message
from ...services.publishing import report_path
from ...store.feedback import UNREADABLE_LOG, UNREADABLE_REGISTRY, FeedbackRecords
from ..context import Context
from .evaluator import Evaluator
from .log_follower import LogFollower
from .registry_follower import RegistryFollower


class HomeFollower:
    def __init__(self, context: Context, home: Home) -> None:
        self.home = home
        self._records = FeedbackRecords(context.database)
        self.registry = RegistryFollower(home, self._records)
        self._context = context
        self._scope = str(home.path)
        self._log = LogFollower(home, self._records)
        self._evaluator = Evaluator(context, home)
        # Skills with a log line that the registry has yet to match, and when to stop waiting.
        self._waiting = dict.fromkeys(self._records.awaiting_registry.within(self._scope), 0.0)
        self._outdated: set[str] = set()
        self._losses_due: float | None = None
        self._first_sight = self._records.rendered_for.get(self._scope) is None

    @property
    def due(self) -> float | None:
        """When it next has something to do unprompted, on the monotonic clock."""
        times = (*self._waiting.values(), self.registry.due, self._log.due, self._losses_due)
        return min((each for each in times if each is not None), default=None)

    def configure(self) -> None:
        """Redo the reports and concerns that are missing, or were worded for other settings."""
        names = self._evaluator.names
        if self._records.rendered_for.get(self._scope) == self._rendering():
            names = {n for n in names if not exists(report_path(self._context, self.home, n))}
        self._outdated |= names

    def step(self, hinted: set[str]) -> None:
        """Evaluate the skills that changed, and the `hinted` ones even if they did not."""
        now = time.monotonic()
        # The registry first. Writers append to the log before they write it, so every verdict
        # read here has its line in what is read next.
        changed = self.registry.poll(now)
        self._log.file_under(self.registry.names)
        overdue = {name for name, due in self._waiting.items() if due <= now}
        due = changed | overdue | self._outdated | hinted
        # No skill is evaluated on the events of a log that has since been replaced.
        appended, reread = self._poll_log(now, at_once=bool(due))
        for name in appended - changed:
            self._wait_for_registry(name, now)
        due |= reread
        for name in sorted(due):
            self._evaluate(name, now)
        self._report_registry_health()
        if self.registry.failure:
            self._losses_due = None
        else:
            self._announce_losses(now, waited=bool(overdue))
            if self._first_sight and due:
                self._context.attention.plan_summary()
            if self._first_sight or self._outdated:
                self._records.rendered_for.put(self._rendering(), self._scope)
            self._first_sight = False
        self._outdated = set()

    def _evaluate(self, name: str, now: float) -> None:
        if self._waiting.pop(name, None) is not None:
            self._records.awaiting_registry.delete(self._scope, name)
        entry = self.registry.entry(name) or self._context.library.unregistered(self.home, name)
        events = self._log.events.of(name) if entry else []
        if entry is None or not (events or name in self.registry.names):
            self._evaluator.forget(name)
        elif self._evaluator.evaluate(entry, events, first_sight=self._first_sight):
            self._wait_for_registry(name, now)

    def _wait_for_registry(self, name: str, now: float) -> None:
        if name not in self._waiting:
            self._waiting[name] = now + GRACE_SECONDS + 0.1
            self._records.awaiting_registry.put(True, self._scope, name)

    def _announce_losses(self, now: float, *, waited: bool) -> None:
        """Announce lost verdicts, after a pause: a sync replaces the registry and log in turn."""
        if self._evaluator.losses_grew and not (waited or self._first_sight):
            self._losses_due = self._losses_due or now + GRACE_SECONDS
            if now < self._losses_due:
                return
        self._losses_due = None
        self._evaluator.announce_losses(first_sight=self._first_sight)

    def _poll_log(self, now: float, *, at_once: bool) -> tuple[set[str], set[str]]:
        attention, key = self._context.attention, UNREADABLE_LOG.key(home=self._scope)
        try:
            changes = self._log.poll(now, at_once=at_once)
        except WardenError as error:
            self._log.due = None
            title = message("daemon.log_unreadable", home=self.home.label)
            attention.raise_trouble(key, title, error.message)
            return set(), set()
        attention.clear(key)
        return changes

    def _report_registry_health(self) -> None:
        attention, key = self._context.attention, UNREADABLE_REGISTRY.key(home=self._scope)
        if not self.registry.failure:
            attention.clear(key)
        elif self.registry.due is None:
            title = message("daemon.registry_unreadable", home=self.home.label)
            reason = self.registry.failure.message
            if self.registry.names:
                reason = joined([reason, message("daemon.last_good_registry")])
            attention.raise_trouble(key, title, reason)

    def _rendering(self) -> str:
        """Everything in the settings that a report's or a concern's text depends on."""
        sample_command = self._context.library.command("refine", self.home, "sample")
        sample_report = report_path(self._context, self.home, "sample")
        # Without a skills folder, no skill of the home is known to be gone.
        return f"{language()} {sample_report} {sample_command} {exists(self.home.skills)}"
