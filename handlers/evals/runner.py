"""Runs every case in both arms, reusing kept runs without the skill, and then grades the runs."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from ..agents.registry import AGENTS
from ..base.errors import WardenError
from ..base.files import MB, read_bytes, write_atomically
from ..base.parallel import run_parallel
from ..judge.judge import Judge
from ..judge.models import program_stamp
from ..messages import Message
from .case_runner import CaseRunner
from .code_grader import missing_programs
from .harness import Harness
from .inputs import ReadyCase, file_hash, stamp_of
from .model_grader import judge_output, question_about
from .results import ARMS, Arm, EvalResult, Output, Trial
from .settings import RunSettings
from .summary import score_case, summarize
from .workspace import write_workspace


def runner_stamp(settings: RunSettings) -> str:
    """Returns a hash of the agent, its version and its model, or of the command and its scripts."""
    program = program_stamp(settings.agent or settings.command[0])
    facts: list[object] = [settings.agent, settings.model, program]
    if settings.agent:
        # Settings that cannot be read stop the run itself, with a better message.
        with suppress(WardenError):
            facts += [settings.agent_args, AGENTS[settings.agent].driver.model_settings()]
    else:
        facts += [settings.command, [file_hash(path) for path in settings.scripts]]
    return stamp_of(facts)


class Baselines:
    def __init__(self, folder: Path, settings: RunSettings) -> None:
        self._folder = folder
        self.runner_stamp = runner_stamp(settings)
        self._conditions = [
            *(self.runner_stamp, settings.skill.name, settings.allow, settings.allow_commands),
            *(settings.network, settings.isolation, settings.readable, settings.ok_exit_codes),
            [settings.pass_env, [os.environ.get(name) for name in settings.pass_env]],
        ]

    def _path(self, ready: ReadyCase, number: int) -> Path:
        missing = list(map(missing_programs, ready.case.assertions))
        key = stamp_of([self._conditions, ready.stamp, missing, number])
        return self._folder / f"{key}.json"

    def get(self, ready: ReadyCase, number: int) -> Output | None:
        path = self._path(ready, number)
        # One that is missing or damaged is run again.
        with suppress(WardenError, OSError, msgspec.DecodeError):
            output = msgspec.json.decode(
                read_bytes(path, 64 * MB),
                type=Output,
                dec_hook=lambda _, stored: Message.from_stored(stored),
            )
            os.utime(path)  # retention removes only those that nothing has asked for
            return output
        return None

    def put(self, ready: ReadyCase, number: int, output: Output) -> None:
        # Failing to keep it costs one more run later, and must not lose this one.
        with suppress(OSError, UnicodeError):
            stored = msgspec.json.encode(output, enc_hook=Message.to_stored)
            write_atomically(self._path(ready, number), stored)


class _Job(NamedTuple):
    ready: ReadyCase
    arm: Arm
    number: int


class Workload(NamedTuple):
    runs: int
    reused: int
    # At most: the judge is not asked about an output that it has seen.
    judge_calls: int


@dataclass(frozen=True)
class EvalRunner:
    harness: Harness
    cases: Sequence[ReadyCase]
    runs: int
    # Whether to repeat the runs without the skill that were kept from before.
    fresh: bool
    judge: Judge | None
    baselines: Baselines

    def workload(self) -> Workload:
        jobs, reused, judge_calls = self._jobs(), 0, 0
        for job in jobs:
            kept = self._kept(job)
            reused += kept is not None
            if self.judge and job.ready.case.has_prose:
                judge_calls += not (kept and self.judge.remembered(question_about(job.ready, kept)))
        return Workload(len(jobs) - reused, reused, judge_calls)

    def run(self, output_dir: Path, on_step: Callable[[], None]) -> EvalResult:
        settings, cancel, jobs = self.harness.settings, self.harness.agents.cancel, self._jobs()
        attempts = run_parallel(self._attempt, jobs, settings.parallel, cancel, on_step)
        on_graded = on_step if self.judge else lambda: None
        attempted = list(zip(jobs, attempts, strict=True))
        trials = run_parallel(self._grade, attempted, settings.parallel, cancel, on_graded)
        by_case: dict[str, dict[Arm, list[Trial]]] = defaultdict(lambda: defaultdict(list))
        for job, trial in zip(jobs, trials, strict=True):
            by_case[job.ready.case.id][job.arm].append(trial)
        scored = [(r.case, score_case(r, by_case[r.case.id])) for r in self.cases]
        result = summarize(settings, scored, self.baselines.runner_stamp)
        outputs: dict[tuple[str, Arm, int], Output] = {
            (job.ready.case.id, job.arm, job.number): output
            for job, (output, _) in attempted
            if isinstance(output, Output)
        }
        write_workspace(output_dir, settings, [ready.case for ready in self.cases], result, outputs)
        return result

    def _jobs(self) -> Sequence[_Job]:
        # The arms alternate, so that a slow hour or a cap that runs out falls on both alike.
        numbers = range(1, self.runs + 1)
        return [_Job(ready, arm, n) for n in numbers for ready in self.cases for arm in ARMS]

    def _kept(self, job: _Job) -> Output | None:
        is_wanted = job.arm == "without_skill" and not self.fresh
        return self.baselines.get(job.ready, job.number) if is_wanted else None

    def _attempt(self, job: _Job) -> tuple[Output | WardenError, bool]:
        """Returns the run's output or error, and whether the output is a kept baseline."""
        if kept := self._kept(job):
            return kept, True
        try:
            output = CaseRunner(self.harness).attempt(*job)
        except WardenError as error:
            return error, False
        if job.arm == "without_skill":
            self.baselines.put(job.ready, job.number, output)
        return output, False

    def _grade(self, attempted: tuple[_Job, tuple[Output | WardenError, bool]]) -> Trial:
        job, (output, cached) = attempted
        if isinstance(output, WardenError):
            return Trial(error=output.message)
        grades, problem = output.grades, None
        try:
            if self.judge:
                grades = judge_output(self.judge, job.ready, output)
        except WardenError as error:
            grades, problem = [], error.message
        return Trial(
            error=problem,
            grades=grades,
            seconds=output.seconds,
            tokens=output.tokens,
            loaded_skill=output.loaded_skill,
            denials=output.denials,
            cached=cached,
        )
