"""Runs a suite: the skill's tests, then its fixtures or its task evals."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..agents.allowance import Allowance, MeteredAgents
from ..agents.runner import find_agent
from ..agents.task import AgentRun
from ..base.errors import WardenError
from ..base.files import signature, write_atomically
from ..base.masking import mask_bytes
from ..base.parallel import run_parallel
from ..base.text import file_name
from ..evals.cases import read_cases
from ..evals.harness import Harness
from ..evals.inputs import find_inputs, stamp_of
from ..evals.results import ARMS, EvalResult
from ..evals.runner import Baselines, EvalRunner, Workload
from ..judge.judge import Judge, JudgeSource
from ..messages import Message, message
from ..platform.sandbox import Access, best_isolation
from ..skills.content import FileDigests, content_hash, file_digests
from .definition import Suite
from .fixture_runner import FixtureRunner
from .ground_truth import load_ground_truth
from .judged import CALLS_PER_REPORT
from .places import OWN_REPORT
from .plan import SuitePlan
from .results import AgentUsage, RunScore, SuiteRun, worst
from .scorer import score_fixture, score_report
from .unit_tests import run_unit_tests


@dataclass(frozen=True)
class RunEnvironment:
    """What the daemon or the command gives a suite to run with."""

    # Where each run's report is kept, in a folder for its fixture.
    output_dir: Path
    # skillwarden's own folders, where earlier reports give the answers away.
    private: Sequence[Path]
    feedback_logs: Sequence[Path]
    cancel: threading.Event
    judges: JudgeSource
    baselines_dir: Path
    allowance: Allowance | None = None
    on_step: Callable[[], None] = lambda: None
    # Run in place of the skill's own SKILL.md.
    page: bytes | None = None


def steps_of(plan: SuitePlan) -> int:
    """Returns how often `on_step` is called."""
    runs = (len(plan.fixtures) + len(plan.cases) * len(ARMS)) * plan.runs
    steps = runs * (2 if plan.suite.judge else 1)
    return steps + 1 if plan.suite.unit_test_command() else steps


def workload(plan: SuitePlan, environment: RunEnvironment) -> Workload:
    if not plan.cases:
        runs = len(plan.fixtures) * plan.runs
        return Workload(runs, 0, CALLS_PER_REPORT * runs if plan.suite.judge else 0)
    # A judge that turned out to be missing would have wasted every run.
    for agent in (plan.suite.agent, plan.suite.judge):
        if agent and agent != "command" and not find_agent(agent):
            raise WardenError(message("agents.missing", agent=agent))
    return _SuiteRunner(plan, environment).eval_runner().workload()


def digest_inputs(suite: Suite, private: Sequence[Path]) -> tuple[FileDigests, str]:
    """Returns the skill's files, and one hash of the fixtures and ground truths, or the cases."""
    materials = suite.materials

    def is_output(path: Path) -> bool:
        return path in private or path.name == ".docstore"

    if suite.evals:
        cases = find_inputs(read_cases(suite.evals, suite.skill), suite.evals, suite.skill)
        return file_digests(suite.skill, is_output), stamp_of([ready.stamp for ready in cases])
    skill = file_digests(suite.skill, lambda path: is_output(path) or path in materials)
    return skill, "".join(content_hash(file_digests(folder, is_output)) for folder in materials)


def run_suite(plan: SuitePlan, environment: RunEnvironment) -> SuiteRun:
    suite, started, clock = plan.suite, time.time(), time.monotonic()
    skill_before, materials = digest_inputs(suite, environment.private)
    skill_after, unit_tests = skill_before, None
    if command := suite.unit_test_command():
        unit_tests = run_unit_tests(command, suite.skill, suite.timeout, environment.cancel)
        skill_after, materials = digest_inputs(suite, environment.private)
        environment.on_step()
    runner = _SuiteRunner(plan, environment)
    evals = runner.run_evals() if plan.cases else None
    scores = {} if evals else runner.run_fixtures()
    fixtures = {
        fixture: score_fixture(load_ground_truth(suite.truth_of(fixture)), runs)
        for fixture, runs in scores.items()
    }
    parts = [*fixtures.values(), *filter(None, [unit_tests, evals])]
    return SuiteRun(
        suite=suite.name,
        skill=str(suite.skill),
        result=worst(part.result for part in parts),
        started=started,
        seconds=round(time.monotonic() - clock, 2),
        runner=suite.agent or "command",
        isolation=runner.isolation,
        unit_tests=unit_tests,
        fixtures=fixtures,
        all_fixtures=plan.all_fixtures,
        usage=_usage(runner.harness.agents.finished),
        warnings=runner.warnings,
        skill_before=skill_before,
        skill_after=skill_after,
        materials=materials,
        evals=evals,
        tests_left_out=suite.leaves_out_tests,
    )


