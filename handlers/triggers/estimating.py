"""Trigger tests by the offline matcher."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import structs

from ..base.errors import WardenError
from ..messages import Message, message
from ..skills.frontmatter import read_description
from .estimates import Listed
from .eval_set import Case
from .judging import TriggerTest, conclude, judge
from .offline import Matcher
from .results import QueryResult, TriggerRun
from .roster import Roster


def estimate_triggers(tests: Sequence[TriggerTest]) -> list[TriggerRun]:
    matchers = {roster: Matcher(roster.listed) for roster in {test.roster for test in tests}}
    runs = []
    for test in tests:
        results = [_result(matchers[test.roster], test.name, case) for case in test.cases]
        run = conclude(test, "heuristic", results)
        trust = how_far_to_trust(has_descriptions=bool(run.description_listed))
        runs.append(structs.replace(run, notes=[trust, *run.notes]))
    return runs


def how_far_to_trust(*, has_descriptions: bool) -> Message:
    """The matcher's accuracy was measured on descriptions, and does not hold for bare names."""
    return message("triggers.trust" if has_descriptions else "triggers.trust_names")


def withheld_matches(roster: Roster, query: str) -> list[Message]:
    """Why each skill is not offered whose wording would otherwise take the request."""
    reasons: dict[str, Message] = {}
    everything = list(roster.listed)
    for folder, reason in roster.withheld.items():
        with suppress(WardenError):
            name, description = read_description(folder)
            if name not in roster.folders and name not in reasons:
                reasons[name] = reason
                everything.append(Listed(name, description))
    matches = Matcher(everything).rank(query) if reasons else []
    return [reasons[each.name] for each in matches if each.would_trigger and each.name in reasons]


def _result(matcher: Matcher, name: str, case: Case) -> QueryResult:
    estimate = matcher.estimate(case.query, name)
    match = estimate.match
    return judge(case, match.would_trigger, estimate.winner, match.score, estimate)
