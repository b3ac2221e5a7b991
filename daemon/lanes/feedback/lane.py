"""Wakes the followers when a file changes or a wait is over."""

import time
from functools import partial

from ...loop.watcher import Hint, Target
from ...store.feedback import FeedbackRecords
from ..context import Context
from ..lane import Lane
from .captures import Captures, capture_targets
from .home_follower import HomeFollower

# For a writer that keeps the registry open. One that closes it is read at once.
UNFINISHED_WRITE_SECONDS = 0.5


class FeedbackLane(Lane):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._followers: list[HomeFollower] = []
        self._captures = Captures(FeedbackRecords(context.database))
        self._captures_stale = True

    @property
    def busy(self) -> bool:
        return any(follower.due is not None for follower in self._followers)

    def configure(self) -> None:
        context = self.context
        known = {follower.home: follower for follower in self._followers}
        self._followers = [
            known.get(home) or HomeFollower(context, home) for home in context.library.homes
        ]
        targets = list(capture_targets(context.config.watch.feedback_files, self._capture_changed))
        for follower in self._followers:
            targets += [
                Target(follower.home.registry, partial(self._registry_changed, follower)),
                Target(follower.home.log, self._log_changed),
                Target(follower.home.archive, self._log_changed),
            ]
        context.watcher.follow(self, targets)
        self._captures_stale = True
        self._follow()

    def rescan(self, *, thorough: bool) -> None:
        self._capture_changed(Hint())

    async def step(self) -> None:
        self._follow()

    def _follow(self) -> None:
        # Cursors, results and their notifications commit together, so a crash loses none.
        with self.context.database.transaction():
            hinted: set[str] = set()
            if self._captures_stale:
                self._captures_stale = False
                hinted = self._captures.poll(self.context.config.watch.feedback_files)
            for follower in self._followers:
                follower.step(hinted)
        for follower in self._followers:
            if (due := follower.due) is not None:
                self.wake_within(due - time.monotonic())

    def _registry_changed(self, follower: HomeFollower, hint: Hint) -> None:
        if hint.finished:
            follower.registry.mark_stale()
            self.wake()
        else:
            self.wake_within(UNFINISHED_WRITE_SECONDS)

    def _log_changed(self, _: Hint) -> None:
        self.wake()

    def _capture_changed(self, _: Hint) -> None:
        self._captures_stale = True
        self.wake()
