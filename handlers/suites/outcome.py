"""What one run of a suite gives."""

from typing import Literal

from msgspec import Struct

from ..evals.results import EvalResult
from ..messages import Message
from ..skills.content import FileDigests
from .results import FixtureScore, Verdict

Outcome = Literal["PASS", "FAIL", "SKIP"]


class UnitTest(Struct):
    name: str
    outcome: Outcome
    output: str = ""


class UnitTestRun(Struct, frozen=True):
    verdict: Verdict
    tests: list[UnitTest]
    # Why it did not pass, where no failing test says so, and the end of what it printed.
    problem: Message | None = None
    output: str = ""

    @property
    def passed(self) -> int:
        return sum(test.outcome == "PASS" for test in self.tests)

    @property
    def failures(self) -> list[UnitTest]:
        return [test for test in self.tests if test.outcome == "FAIL"]

    @property
    def total(self) -> int:
        return self.passed + len(self.failures)


class Usage(Struct, frozen=True):
    """What a suite's agent runs used. A figure is None where the CLI does not give it."""

    agent_runs: int = 0
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class SuiteRun(Struct, frozen=True, kw_only=True):
    suite: str
    skill: str
    verdict: Verdict
    started: float
    seconds: float
    runner: str
    isolation: str
    unit_tests: UnitTestRun | None
    fixtures: dict[str, FixtureScore]
    all_fixtures: list[str]
    usage: Usage
    warnings: list[Message]
    # The skill's files before and after its own tests ran, which may write there.
    skill_before: FileDigests
    skill_after: FileDigests
    # The fixtures and the ground truths, or the cases, as one hash.
    materials: str
    evals: EvalResult | None = None
    tests_left_out: bool = False
