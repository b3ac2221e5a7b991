"""Schedules, written as in crontab(5) or as "every 6h", and when each is next due."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from cronsim import CronSim, CronSimError

from ..messages import message
from .errors import WardenError

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_INTERVAL = re.compile(
    r"every\s+(\d{1,6}(?:\.\d+)?)?\s*"
    r"(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)"
)
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@dataclass(frozen=True)
class Schedule:
    interval: float | None = None
    cron: str = ""

    def next_after(self, moment: float, zone: tzinfo | None = None) -> float:
        if self.interval:
            return moment + self.interval
        from tzlocal import get_localzone

        # APScheduler's own cron counts weekdays from Monday, ANDs the two day fields and fires
        # twice when the clocks go back. cronsim does as Debian's cron does.
        times = CronSim(self.cron, datetime.fromtimestamp(moment, zone or get_localzone()))
        return next(time.timestamp() for time in times if time.timestamp() > moment)

    def due(self, last_run: float | None, known_since: float, now: float) -> float:
        """Returns when the next run is or was due. A new interval is due at once."""
        if last_run is None and self.interval:
            return now
        # A time in the future was taken before the clock was set back.
        return self.next_after(min(known_since if last_run is None else last_run, now))


def parse_schedule(written: str) -> Schedule:
    """Parses an interval or five cron fields. Raises ValueError with the cause."""
    text = " ".join(written.lower().split())
    if match := _INTERVAL.fullmatch(text):
        seconds = float(match[1] or 1) * _UNIT_SECONDS[match[2][0]]
        if seconds < 1:
            raise ValueError(message("schedule.too_often"))
        return Schedule(interval=seconds)
    fields = _NICKNAMES.get(text, text).split()
    if len(fields) != 5:
        raise ValueError(message("schedule.not_five_fields"))
    # Sunday is 7 as well as 0, so a range may end on it.
    fields[4] = fields[4].replace("-sun", "-7") if fields[4] != "sun-sun" else "0"
    cron = " ".join(fields)
    try:
        next(CronSim(cron, datetime.fromtimestamp(0, UTC)))
    except CronSimError as error:
        raise ValueError(str(error)) from error
    except StopIteration as error:
        raise ValueError(message("schedule.never")) from error
    return Schedule(cron=cron)


def check_schedule(written: str, source: Path, key: str) -> None:
    try:
        parse_schedule(written)
    except ValueError as error:
        problem = message("schedule.bad", path=source, key=key, value=written, cause=error)
        raise WardenError(problem) from error
