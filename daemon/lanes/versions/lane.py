"""Has the worker keep each skill that changed, and weighs the results of the latest edits."""

import asyncio
import time
from pathlib import Path

from ....handlers.messages import message
from ...loop.logs import log
from ...loop.worker import in_worker
from ...services.publishing import publish_folder
from ...store.checks import CheckRecords
from ...store.concerns import ConcernKey
from ...store.versions import HARMFUL_EDIT, Kept, VersionRecords
from ..checks.lane import CheckLane
from ..context import Context
from ..feedback.lane import FeedbackLane
from ..lane import Lane
from ..suites.lane import SuiteLane
from ..triggers.lane import ProbeLane
from ..usage.lane import UsageLane
from .weighing import Weigher

RETRY_SECONDS = 2
# A skill whose files never rest is kept this often.
LONGEST_WAIT_SECONDS = 60
PRUNE_EVERY_SECONDS = 86400
# Under a stream of verdicts, the edits are weighed no more often than this.
REST_SECONDS = 1


class VersionLane(Lane):
    trouble = ConcernKey("versions"), message("versions.failed")
    follows = (CheckLane,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = VersionRecords(context.database)
        self._waiting_since: dict[Path, float] = {}
        self._oldest: float | None = None
        self._pruned_for: tuple[float, object] | None = None

    def prune(self, oldest: float) -> None:
        records = self._records
        for path in set(records.told.names()).difference(records.stamps.names()):
            records.told.delete(name=path)
            records.blamed.delete(name=path)
        # The worker reads every archive for this, so it is done once a day, after a check.
        wanted = oldest // PRUNE_EVERY_SECONDS, self.context.config.retention
        if wanted != self._pruned_for and self._records.stamps.names():
            self._oldest = oldest
        self._pruned_for = wanted

    async def step(self) -> None:
        context, records, now = self.context, self._records, time.monotonic()
        stamps, known = CheckRecords(context.database).stamps(), records.stamps.within()
        with context.database.transaction():
            for gone in known.keys() - set(map(str, stamps)):
                records.stamps.delete(name=gone)
                records.timelines.delete(name=gone)
                records.only_versions.delete(name=gone)
        due = {path for path, stamp in stamps.items() if known.get(str(path)) != stamp}
        waiting = {path: self._waiting_since.get(path, now) for path in due}
        if not due and self._oldest is None:
            return
        overdue = {path for path in due if now - waiting[path] > LONGEST_WAIT_SECONDS}
        # A first version cannot be put off, since the next edit would leave no trace of it.
        overdue |= {path for path in due if context.single_pass or str(path) not in known}
        job = "lanes.versions.jobs:keep_versions"
        kept: Kept = await in_worker(job, context.config, due, overdue, self._oldest)
        self._oldest = None
        self._waiting_since = {path: waiting[path] for path in kept.unsettled}
        if kept.unsettled:
            self.wake_within(RETRY_SECONDS)
        self._file(kept, stamps, due.difference(kept.unsettled))
        for path in due:
            if (timeline := kept.timelines.get(path)) and timeline.last_edit():
                with context.database.transaction():
                    publish_folder(context, path)
                await asyncio.sleep(0)

    def _file(self, kept: Kept, stamps: dict[Path, str], done: set[Path]) -> None:
        records = self._records
        with self.context.database.transaction():
            for path in done:
                records.stamps.put(stamps[path], name=str(path))
            for path, timeline in kept.timelines.items():
                if timeline and len(timeline.periods) > 1 and path in stamps:
                    records.timelines.put(timeline, name=str(path))
                else:
                    records.timelines.delete(name=str(path))
                if timeline and len(timeline.periods) == 1 and path in stamps:
                    records.only_versions.put(timeline.latest, name=str(path))
                else:
                    records.only_versions.delete(name=str(path))
        for path, cause in kept.failures.items():
            log.warning("version_not_kept", path=str(path), cause=cause)
        for path in done:
            if timeline := kept.timelines.get(path):
                log.info("version_kept", skill=timeline.name, version=timeline.latest.version)


class BlameLane(Lane):
    """Keeps a concern for each skill whose latest edit emptied it or made its results worse."""

    follows = (VersionLane, FeedbackLane, UsageLane, SuiteLane, ProbeLane)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = VersionRecords(context.database)
        self._version: object = None
        # By real folder: a stamp of the evidence that was last weighed.
        self._weighed: dict[str, int] = {}

    def configure(self) -> None:
        self._version, self._weighed = None, {}
        self.wake()

    def rescan(self, *, thorough: bool) -> None:
        if thorough:
            self.configure()

    async def step(self) -> None:
        context, records = self.context, self._records
        if self._version == context.database.version:
            return
        self._version = context.database.version
        paths, weigher = records.timelines.names(), Weigher(context)
        for path in paths:
            if self._weighed.get(path) != (stamp := weigher.stamp(path)):
                self._weighed[path] = stamp
                weigher.weigh(path)
            # One at a time, so that a thousand of them hold up no verdict.
            await asyncio.sleep(0)
        context.attention.keep_only(HARMFUL_EDIT, paths)
        self._weighed = {path: self._weighed[path] for path in paths}
        if paths and not context.single_pass:
            self.debounce(REST_SECONDS)
