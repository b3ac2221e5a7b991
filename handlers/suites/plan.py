"""Checks a suite and chooses its fixtures or reads its cases, before anything runs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from ..base.errors import WardenError, did_you_mean
from ..base.text import one_line
from ..evals.cases import case_problem, read_cases
from ..evals.code_grader import why_not_understood, why_ungraded
from ..evals.inputs import ReadyCase, find_inputs
from ..judge.settings import JudgeName
from ..messages import Message, joined, message
from ..skills.folders import SKILL_FILE, subfolders
from .definition import Suite
from .ground_truth import load_ground_truth
from .tally import ensure_scorable

USUAL_FIXTURE = "mismatch-project"


@dataclass(frozen=True)
class SuitePlan:
    suite: Suite
    fixtures: list[str]
    all_fixtures: list[str]
    runs: int
    # Task evals have cases in place of fixtures.
    cases: Sequence[ReadyCase] = ()
    # Whether to repeat the runs without the skill that were kept from before.
    fresh: bool = False


def fixture_names(suite: Suite) -> list[str]:
    folders = [] if suite.evals else subfolders(suite.fixtures_dir)
    return [folder.name for folder in folders if folder != suite.truths_dir]


def plan_suite(
    suite: Suite,
    source: Path,
    *,
    fixture: str | None = None,
    everything: bool = False,
    runs: int | None = None,
    fresh: bool = False,
    usual_judge: JudgeName | None = None,
) -> SuitePlan:
    """Chooses what to run, or raises with every problem. `source` is the config file."""
    where = {"path": source, "key": f"suite[{suite.name}]."}
    if suite.evals:
        if fixture:
            raise WardenError(message("evals.no_fixtures", name=suite.name))
        if not os.path.isfile(suite.skill / SKILL_FILE):
            raise WardenError(message("evals.not_a_skill", skill=suite.skill, **where))
        cases = find_inputs(read_cases(suite.evals, suite.skill), suite.evals, suite.skill)
        _ensure_understood(suite.evals, cases)
        has_prose = any(ready.case.has_prose for ready in cases)
        judge = (suite.judge or usual_judge or suite.agent) if has_prose else None
        suite = structs.replace(suite, judge=judge)
        _ensure_gradable(suite, cases)
        return SuitePlan(suite, [], [], runs or suite.runs, cases, fresh)
    folders = {"skill": suite.skill, "fixtures": suite.fixtures_dir}
    for field, folder in (folders | {"ground_truths": suite.truths_dir}).items():
        if not folder.is_dir():
            raise WardenError(message("suite.no_folder", field=field, folder=folder, **where))
    names = fixture_names(suite)
    if not names:
        raise WardenError(message("suite.no_fixtures", folder=suite.fixtures_dir, **where))
    usual = USUAL_FIXTURE if USUAL_FIXTURE in names else None
    chosen = None if everything else fixture or suite.default_fixture or usual
    if chosen and chosen not in names:
        field = "--fixture" if fixture else f"{source}: {where['key']}default_fixture"
        nearest = did_you_mean(chosen, names)
        folder = suite.fixtures_dir / chosen
        raise WardenError(message("suite.no_fixture", field=field, folder=folder, nearest=nearest))
    fixtures = [chosen] if chosen else names
    problems = list(filter(None, (_problem_with(suite, name) for name in fixtures)))
    if not chosen:
        for truth in sorted(suite.truths_dir.glob("[!.]*.json")):
            if truth.stem not in names:
                folder = suite.fixtures_dir / truth.stem
                problems.append(message("suite.truth_without_fixture", truth=truth, folder=folder))
    if problems:
        raise WardenError(joined(problems))
    return SuitePlan(suite, fixtures, names, runs or suite.runs)


def _ensure_understood(path: Path, cases: Sequence[ReadyCase]) -> None:
    problems = []
    for case in (ready.case for ready in cases):
        for each in case.assertions:
            if each.weight and (reason := why_not_understood(each)):
                problem = message(
                    "evals.not_understood", text=one_line(each.text, 200), reason=reason
                )
                problems.append(case_problem(path, case.id, problem))
    if problems:
        raise WardenError(joined(problems))


def _ensure_gradable(suite: Suite, cases: Sequence[ReadyCase]) -> None:
    assertions = [each for ready in cases for each in ready.case.assertions if each.weight]
    reasons = [why_ungraded(each, suite) for each in assertions] or [message("evals.no_assertions")]
    if all(reasons):
        raise WardenError(message("evals.cannot_grade", path=suite.evals, reason=reasons[0]))


def _problem_with(suite: Suite, fixture: str) -> Message | None:
    """Returns why the fixture cannot be scored. The ground truth is dropped, so no run reads it."""
    path = suite.truth_of(fixture)
    if not path.exists():
        return message("suite.fixture_without_truth", fixture=fixture, truth=path)
    try:
        truth = load_ground_truth(path)
        if not suite.judge:
            ensure_scorable(truth)
    except WardenError as error:
        return error.message
    return None
