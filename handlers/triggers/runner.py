"""Collects the trigger tests of skills, and runs the tests by the offline matcher or the judge."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from ..base.errors import WardenError
from ..judge.judge import Judge
from ..messages import Message, message
from ..skills.frontmatter import read_description
from .agent_rosters import Rosters
from .grader import TriggerTest, finish_run, grade
from .offline import Matcher
from .results import QueryResult, TriggerRun
from .roster import ListedSkill, Roster
from .router import Routes, route_all
from .status import Measurement, description_key, measurement_key
from .trigger_set import TriggerCase, own_cases


class TriggerTests(NamedTuple):
    tests: dict[Path, TriggerTest]
    # Why a skill cannot be tested, and the skill's cases if they could be read.
    faults: dict[Path, tuple[WardenError, list[TriggerCase]]]


def gather_tests(rosters: Rosters, folders: Iterable[Path]) -> TriggerTests:
    """Returns a test or a fault for each skill that has a trigger set, in the order given."""
    gathered = TriggerTests({}, {})
    for folder in folders:
        cases: list[TriggerCase] = []
        try:
            if cases := own_cases(folder):
                gathered.tests[folder] = TriggerTest(*rosters.around(folder), cases)
        except WardenError as error:
            gathered.faults[folder] = error, cases
    return gathered


def estimate_triggers(tests: Sequence[TriggerTest]) -> list[TriggerRun]:
    def result(test: TriggerTest, case: TriggerCase) -> QueryResult:
        estimate = _matcher(test.roster).estimate(case.query, test.name)
        triggered, score = estimate.match.would_trigger, round(estimate.match.score, 2)
        return grade(case, triggered, estimate.winner, estimate, score=score)

    runs = []
    for test in tests:
        run = finish_run(test, "heuristic", [result(test, case) for case in test.cases])
        note = accuracy_note(has_descriptions=bool(run.description_listed))
        runs.append(structs.replace(run, notes=[note, *run.notes]))
    return runs


def judge_triggers(
    judge: Judge, tests: Sequence[TriggerTest], on_done: Callable[[], None] = lambda: None
) -> list[TriggerRun]:
    """Returns a run for each test. Tests with the same roster share their calls to the judge."""
    requests = requests_by_roster(tests)
    found = route_all(judge, [(each.listed, requests[each]) for each in requests], on_done)
    routes = dict(zip(requests, found, strict=True))
    return [judged_run(test, routes[test.roster]) for test in tests]


def judged_run(test: TriggerTest, routes: Routes) -> TriggerRun:
    def result(case: TriggerCase) -> QueryResult:
        # The matcher only supplies the words of a hint.
        went_to, estimate = (
            routes[case.query],
            _matcher(test.roster).estimate(case.query, test.name),
        )
        if isinstance(went_to, WardenError):
            return grade(case, None, None, estimate, error=went_to.message)
        return grade(case, went_to == test.name, went_to, estimate, judged=True)

    return finish_run(test, "judged", list(map(result, test.cases)))


def measurements_of(
    test: TriggerTest, run: TriggerRun, description: str | None = None
) -> tuple[Path, dict[str, Measurement]]:
    """Returns the skill's folder and what the run measured, under a proposed or its description."""
    folder, found = test.roster.folders[test.name], {}
    # A skill that has vanished meanwhile has no estimate to overrule.
    with suppress(WardenError):
        key = description_key(description or read_description(folder)[1])
        for result, estimate in zip(run.results, estimate_triggers([test])[0].results, strict=True):
            if result.passed is not None:
                found[measurement_key(key, result)] = Measurement(result, estimate.winner)
    return folder, found


@lru_cache(maxsize=8)
def _matcher(roster: Roster) -> Matcher:
    return Matcher(roster.listed)


def requests_by_roster(tests: Sequence[TriggerTest]) -> dict[Roster, list[str]]:
    requests: dict[Roster, list[str]] = defaultdict(list)
    for test in tests:
        requests[test.roster] += [case.query for case in test.cases]
    return requests


def accuracy_note(*, has_descriptions: bool) -> Message:
    """Says how accurate the matcher is. The measured figure does not hold for bare names."""
    return message("triggers.trust" if has_descriptions else "triggers.trust_names")


def withheld_matches(roster: Roster, query: str) -> list[Message]:
    """Returns why the agent withholds each skill that would otherwise match the query."""
    reasons: dict[str, Message] = {}
    everything = list(roster.listed)
    for folder, reason in roster.withheld.items():
        with suppress(WardenError):
            name, description = read_description(folder)
            if name not in roster.folders and name not in reasons:
                reasons[name] = reason
                everything.append(ListedSkill(name, description))
    matches = Matcher(everything).rank(query) if reasons else []
    return [reasons[each.name] for each in matches if each.would_trigger and each.name in reasons]
