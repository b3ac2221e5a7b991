"""What a run of a suite finds. Ratios run from 0 to 1, and 0/0 is None."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, field

from ..evals.results import EvalResult, Result
from ..messages import Message
from ..skills.content import FileDigests

FixtureKind = Literal["standard", "clean", "tricky"]
UnitTestResult = Literal["PASS", "FAIL", "SKIP"]


def worst(results: Iterable[Result]) -> Result:
    """Returns the overall result. A measured failure outranks what could not be measured."""
    seen = set(results)
    return "FAIL" if "FAIL" in seen else "ERROR" if "ERROR" in seen else "PASS"


class ReportedIssue(Struct, frozen=True):
    """One thing that a report says is wrong."""

    category: str | None
    text: str
    # Its suggested fix and code samples, which also name things that it is not about.
    support: str = ""


class ParsedReport(Struct, frozen=True):
    """The findings of a report, as far as rules can tell."""

    findings: list[ReportedIssue]
    # Passages that may or may not report something.
    unclear: list[str] = []
    # Such passages in a summary or in advice, which may only repeat the findings.
    remarks: list[str] = []


class Issue(Struct, frozen=True):
    """An expected issue or non-issue of a ground truth."""

    description: str
    category: str | None = None
    file: str | None = None
    keywords: tuple[str, ...] = ()


class TruePositive(Struct, frozen=True):
    issue: Issue
    finding: ReportedIssue
    evidence: str
    by_judge: bool = False


class Miss(Struct, frozen=True):
    issue: Issue
    # Why the nearest finding did not do, or that none came near.
    evidence: str


class ExtraFinding(Struct, frozen=True):
    """A finding that is no hit. `decoy` is the expected non-issue that the finding reports."""

    finding: ReportedIssue
    evidence: str
    decoy: Issue | None = None
    by_judge: bool = False


class CategoryScore(Struct, frozen=True):
    category: str | None
    tp: int
    fn: int
    fp: int
    recall: float | None
    precision: float | None


class RunScore(Struct, frozen=True, kw_only=True):
    """The score of one report. With the result ERROR, only `error` means anything."""

    result: Result = field(name="verdict")
    error: Message | None = None
    findings: int = 0
    hits: list[TruePositive] = []
    misses: list[Miss] = []
    false_positives: list[ExtraFinding] = []
    # Repeats, and a tricky fixture's other findings.
    uncounted: list[ExtraFinding] = []
    recall: float | None = None
    precision: float | None = None
    categories: list[CategoryScore] = []


class Statistics(Struct, frozen=True):
    """The spread of recall over a standard fixture's runs that were not ERROR."""

    runs: int
    mean_recall: float
    stdev: float | None
    min_recall: float
    max_recall: float
    stability: float | None


class FixtureScore(Struct, frozen=True, kw_only=True):
    result: Result = field(name="verdict")
    kind: FixtureKind
    min_recall: float
    max_false_positives: int | None
    non_issues: list[Issue]
    runs: list[RunScore]
    statistics: Statistics | None

    @property
    def measured(self) -> list[RunScore]:
        return [run for run in self.runs if run.result != "ERROR"]


class UnitTest(Struct):
    name: str
    result: UnitTestResult = field(name="outcome")
    output: str = ""


class UnitTestRun(Struct, frozen=True):
    result: Result = field(name="verdict")
    tests: list[UnitTest]
    # Why it did not pass, where no failing test says so, and the end of what it printed.
    problem: Message | None = None
    output: str = ""

    @property
    def passed(self) -> int:
        return sum(test.result == "PASS" for test in self.tests)

    @property
    def failures(self) -> list[UnitTest]:
        return [test for test in self.tests if test.result == "FAIL"]

    @property
    def total(self) -> int:
        return self.passed + len(self.failures)


class AgentUsage(Struct, frozen=True):
    """The cost of a suite's agent runs. A figure is None where the CLI does not give one."""

    agent_runs: int = 0
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class SuiteRun(Struct, frozen=True, kw_only=True):
    suite: str
    skill: str
    result: Result = field(name="verdict")
    started: float
    seconds: float
    runner: str
    isolation: str
    unit_tests: UnitTestRun | None
    fixtures: dict[str, FixtureScore]
    all_fixtures: list[str]
    usage: AgentUsage
    warnings: list[Message]
    # The skill's files before and after its own tests ran, which may write there.
    skill_before: FileDigests
    skill_after: FileDigests
    # The fixtures and the ground truths, or the cases, as one hash.
    materials: str
    evals: EvalResult | None = None
    tests_left_out: bool = False
