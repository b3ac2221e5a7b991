"""Counts a skill's verdicts over time, and divides a chart's time axis into periods."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ...feedback.events import Event
from ...feedback.metrics import Metrics, score
from ...feedback.verdicts import BROKEN, NEEDS_IMPROVEMENT, OK

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
_A_MONDAY = 4 * DAY
_FEWEST_PERIODS = 6
_MOST_PERIODS = 54


class VerdictCount(NamedTuple):
    """A skill's verdicts in one hour or day."""

    start: int
    ok: int
    needs_improvement: int
    broken: int
    # At the period's end, from every verdict until then.
    score: float


def wall_seconds(seconds: float) -> float:
    """Returns the time in wall seconds, which follow the local clock so that days are equal."""
    return seconds + time.localtime(seconds).tm_gmtoff


def clock(wall: float, form: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(form, time.gmtime(wall))


def count_verdicts(events: Iterable[Event], step: int) -> list[VerdictCount]:
    """Counts the verdicts of each period that has any. `step` is HOUR or DAY."""
    dated = [(int(wall_seconds(event.time) // step * step), event) for event in events]
    dated.sort(key=lambda pair: pair[0])
    runs, oks, calls, counted_calls = 0, 0, 0.0, 0
    found = []
    for start, pairs in groupby(dated, key=lambda pair: pair[0]):
        verdicts = []
        for _, event in pairs:
            verdicts.append(event.verdict)
            if event.subagent_calls is not None:
                calls, counted_calls = calls + event.subagent_calls, counted_calls + 1
        ok, weak, broken = map(verdicts.count, (OK, NEEDS_IMPROVEMENT, BROKEN))
        runs, oks = runs + len(verdicts), oks + ok
        mean_calls = round(calls / counted_calls, 1) if counted_calls else None
        points = score(Metrics(runs, round(oks / runs, 3), avg_subagent_calls=mean_calls))
        assert points is not None
        found.append(VerdictCount(start, ok, weak, broken, points))
    return found


@dataclass(frozen=True)
class TimeAxis:
    """A chart's time axis, which is a row of equal periods in wall seconds."""

    start: int
    step: int
    count: int

    @classmethod
    def covering(cls, first: float, last: float, finest: int = HOUR) -> "TimeAxis":
        """Returns an axis up to `last`, of a year at most, so that no wrong date flattens it."""
        steps = (step for step in (MINUTE, HOUR, DAY) if step >= finest)
        step = next((s for s in steps if (last - first) / s < _MOST_PERIODS - 1), WEEK)
        low, high = (math.floor((each - _A_MONDAY) / step) for each in (first, last))
        count = min(max(high - low + 1, _FEWEST_PERIODS), _MOST_PERIODS)
        return cls(_A_MONDAY + (high + 1 - count) * step, step, count)

    @property
    def unit(self) -> str:
        return {HOUR: "hour", DAY: "day", WEEK: "week"}[self.step]

    def period_of(self, wall: float) -> int:
        return int((wall - self.start) // self.step)

    def holds(self, wall: float) -> bool:
        return 0 <= self.period_of(wall) < self.count

    def position(self, wall: float) -> float:
        """Returns where a time lies on the axis, from 0 to 100."""
        return round((wall - self.start) / (self.step * self.count) * 100, 2)

    def middle(self, period: int) -> float:
        return round((period + 0.5) / self.count * 100, 2)

    def name(self, period: int) -> str:
        form = "%Y-%m-%d %H:%M" if self.step == HOUR else "%Y-%m-%d"
        return clock(self.start + period * self.step, form)

    def scores(self, history: Sequence[VerdictCount]) -> dict[int, float]:
        """Returns the score in each period of use. An earlier score counts for the first one."""
        end = self.start + self.step * self.count
        return {max(self.period_of(t.start), 0): t.score for t in history if t.start < end}


def mean_scores(skills: Iterable[dict[int, float]], periods: int) -> dict[int, float]:
    """Returns the mean score in each period. A skill's score holds until its next verdict."""
    changes, newcomers = [0.0] * periods, [0] * periods
    for scores in skills:
        before = None
        for period, points in scores.items():
            changes[period] += points - (before or 0)
            newcomers[period] += before is None
            before = points
    total, count, means = 0.0, 0, {}
    for period in range(periods):
        total, count = total + changes[period], count + newcomers[period]
        if count:
            means[period] = round(total / count, 1)
    return means