def harness_for(suite: Suite, environment: RunEnvironment) -> Harness:
    answers = suite.evals or suite.truths_dir
    access = Access(
        readable=suite.readable,
        hidden=[answers, *environment.private, *_git_folders(answers)],
        network=suite.network,
        pass_env=suite.pass_env,
        isolation=suite.isolation or best_isolation(),
    )
    agents = MeteredAgents(environment.cancel, environment.allowance)
    return Harness(suite, access, agents, environment.page)


class _SuiteRunner:
    def __init__(self, plan: SuitePlan, environment: RunEnvironment) -> None:
        suite = plan.suite
        self._plan, self._suite, self._environment = plan, suite, environment
        self.isolation = suite.isolation or best_isolation()
        self.warnings: list[Message] = []
        self.harness = harness_for(suite, environment)

    def eval_runner(self) -> EvalRunner:
        plan, baselines = self._plan, Baselines(self._environment.baselines_dir, self._suite)
        return EvalRunner(self.harness, plan.cases, plan.runs, plan.fresh, self._judge(), baselines)

    def run_evals(self) -> EvalResult:
        with self._watching_logs():
            return self.eval_runner().run(self._environment.output_dir, self._environment.on_step)

    def run_fixtures(self) -> dict[str, list[RunScore]]:
        plan, environment = self._plan, self._environment
        jobs = [(fixture, run) for fixture in plan.fixtures for run in range(1, plan.runs + 1)]
        judge = self._judge()  # first, so that no run is spent on a judge that is not set up
        workers, cancel = self._suite.parallel, environment.cancel
        with self._watching_logs():
            left = run_parallel(self._run_fixture, jobs, workers, cancel, environment.on_step)
        reports = dict(zip(jobs, left, strict=True))
        categories = self._categories()

        def score(job: tuple[str, int]) -> RunScore:
            report = reports[job]
            if isinstance(report, WardenError):
                return RunScore(result="ERROR", error=report.message)
            truth = load_ground_truth(self._suite.truth_of(job[0]))
            # The unmasked report is scored, since a ground truth may name a planted secret.
            return score_report(self._path(*job), truth, categories, judge, report)

        on_scored = environment.on_step if self._suite.judge else lambda: None
        self._keep(reports)
        scores = iter(run_parallel(score, jobs, workers, cancel, on_scored))
        return {fixture: [next(scores) for _ in range(plan.runs)] for fixture in plan.fixtures}

    @contextmanager
    def _watching_logs(self) -> Iterator[None]:
        logs = {log: signature(log) for log in self._environment.feedback_logs}
        yield
        if self.isolation != "bubblewrap":
            changed = [log for log, before in logs.items() if signature(log) != before]
            self.warnings += [message("suite.log_touched", path=log) for log in changed]

    def _run_fixture(self, job: tuple[str, int]) -> bytes | WardenError:
        try:
            return FixtureRunner(self._suite, self.harness).run(*job)
        except WardenError as error:
            return error

    def _keep(self, reports: dict[tuple[str, int], bytes | WardenError]) -> None:
        for fixture in self._plan.fixtures:
            for earlier in self._path(fixture, 1).parent.glob("*-report-[0-9]*"):
                if earlier.name.startswith(("skill-", "sync-")):
                    earlier.unlink()
        for job, report in reports.items():
            if isinstance(report, bytes):
                write_atomically(self._path(*job), mask_bytes(report))

    def _path(self, fixture: str, run: int) -> Path:
        suffix = ".json" if self._suite.report.endswith(".json") else ".md"
        stem = "skill-report" if self._suite.report == OWN_REPORT else "sync-report"
        return self._environment.output_dir / file_name(fixture) / f"{stem}-{run}{suffix}"

    def _categories(self) -> set[str]:
        categories: set[str] = set()
        for fixture in self._plan.all_fixtures:
            # One that is not being run need not be sound.
            with suppress(WardenError):
                categories |= load_ground_truth(self._suite.truth_of(fixture)).categories
        return categories

    def _judge(self) -> Judge | None:
        suite = self._suite
        if not suite.judge:
            return None
        return self._environment.judges.open(
            suite.judge,
            self.harness.agents,
            model=suite.judge_model,
            timeout=suite.timeout,
            max_cost_usd=suite.max_cost_usd,
            access=self.harness.access,
        )


def _git_folders(inside: Path) -> list[Path]:
    real = Path(os.path.realpath(inside))
    return [folder / ".git" for folder in (real, *real.parents) if os.path.exists(folder / ".git")]


def _usage(runs: Sequence[AgentRun]) -> AgentUsage:
    def total(field: str) -> Any:
        known = [getattr(run, field) for run in runs if getattr(run, field) is not None]
        return round(sum(known), 6) if known else None

    return AgentUsage(len(runs), total("cost_usd"), total("input_tokens"), total("output_tokens"))
