"""Decides whether one suite must run, runs it and announces what changed."""

import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path

import msgspec

from ....handlers.base.errors import WardenError
from ....handlers.base.schedule import parse_schedule
from ....handlers.base.text import command_line, one_line
from ....handlers.catalog.catalog import SkillId
from ....handlers.evals.trend import follow
from ....handlers.messages import joined, message
from ....handlers.notify.notice import Concern, Severity, trouble
from ....handlers.skills.content import FileDigests, differences, is_noise
from ....handlers.suites.definition import Suite
from ....handlers.suites.results import SuiteRun
from ....handlers.suites.status import change_concern, is_news, status_after
from ...attention.concerns import Announce
from ...loop.logs import log
from ...loop.watcher import Hint, Target
from ...loop.worker import in_worker
from ...services.budget import ensure_affordable
from ...services.suites.history import concern_about, record_run
from ...store.suites import BROKEN, FAILING, HELD, SuiteMemory, SuiteRecords
from ..context import Context
from ..lane import Lane
from .jobs import inspect_suite, run_whole_suite

DEBOUNCE_SECONDS = 2.0


Turn = Callable[[Path], AbstractAsyncContextManager[None]]


class SuiteScheduler(Lane):
    def __init__(self, context: Context, suite: Suite, turn: Turn) -> None:
        """`turn` waits until a suite of that skill may run."""
        super().__init__(context)
        self.suite = suite
        self._turn = turn
        self._name = suite.name
        self._job = f"suite {suite.name}"
        self._memories = SuiteRecords(context.database).memories
        self._due = False
        self._held = False

    def configure(self) -> None:
        suite, memory = self.suite, self._memory()
        self._memories.put(memory, name=self._name)
        if suite.schedule:
            schedule = parse_schedule(suite.schedule)
            due = schedule.due(memory.last_run, memory.known_since, time.time())
            self.context.scheduler.plan(self._job, schedule, due, self._became_due)
        else:
            self.context.scheduler.cancel(self._job)
            self._due = False
        folders = (suite.skill, *suite.materials) if suite.on_change else ()
        targets = [Target(folder, self._touched, "tree") for folder in folders]
        if suite.on_change and suite.evals:
            targets.append(Target(suite.evals, self._touched))
        self.context.watcher.follow(self, targets)
        if suite.schedule or suite.on_change:
            self.wake()

    def close(self) -> None:
        self.context.scheduler.cancel(self._job)
        self.context.watcher.follow(self, [])

    def rescan(self, *, thorough: bool) -> None:
        if thorough and (self.suite.on_change or self._held):
            self.wake()

    async def step(self) -> None:
        try:
            async with self._turn(self.suite.skill):
                await self._consider()
        except WardenError as error:
            self._due = False
            report_broken(self.context, self._name, error)

    def _became_due(self) -> None:
        self._due = True
        self.debounce(0)
        self.wake()

    def _touched(self, hint: Hint) -> None:
        if hint.initial or self._due:
            self.wake()
        elif hint.path is None or not is_noise(Path(hint.path).name):
            self.debounce(DEBOUNCE_SECONDS)
            self.wake()

    async def _consider(self) -> None:
        config, suite = self.context.config, self.suite
        model_runs, skill, materials = await in_worker(inspect_suite, config, suite)
        if not (self._due or self._changed(skill, materials)):
            self.context.attention.clear(BROKEN.key(self._name))
        elif self._affordable(model_runs):
            log.info("suite_started", suite=self._name)
            run = await in_worker(run_whole_suite, config, suite)
            # A time that came round during the run does not start another.
            self._due = False
            with self.context.database.transaction():
                self._record(run)
            log.info("suite_finished", suite=self._name, verdict=run.result, seconds=run.seconds)

    def _changed(self, skill: FileDigests, materials: str) -> bool:
        memory = self._memory()
        if not self.suite.on_change:
            return False
        if memory.materials is None:
            memory.skill, memory.materials = skill, materials
            self._memories.put(memory, name=self._name)
            return False
        # Another suite's tests may have written in the same skill.
        memories = self._memories.within().values()
        leftovers = {(path, each.skill.get(path)) for each in memories for path in each.written}
        edits = {(path, skill.get(path)) for path in differences(memory.skill, skill)}
        return materials != memory.materials or bool(edits - leftovers)

    def _affordable(self, model_runs: dict[str, int]) -> bool:
        """Returns whether the caps allow the whole run, as half a suite gives no result."""
        context = self.context
        try:
            for agent, count in model_runs.items():
                ensure_affordable(context.database, context.config, agent, count)
        except WardenError as error:
            self._held = True
            title = message("budget.held", name=self._name)
            context.attention.raise_trouble(HELD.key(self._name), title, error.message)
            return False
        self._held = False
        context.attention.clear(HELD.key(self._name))
        return True

    def _record(self, run: SuiteRun) -> None:
        context, attention, memory = self.context, self.context.attention, self._memory()
        record_run(context.database, run)
        # The baseline is the daemon's own last run, so a manual run swallows no notification.
        before = memory.announced
        status = status_after(run, before)
        if before and status.skill_changed and not self._edited_since(memory, run):
            status = msgspec.structs.replace(status, skill_changed=False)
        concern = concern_about(context.config, context.database, self._name, status, before)
        was_broken = context.attention.concerns.get(BROKEN.key(self._name))
        attention.clear(BROKEN.key(self._name))
        change = None
        if run.evals:
            memory.trend, change = follow(memory.trend, run.evals, status.skill_hash)
        if status.result != "PASS":
            when = Announce.NOW if is_news(status, before) else Announce.NEVER
            attention.raise_concern(FAILING.key(self._name), concern, when)
        else:
            attention.clear(FAILING.key(self._name))
            if is_news(status, before) or was_broken:
                attention.notify(concern)
        # A failure that was just announced says enough.
        if change and not (status.result == "FAIL" and is_news(status, before)):
            attention.notify(change_concern(self._name, change, status, concern))
        if run.warnings:
            title = message("suite.log_touched_title", name=self._name)
            attention.notify(trouble(title, joined(run.warnings)))
        memory.announced, memory.last_run = status, run.started
        memory.skill, memory.materials = run.skill_after, run.materials
        memory.written = sorted(differences(run.skill_before, run.skill_after))
        self._memories.put(memory, name=self._name)
        context.publisher().publish(SkillId(concern.skill_id or ""))

    @staticmethod
    def _edited_since(memory: SuiteMemory, run: SuiteRun) -> bool:
        """Whether the skill changed since the last run, apart from what its tests write."""
        own = {*memory.written, *differences(run.skill_before, run.skill_after)}
        return bool(differences(memory.skill, run.skill_before) - own)

    def _memory(self) -> SuiteMemory:
        return self._memories.get(name=self._name) or SuiteMemory(known_since=time.time())


def report_broken(context: Context, name: str, error: WardenError) -> None:
    known = context.attention.concerns.get(BROKEN.key(name))
    # Format 1 stored only the first lines of the reason.
    is_known = known and one_line(error.message).startswith(one_line(known.reason).rstrip("…"))
    if not is_known:
        log.error("suite_broken", suite=name, cause=str(error))
    concern = Concern(
        kind="suite",
        severity=Severity.WARNING,
        title=message("suite.title_broken", name=name),
        reason=error.message,
        command=command_line("suite", "list"),
    )
    context.attention.raise_concern(
        BROKEN.key(name), concern, Announce.NEVER if is_known else Announce.NOW
    )
