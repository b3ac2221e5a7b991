"""Sends the scheduled reminder of all that still needs attention."""

import time

from msgspec import structs

from ....handlers.base.errors import WardenError
from ....handlers.base.schedule import parse_schedule
from ....handlers.base.text import command_line
from ....handlers.messages import joined, message
from ....handlers.notify.notice import Concern, summarise
from ....handlers.usage.unused import LEAST_DAYS
from ....handlers.versions.news import Arrival, digest_line
from ...attention.snoozes import concerns_awake
from ...loop.logs import log
from ...loop.worker import in_worker
from ...store.versions import FOR_DIGEST, VersionRecords
from ..lane import Lane
from .jobs import count_unused

NAME = "digest"


class Digest(Lane):
    def configure(self) -> None:
        context, now = self.context, time.time()
        if not context.config.notify.digest:
            context.scheduler.cancel(NAME)
            return
        times = context.attention.records.times
        last = times.get(name=NAME) or now
        times.put(last, name=NAME)
        schedule = parse_schedule(context.config.notify.digest)
        context.scheduler.plan(NAME, schedule, schedule.due(last, last, now), self.wake)

    async def step(self) -> None:
        database, attention = self.context.database, self.context.attention
        unused = await self._count_unused()
        with database.transaction():
            attention.records.times.put(time.time(), name=NAME)
            told = attention.records.unused_told
            concerns, is_news = concerns_awake(database), unused > (told.get() or 0)
            told.put(unused)
            arrivals = VersionRecords(database).arrivals
            updated = arrivals.within(FOR_DIGEST)
            for name in updated:
                arrivals.delete(FOR_DIGEST, name)
            # A person may well keep unused skills, so they alone call for a digest only once.
            if concerns or is_news or updated:
                attention.notify(_digest(concerns, unused, list(updated.values())))

    async def _count_unused(self) -> int:
        if not self.context.config.usage.enabled:
            return 0
        try:
            return await in_worker(count_unused, self.context.config)
        except WardenError as error:
            log.warning("unused_not_counted", cause=str(error))
            return 0


def _digest(concerns: list[Concern], unused: int, updated: list[Arrival]) -> Concern:
    summary, command = summarise(concerns), command_line("list", "--unused")
    lines = [digest_line(updated)] if updated else []
    if unused:
        lines.append(message("unused.digest", count=unused, days=LEAST_DAYS, command=command))
    if not concerns:
        title = message("updates.digest_title" if updated else "unused.digest_title")
        summary = structs.replace(summary, title=title, reason=joined(lines), command="")
    elif lines:
        summary = structs.replace(summary, reason=joined([summary.reason, *lines]))
    return structs.replace(summary, title=message("notify.digest", title=summary.title))
