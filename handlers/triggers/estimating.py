"""A trigger test by the offline matcher."""

from collections.abc import Sequence

from .eval_set import Case
from .judging import judge
from .offline import Matcher
from .results import QueryResult, TriggerRun, total_up


def estimate_triggers(matcher: Matcher, name: str, cases: Sequence[Case]) -> TriggerRun:
    results = [_result(matcher, name, case) for case in cases]
    return TriggerRun(name, "heuristic", results, total_up(results))


def _result(matcher: Matcher, name: str, case: Case) -> QueryResult:
    estimate = matcher.estimate(case.query, name)
    match = estimate.match
    return judge(case, match.would_trigger, estimate.winner, match.score, estimate)
