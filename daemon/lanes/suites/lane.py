"""Schedules and runs each configured suite."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from ....handlers.platform.removal import remove_paths
from ....handlers.reports.ownership import suite_files
from ....handlers.reports.paths import suite_report
from ...store.suites import BROKEN, FAILING, HELD, SuiteRecords
from ..context import Context
from ..lane import Lane
from .scheduler import SuiteScheduler, report_broken

SUITES_AT_ONCE = 2


class SuiteLane(Lane):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._schedulers: dict[str, SuiteScheduler] = {}
        self._group = asyncio.TaskGroup()
        self._tasks: dict[SuiteScheduler, asyncio.Task[None]] = {}
        self._slots = asyncio.Semaphore(SUITES_AT_ONCE)
        self._skill_locks: dict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def busy(self) -> bool:
        return any(scheduler.busy for scheduler in self._schedulers.values())

    def configure(self) -> None:
        context = self.context
        suites, broken = context.config.suites()
        for name in self._schedulers.keys() - suites.keys():
            self._schedulers.pop(name).close()
        for name, suite in suites.items():
            scheduler = self._schedulers.setdefault(
                name, SuiteScheduler(context, suite, self._turn)
            )
            scheduler.suite = suite
            scheduler.configure()
        for name, error in broken.items():
            report_broken(context, name, error)
        unattended = [name for name, suite in suites.items() if suite.schedule or suite.on_change]
        own = SuiteRecords(context.database).own_suites()
        context.attention.keep_only(FAILING, [*suites, *broken, *own])
        context.attention.keep_only(BROKEN, [*unattended, *broken])
        context.attention.keep_only(HELD, unattended)
        self.wake()

    def rescan(self, *, thorough: bool) -> None:
        for scheduler in self._schedulers.values():
            scheduler.rescan(thorough=thorough)

    def prune(self, oldest: float) -> None:
        config, records = self.context.config, SuiteRecords(self.context.database)
        configured = {name for names in config.suites() for name in names}
        for name, status in records.statuses.within().items():
            runs = sorted(records.history.names(name), key=float)
            kept = {run for run in runs[-config.retention.runs :] if float(run) >= oldest}
            if name in configured or status.time >= oldest:
                kept.update(runs[-1:])
            else:
                records.statuses.delete(name=name)
                records.memories.delete(name=name)
                folder = suite_report(config.reports_dir, name).parent
                remove_paths(list(suite_files(folder)), [folder])
            for run in set(runs) - kept:
                records.history.delete(name, run)

    async def run(self) -> None:
        async with self._group:
            await super().run()

    async def step(self) -> None:
        """Starts the new schedulers, and stops those whose suite left the config."""
        schedulers = set(self._schedulers.values())
        for scheduler in self._tasks.keys() - schedulers:
            self._tasks.pop(scheduler).cancel()
        for scheduler in self._schedulers.values():
            if scheduler not in self._tasks:
                self._tasks[scheduler] = self._group.create_task(scheduler.run())

    @asynccontextmanager
    async def _turn(self, skill: Path) -> AsyncIterator[None]:
        # A skill's suites run in turn, so that one suite's output never looks like an edit.
        async with self._skill_locks[skill], self._slots:
            yield
