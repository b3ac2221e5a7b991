"""Calls back on schedules, also after a sleep or a change of the clock."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from ...handlers.base.schedule import Schedule
from .logs import log

_CLOCK_JUMP_SECONDS = 30


class _Trigger(BaseTrigger):
    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> Any:
        # Counting from now makes any number of missed times fire only once.
        return datetime.fromtimestamp(self.schedule.next_after(now.timestamp()), UTC)


class Scheduler:
    def __init__(self) -> None:
        # By default a job over a second late is skipped, as every job is after a sleep.
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._scheduler.start()
        self._clock_offset = time.time() - time.monotonic()

    def plan(self, name: str, schedule: Schedule, due: float, callback: Callable[[], None]) -> None:
        """Calls back at `due`, at once if that has passed, and from then on by the schedule."""
        now = time.time()
        if due <= now:
            callback()
            due = schedule.next_after(now)

        async def on_the_loop() -> None:
            callback()

        self._scheduler.add_job(
            on_the_loop,
            _Trigger(schedule),
            id=name,
            replace_existing=True,
            next_run_time=datetime.fromtimestamp(due, UTC),
        )

    def cancel(self, name: str) -> None:
        if job := self._scheduler.get_job(name):
            job.remove()

    def check_clock(self) -> None:
        """Corrects the timers after a suspend or a clock change, which APScheduler misses."""
        offset = time.time() - time.monotonic()
        jump, self._clock_offset = offset - self._clock_offset, offset
        if abs(jump) > _CLOCK_JUMP_SECONDS:
            log.info("clock_jumped", seconds=round(jump))
        if jump < -_CLOCK_JUMP_SECONDS:
            for job in self._scheduler.get_jobs():
                job.reschedule(job.trigger)
        if abs(jump) > 0.5:
            self._scheduler.wakeup()
