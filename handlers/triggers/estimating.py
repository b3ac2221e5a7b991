"""A trigger test by the offline matcher."""

from collections.abc import Sequence

from .eval_set import Case
from .hints import hint_for
from .offline import Matcher
from .results import QueryResult, TriggerRun, passes, summarise


def estimate_triggers(matcher: Matcher, name: str, cases: Sequence[Case]) -> TriggerRun:
    results = [_result(matcher, name, case) for case in cases]
    return TriggerRun(name, "heuristic", results, summarise(results))


def _result(matcher: Matcher, name: str, case: Case) -> QueryResult:
    estimate = matcher.estimate(case.query, name)
    triggered = estimate.match.would_trigger
    passed = passes(case.should_trigger, triggered)
    winner = None if triggered else estimate.winner
    return QueryResult(
        query=case.query,
        should_trigger=case.should_trigger,
        triggered=triggered,
        passed=passed,
        winner=winner,
        hint=hint_for(not triggered, estimate, winner) if passed is False else None,
        score=round(estimate.match.score, 2),
    )
