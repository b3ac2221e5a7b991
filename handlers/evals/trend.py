"""Compares a run with earlier runs, to tell when a skill got worse or a model caught up."""

from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ..base.text import percent
from ..messages import Message, message
from .comparison import CONFIDENCE, Pair, compare
from .results import Arm, EvalResult

# A skill that still adds more than this may well be needed, although its effect is unclear.
_NEGLIGIBLE_GAIN = 0.1
# A schedule asks the same question again and again, so luck would soon meet the usual confidence.
_CONFIDENCE_WITHOUT_CAUSE = 0.995

# Each run's pass rate, by the stamp of its case, so that an edited case is compared with nothing.
Rates = dict[str, list[float]]


class EvalTrend(Struct, frozen=True):
    judge: str | None
    # With the skill. It moves only with a change beyond noise, so that a slow decline adds up.
    level: Rates = {}
    # Without the skill, from the last time that the skill helped, and what ran then.
    alone: Rates = {}
    runner_stamp: str = ""
    # The skill's content and the runner in the latest run.
    conditions: tuple[str, str] = ("", "")


class TrendAlert(NamedTuple):
    kind: Literal["worse", "unnecessary"]
    reason: Message


def follow(
    trend: EvalTrend | None, result: EvalResult, skill_hash: str
) -> tuple[EvalTrend | None, TrendAlert | None]:
    """Returns the trend after this run, and any alert. An alert is raised once per change."""
    # What is left after errors is no fair sample.
    if result.with_skill.errors or result.without_skill.errors:
        return trend, None
    if trend is None or trend.judge != result.judge:
        trend = EvalTrend(result.judge)
    conditions = skill_hash, result.runner_stamp
    has_cause = conditions != trend.conditions
    level, change = follow_level(trend.level, _rates(result, "with_skill"), has_cause=has_cause)
    trend = replace(trend, level=level, conditions=conditions)
    if result.effect == "helps":
        alone = _rates(result, "without_skill")
        return replace(trend, alone=alone, runner_stamp=result.runner_stamp), change
    if not change and (change := _overtaken(trend, result)):
        return replace(trend, alone={}), change
    return trend, change


def follow_level(level: Rates, now: Rates, *, has_cause: bool) -> tuple[Rates, TrendAlert | None]:
    """Returns the new level and any alert. `has_cause` means the skill or runner changed."""
    pairs = _pairs(now, level)
    confidence = CONFIDENCE if has_cause else _CONFIDENCE_WITHOUT_CAUSE
    effect = compare(pairs, confidence).effect if pairs else "unclear"
    if effect == "unclear":
        return {stamp: level.get(stamp, rates) for stamp, rates in now.items()}, None
    if effect == "helps":
        return now, None
    low, high = (100 * bound for bound in compare(pairs).interval)
    reason = message("evals.got_worse", low=low, high=high, count=len(pairs), **_means(pairs))
    return now, TrendAlert("worse", reason)


def _overtaken(trend: EvalTrend, result: EvalResult) -> TrendAlert | None:
    """Returns an alert if a new runner does nearly as well without the skill as with it."""
    pairs = _pairs(_rates(result, "without_skill"), trend.alone)
    if not pairs or result.runner_stamp == trend.runner_stamp:
        return None
    if compare(pairs).effect != "helps" or (result.delta or 0) > _NEGLIGIBLE_GAIN:
        return None
    helped = percent(result.with_skill.pass_rate)
    return TrendAlert("unnecessary", message("evals.unnecessary", helped=helped, **_means(pairs)))


def _rates(result: EvalResult, arm: Arm) -> Rates:
    return {case.stamp: rates for case in result.cases if (rates := getattr(case, arm).rates)}


def _pairs(now: Rates, before: Rates) -> list[Pair]:
    return [(rates, before[stamp]) for stamp, rates in now.items() if stamp in before]


def _means(pairs: list[Pair]) -> dict[str, str]:
    from statistics import fmean

    now, before = (percent(fmean(map(fmean, side))) for side in zip(*pairs, strict=True))
    return {"now": now, "before": before}
