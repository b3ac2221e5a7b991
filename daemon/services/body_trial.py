"""Runs drafted cases, and a skill's own evals and fixtures, under one version of its SKILL.md."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from ...handlers.agents.registry import AgentName
from ...handlers.base.errors import WardenError
from ...handlers.base.files import real_path
from ...handlers.base.parallel import run_parallel
from ...handlers.base.text import one_line
from ...handlers.evals.case_runner import CaseRunner
from ...handlers.evals.cases import USUAL_EVALS
from ...handlers.evals.code_grader import why_ungraded
from ...handlers.evals.inputs import ReadyCase
from ...handlers.evals.model_grader import judge_output
from ...handlers.improving.body_proof import Outcomes
from ...handlers.judge.judge import Judge
from ...handlers.judge.settings import JudgeName
from ...handlers.messages import Message, message
from ...handlers.suites.definition import Suite, UnconfiguredSuite
from ...handlers.suites.plan import SuitePlan
from ...handlers.suites.runner import RunEnvironment, harness_for, run_suite
from ..config.settings import Config
from .suites.runner import environment_for, plan_for
from .suites.selection import unconfigured_suites


class BodyTrial:
    """Plans the skill's own suites when created, so that a fault in one costs no call."""

    def __init__(
        self, config: Config, skill: Path, judge: JudgeName, agent: AgentName | None
    ) -> None:
        self._config, self._judge = config, judge
        own = [s for s in config.suites()[0].values() if real_path(s.skill) == real_path(skill)]
        # What runs the drafted cases: the named agent, the skill's evals suite, or the judge.
        self._agent = agent or (None if judge == "command" else judge)
        blank = UnconfiguredSuite(skill.name, skill, evals=skill / USUAL_EVALS)
        chosen = next((each for each in own if each.evals and not agent), blank)
        self._usual = self._prepared(chosen)
        self._plans: list[SuitePlan] = []
        self.untried: list[Message] = []
        for suite in map(self._prepared, [*own, *unconfigured_suites(config, skill, own)]):
            if self._is_text_only(suite) and not suite.evals:
                self.untried.append(message("body.untried", name=one_line(suite.name)))
            else:
                self._plans.append(self._planned(suite))

    @property
    def runner(self) -> str | None:
        """Returns the name of what runs the drafted cases, or None if the judge stands in."""
        return None if self._is_text_only(self._usual) else self._usual.agent or "command"

    @property
    def lacks_isolation(self) -> bool:
        suites = [self._usual, *(plan.suite for plan in self._plans)]
        return any(each.lacks_isolation and not self._is_text_only(each) for each in suites)

    def runs(self, drafted: Sequence[ReadyCase]) -> int:
        """Returns the number of runs for one version."""
        return len(self._jobs(drafted)) + sum(len(plan.fixtures) for plan in self._plans)

    def run(
        self,
        page: bytes,
        drafted: Sequence[ReadyCase],
        judge: Judge,
        cancel: threading.Event,
        on_step: Callable[[], None],
    ) -> Outcomes:
        """Raises WardenError if any run or grading fails, as half a test proves nothing."""
        environment = replace(environment_for(self._config, self._usual, cancel), page=page)
        jobs = self._jobs(drafted)

        def attempt(name: str) -> list[bool | None]:
            suite, ready = jobs[name]
            stand_in = judge if self._is_text_only(suite) else None
            runner = CaseRunner(harness_for(suite, environment), stand_in)
            grades = judge_output(judge, ready, runner.attempt(ready, "with_skill", 1))
            return [
                g.passed for g, a in zip(grades, ready.case.assertions, strict=True) if a.weight
            ]

        workers = self._usual.parallel if self.runner else self._config.judge.workers
        # An event of its own, since a failed job sets it and that is no interrupt.
        found = run_parallel(attempt, list(jobs), workers, threading.Event(), on_step)
        outcomes = dict(zip(jobs, found, strict=True))
        for plan in (each for each in self._plans if each.fixtures):
            outcomes |= _run_fixtures(plan, environment, on_step)
        return outcomes

    def _jobs(self, drafted: Sequence[ReadyCase]) -> dict[str, tuple[Suite, ReadyCase]]:
        jobs = {ready.case.id: (self._usual, ready) for ready in drafted}
        # A drafted case that was saved before is run once.
        known = [(ready.case.prompt, ready.case.assertions) for ready in drafted]
        for plan in self._plans:
            for ready in plan.cases:
                if (ready.case.prompt, ready.case.assertions) not in known:
                    jobs[f"{plan.suite.name}: {ready.case.id}"] = (plan.suite, ready)
        return jobs

    def _prepared(self, suite: Suite) -> Suite:
        if isinstance(suite, UnconfiguredSuite):
            suite = structs.replace(suite, runner=self._agent)
        # The instructions are on trial, and not whether the model chooses the skill.
        changes = {"judge": self._judge, "invoke": True} if suite.evals else {}
        return structs.replace(suite, unit_tests=[], **changes)

    def _planned(self, suite: Suite) -> SuitePlan:
        plan = plan_for(self._config, suite, everything=True, runs=1)
        for ready in plan.cases:
            checks = [each for each in ready.case.assertions if each.weight]
            needs_tools = any(each.path or each.kind == "command" for each in checks)
            is_ungraded = any(why_ungraded(each, suite) for each in checks)
            if is_ungraded or (needs_tools and self._is_text_only(suite)):
                name = one_line(f"{suite.name}: {ready.case.id}")
                self.untried.append(message("body.untried", name=name))
        return plan

    def _is_text_only(self, suite: Suite) -> bool:
        return isinstance(suite, UnconfiguredSuite) and not self._agent


def _run_fixtures(
    plan: SuitePlan, environment: RunEnvironment, on_step: Callable[[], None]
) -> dict[str, list[bool | None]]:
    outcomes: dict[str, list[bool | None]] = {}
    # The reports of a version that may never exist must not replace the suite's own.
    with tempfile.TemporaryDirectory() as reports:
        run = run_suite(plan, replace(environment, output_dir=Path(reports)))
    for name, score in run.fixtures.items():
        on_step()
        for each in score.runs:
            if each.error:
                raise WardenError(each.error)
        outcomes[f"{plan.suite.name}: {name}"] = [score.result == "PASS"]
    return outcomes
