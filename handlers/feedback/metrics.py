"""A skill's figures from its events, and the score that orders the work."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from ..base.json_values import is_amount
from ..base.times import format_time
from .events import Event
from .verdicts import OK

WEEK_SECONDS = 7 * 24 * 3600
GRADE_FLOORS = (("A", 80), ("B", 60), ("C", 40))


class Trend(msgspec.Struct, frozen=True):
    executions: int = 0
    ok_rate: float = 0.0


class Metrics(msgspec.Struct, frozen=True):
    total_executions: int = 0
    ok_rate: float | None = None
    last_executed_at: str | None = None
    avg_duration_sec: float | None = None
    p90_duration_sec: float | None = None
    avg_subagent_calls: float | None = None
    trend_7d: Trend = Trend()
    top_co_skills: list[str] = []
    central_ok_rate: float | None = None


def measure(events: Sequence[Event], stored: dict[str, Any] | None, now: float) -> Metrics:
    """Returns a skill's metrics from its events, or the registry's `stored` ones without any."""
    known = _from_registry(stored or {})
    if not events:
        return known
    durations = sorted(event.duration for event in events if event.duration is not None)
    calls = [event.subagent_calls for event in events if event.subagent_calls is not None]
    recent = [event for event in events if event.time >= now - WEEK_SECONDS]
    companions = Counter(name for event in events for name in event.co_skills)
    return Metrics(
        total_executions=len(events),
        ok_rate=_ok_rate(events),
        last_executed_at=format_time(max(event.time for event in events)),
        avg_duration_sec=_mean(durations),
        p90_duration_sec=_ninetieth_percentile(durations),
        avg_subagent_calls=_mean(calls),
        trend_7d=Trend(len(recent), _ok_rate(recent)),
        top_co_skills=[name for name, _ in companions.most_common(5)],
        central_ok_rate=known.central_ok_rate,
    )


def score(metrics: Metrics) -> float | None:
    if not metrics.total_executions or metrics.ok_rate is None:
        return None
    calls = metrics.avg_subagent_calls
    few_retries = 5 if calls is None else max(0, 10 - 2 * max(calls, 0))
    experience = min(metrics.total_executions / 10, 1) * 20
    return round(metrics.ok_rate * 70 + experience + few_retries, 1)


def grade(points: float | None) -> str | None:
    if points is None:
        return None
    return next((letter for letter, floor in GRADE_FLOORS if points >= floor), "D")


_FIELDS = msgspec.structs.fields(Metrics)


def _from_registry(stored: dict[str, Any]) -> Metrics:
    """Reads stored metrics field by field, so that another tool's odd value costs only itself."""
    usable = {}
    for field in _FIELDS:
        if field.name in stored:
            with suppress(msgspec.ValidationError):
                usable[field.name] = msgspec.convert(stored[field.name], field.type, strict=False)
    return Metrics(**{name: value for name, value in usable.items() if _is_plausible(value)})


def _is_plausible(value: object) -> bool:
    if isinstance(value, Trend):
        return is_amount(value.executions) and is_amount(value.ok_rate)
    return is_amount(value) or not isinstance(value, int | float)


def _ok_rate(events: Sequence[Event]) -> float:
    return round(sum(event.verdict == OK for event in events) / len(events), 3) if events else 0.0


def _mean(values: Sequence[float]) -> float | None:
    return round(math.fsum(values) / len(values), 1) if values else None


def _ninetieth_percentile(ascending: Sequence[float]) -> float | None:
    # statistics.quantiles orders the operations otherwise, and can round to another last digit
    # than git-skill-manager does.
    if not ascending:
        return None
    position = (len(ascending) - 1) * 90 / 100
    below, above = ascending[math.floor(position)], ascending[math.ceil(position)]
    return round(below + position % 1 * (above - below), 1)
