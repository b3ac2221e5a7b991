"""Publishes the skills that another lane or a command has marked as outdated."""

import asyncio
import time

from ....handlers.base.version import VERSION
from ....handlers.catalog.catalog import SkillId
from ....handlers.messages import language, program
from ....handlers.snapshot.concerns import SKILL_TOPICS
from ....handlers.usage.coverage import Coverage, is_known, is_off
from ...store.checks import CheckRecords
from ...store.skills import SkillRecords
from ...store.usage import Shown, UsageRecords
from ..context import Context
from ..lane import MANY_SKILLS, Lane, Step

# While no skill is used, it is asked this seldom whether the transcripts are still understood.
COVERAGE_SECONDS = 30


class SnapshotLane(Lane):
    follows = tuple(Step)
    awaited_for = 180

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = SkillRecords(context.database)
        self._usage = UsageRecords(context.database)
        self._coverage_due = 0.0

    @property
    def holds_summary(self) -> bool:
        return self.busy

    def configure(self) -> None:
        context, self._coverage_due = self.context, 0.0
        config, homes = context.config, context.library.homes
        settings = VERSION, language(), program(), config.reports_dir, homes
        stamp = repr(
            (*settings, config.triggers.agent, config.judge.agent, list(config.suites()[0]))
        )
        if self._records.published_for.get() != stamp:
            with context.database.transaction():
                self._records.published_for.put(stamp)
                # The first scan marks every skill anyway.
                if (evidence := context.evidence()).agents is not None:
                    self._records.mark_outdated(skill.id for skill in evidence.skills())
                self._mark_concerned()
        self.wake()

    def rescan(self, *, thorough: bool) -> None:
        if thorough:
            # Some concerns lapse with time.
            self._mark_concerned()
        if self._is_forgotten() or self._records.outdated.names():
            self.wake()

    def prune(self, oldest: float) -> None:
        self._records.prune(oldest)

    async def step(self) -> None:
        if self._records.outdated.names()[MANY_SKILLS:]:
            await self.wait_for_readers()
        self._note_coverage()
        marked = list(map(SkillId, self._records.outdated.names()))
        for skill in marked:
            if self._records.outdated.has(name=skill):
                publisher = self.context.publisher()
                publisher.publish(skill)
                # A use decides which namesake a verdict is about.
                for other in publisher.evidence.related(skill).difference(marked):
                    marked.append(other)
                    self._records.mark_outdated([other])
            # One at a time, so that a thousand of them hold up no verdict.
            await asyncio.sleep(0)

    def _mark_concerned(self) -> None:
        for topic in SKILL_TOPICS:
            self._records.mark_outdated(
                map(SkillId, self.context.attention.concerns.subjects(topic))
            )

    def _is_forgotten(self) -> bool:
        return self._usage.progress().forgotten_at != self._usage.shown().forgotten_at

    def _note_coverage(self) -> None:
        """Marks the skills whose usage became known or unknown, or was forgotten."""
        usage, before = self._usage, self._usage.shown()
        is_reading = any(each.state == "reading" for each in before.coverage.values())
        rest = self._coverage_due - time.monotonic()
        if rest > 0 and not (is_reading or self._is_forgotten() or self._records.outdated.names()):
            self.wake_within(rest)
            return
        self._coverage_due = time.monotonic() + COVERAGE_SECONDS
        # Without the counts and times, which change with every conversation.
        coverage = {
            a: Coverage(each.state) for a, each in usage.coverage(self.context.config).items()
        }
        if (now := Shown(coverage, usage.progress().forgotten_at)) == before:
            return
        for_all = self._is_forgotten() or is_off(coverage) != is_off(before.coverage)
        with self.context.database.transaction():
            usage.stored_shown.put(now)
            self._records.mark_outdated(
                skill.id
                for skill in CheckRecords(self.context.database).catalog.within().values()
                if for_all or is_known(skill, coverage) != is_known(skill, before.coverage)
            )
