"""Decides whether the results since a skill's latest edit are worse than chance would explain.

The question is asked again after each result, and of four kinds of result. The limits on the
p-values are set so that, all in all, no more than one harmless edit in twenty is blamed.
"""

from collections.abc import Callable, Iterator, Sequence
from math import comb
from typing import Literal

from msgspec import Struct

from ..feedback.verdicts import OK
from .results import Observations, TriggerScore
from .timeline import Period, Timeline

# How many results count on each side. A later decline is hardly the edit's doing.
WINDOW = 20
# Fewer bad results are no pattern, however good the past.
_LEAST_BAD = 3
_EARLY_VERDICTS = 3
_EARLY_LIMIT, _LATER_LIMIT = 0.05, 0.01
# The other kinds have alerts of their own, so verdicts get most of the allowance.
_OTHER_LIMIT = 0.002
# Once given, blame stands until the results as a whole are this ordinary.
_ORDINARY = 0.25

Kind = Literal["verdicts", "scripts", "suites", "triggers"]
# When each result came, and whether it was bad. Oldest first.
Series = Sequence[tuple[float, bool]]


class ResultCounts(Struct, frozen=True):
    good: int
    total: int
    last_time: float


class Decline(Struct, frozen=True):
    kind: Kind
    before: ResultCounts
    after: ResultCounts


class Blame(Struct, frozen=True):
    edit: Period
    # The version that the last earlier result met. Those between it and the edit met none.
    good_version: str
    declines: list[Decline]


def blame_of(timeline: Timeline, observed: Observations) -> Blame | None:
    edit = timeline.last_edit()
    if not edit or not (declines := list(filter(None, _declines(observed, edit.since)))):
        return None
    good = timeline.version_at(declines[0].before.last_time) or timeline.periods[0].version
    # An edit that only undid another leaves the skill as it was.
    return None if good in (edit.version, timeline.latest.version) else Blame(edit, good, declines)


def _declines(observed: Observations, since: float) -> Iterator[Decline | None]:
    verdicts = [(each.time, each.value != OK) for each in observed.verdicts]
    yield _decline("verdicts", verdicts, since, _verdict_limit)
    ran = (use for use in observed.uses if use.script_worked or use.trouble == "script_failed")
    scripts = [(use.time, not use.script_worked) for use in ran]
    yield _decline("scripts", scripts, since, lambda _: _OTHER_LIMIT)
    runs = [(each.time, each.value == "FAIL") for each in observed.suite_runs if each.is_comparable]
    yield _decline("suites", runs, since, lambda _: _OTHER_LIMIT)
    yield _trigger_decline([each for each in observed.trigger_scores if each.queries], since)


def _verdict_limit(count: int) -> float:
    return _EARLY_LIMIT if count <= _EARLY_VERDICTS else _LATER_LIMIT


def _decline(
    kind: Kind, series: Series, since: float, limit: Callable[[int], float]
) -> Decline | None:
    earlier = [each for each in series if each[0] < since][-WINDOW:]
    later = [each for each in series if each[0] >= since][:WINDOW]
    if not earlier or not later:
        return None
    before, after = _counts(earlier), _counts(later)
    if _p_value(before, after) > _ORDINARY:
        return None
    for so_far in (_counts(later[:count]) for count in range(1, len(later) + 1)):
        is_pattern = so_far.total - so_far.good >= _LEAST_BAD
        if is_pattern and _p_value(before, so_far) <= limit(so_far.total):
            return Decline(kind, before, after)
    return None


def _counts(series: Series) -> ResultCounts:
    return ResultCounts(sum(not is_bad for _, is_bad in series), len(series), series[-1][0])


def _p_value(before: ResultCounts, after: ResultCounts) -> float:
    """Returns the chance that so few good results fall after the edit (Fisher's exact test)."""
    good = before.good + after.good
    ways = (comb(after.total, n) * comb(before.total, good - n) for n in range(after.good + 1))
    return sum(ways) / comb(before.total + after.total, good)


def _trigger_decline(scores: Sequence[TriggerScore], since: float) -> Decline | None:
    """Applies a sign test to the queries whose result changed, as both sides ask the same ones."""
    new = next((each for each in scores if each.time >= since), None)
    earlier = [each for each in scores if new and each.time < since and each.mode == new.mode]
    if not (new and earlier):
        return None
    old = earlier[-1]
    pairs = [
        (passed, new.queries[key]) for key, passed in old.queries.items() if key in new.queries
    ]
    gained, changed = pairs.count((False, True)), sum(was != now for was, now in pairs)
    if sum(comb(changed, n) for n in range(gained + 1)) / 2**changed > _OTHER_LIMIT:
        return None
    before = ResultCounts(sum(was for was, _ in pairs), len(pairs), old.time)
    return Decline(
        "triggers", before, ResultCounts(sum(now for _, now in pairs), len(pairs), new.time)
    )
