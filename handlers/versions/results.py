"""Relates a skill's verdicts, uses and test results to the version that was then in place."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ..agents.transcripts.use import Use
from ..base.times import parse_time
from ..feedback.registry import Feedback
from ..feedback.verdicts import VERDICTS
from .timeline import Timeline

# How long after a use its verdict may come.
_VERDICT_SECONDS = 86400


class Outcome(Struct, frozen=True):
    time: float
    # A verdict, or a suite's PASS, FAIL or ERROR.
    value: str
    # Whether it can be set against the others, unlike a run of part of a suite.
    is_comparable: bool = True


class TriggerScore(Struct, frozen=True):
    time: float
    mode: str
    passed: int
    failed: int
    # For a test through an agent: whether each query passed, by a hash of it and its label.
    queries: dict[str, bool] = {}


class Observations(Struct, frozen=True):
    """Everything that was observed of a skill. Each list is oldest first."""

    verdicts: list[Outcome] = []
    uses: list[Use] = []
    suite_runs: list[Outcome] = []
    trigger_scores: list[TriggerScore] = []
    # Whether having no use means that it was not used.
    uses_are_known: bool = False


class Results(Struct, frozen=True):
    """The counts of what was observed of one version."""

    verdicts: dict[str, int]
    uses: int
    failed_scripts: int
    suite_runs: dict[str, int]
    # The last of each mode.
    triggers: list[TriggerScore]


def verdict_times(verdicts: Sequence[Feedback], uses: Sequence[Use]) -> list[float | None]:
    """Returns the time that each verdict is about. The first after a use has that use's time.

    People often mend a skill first, and record what went wrong afterwards.
    """
    given = [parse_time(each.timestamp) for each in verdicts]
    met: dict[float | None, float] = {}
    previous = 0.0
    for time in sorted(set(filter(None, given))):
        position = bisect_right(uses, time, key=lambda use: use.time)
        used = uses[position - 1].time if position else 0
        met[time] = used if used > max(previous, time - _VERDICT_SECONDS) else time
        previous = time
    return [met.get(time) for time in given]


def verdict_outcomes(verdicts: Sequence[Feedback], uses: Sequence[Use]) -> list[Outcome]:
    timed = zip(verdict_times(verdicts, uses), verdicts, strict=True)
    found = [
        Outcome(time, each.verdict) for time, each in timed if time and each.verdict in VERDICTS
    ]
    return sorted(found, key=lambda each: each.time)


def results_of(version: str | None, timeline: Timeline, seen: Observations) -> Results:
    """Returns a version's results. A version of None means the time before the oldest one."""

    def count(outcomes: Iterable[Outcome], values: Iterable[str]) -> dict[str, int]:
        counts = Counter(o.value for o in outcomes if timeline.version_at(o.time) == version)
        return {value: counts[value] for value in values}

    uses = [use for use in seen.uses if timeline.version_at(use.time) == version]
    return Results(
        verdicts=count(seen.verdicts, VERDICTS),
        uses=len(uses),
        failed_scripts=sum(use.trouble == "script_failed" for use in uses),
        suite_runs=count(seen.suite_runs, ("PASS", "FAIL", "ERROR")),
        triggers=_trigger_scores(version, timeline, seen.trigger_scores) if version else [],
    )


def _trigger_scores(
    version: str, timeline: Timeline, scores: Sequence[TriggerScore]
) -> list[TriggerScore]:
    periods = timeline.periods
    ends = [*(each.since for each in periods[1:]), float("inf")]
    end = max(end for each, end in zip(periods, ends, strict=True) if each.version == version)
    # An estimate is made anew after every change that bears on it, so it holds until the next.
    latest = {
        each.mode: each
        for each in scores
        if each.time < end
        and (each.mode == "heuristic" or timeline.version_at(each.time) == version)
    }
    return [each for each in latest.values() if each.passed + each.failed]
