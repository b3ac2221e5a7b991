"""What task evals find. Rates run from 0 to 1, and what was not measured is None."""

from typing import Literal

from msgspec import Struct, field

from ..messages import Message

Result = Literal["PASS", "FAIL", "ERROR"]
Arm = Literal["with_skill", "without_skill"]
ARMS: tuple[Arm, Arm] = ("with_skill", "without_skill")
Effect = Literal["helps", "hurts", "unclear"]


class Grade(Struct, frozen=True):
    text: str
    # None when it is ungraded, and then the evidence says why.
    passed: bool | None
    evidence: Message
    by_judge: bool = False


class Output(Struct, frozen=True, kw_only=True):
    """What one run left behind."""

    reply: str
    # The files that it made or changed. One that is too large to keep has no content.
    files: dict[str, bytes | None]
    removed: list[str]
    # One for each assertion. Those in prose wait for the judge.
    grades: list[Grade]
    seconds: float
    tokens: int | None = None
    loaded_skill: bool | None = None
    denials: list[str] = []


class Trial(Struct, frozen=True, kw_only=True):
    """One run of one case in one arm. With an error, it has no grades."""

    error: Message | None = None
    grades: list[Grade] = []
    pass_rate: float | None = None
    seconds: float | None = None
    tokens: int | None = None
    loaded_skill: bool | None = None
    denials: list[str] = []
    cached: bool = False


class ArmResult(Struct, frozen=True):
    """The runs of one case in one arm, and their means."""

    pass_rate: float | None
    seconds: float | None
    tokens: float | None
    runs: list[Trial]

    @property
    def rates(self) -> list[float]:
        return [run.pass_rate for run in self.runs if run.pass_rate is not None]


class CaseResult(Struct, frozen=True):
    id: str
    name: str
    # Changes with the case, its input files and which of its assertions were graded.
    stamp: str
    with_skill: ArmResult
    without_skill: ArmResult


class ArmTotals(Struct, frozen=True):
    pass_rate: float | None
    seconds: float | None
    tokens: float | None
    runs: int
    errors: int
    cached: int


class Remark(Struct, frozen=True):
    """An assertion that deserves a look."""

    case: str
    assertion: str
    reason: Message | None = None


class EvalSummary(Struct, frozen=True, kw_only=True):
    """The part of a run of task evals that is stored."""

    result: Result = field(name="verdict")
    # Why the result is not PASS.
    problem: Message | None
    with_skill: ArmTotals
    without_skill: ArmTotals
    delta: float | None
    interval: tuple[float, float] | None
    effect: Effect
    # The cases that were measured in both arms.
    paired_cases: int
    model: str | None
    # Changes with the agent, its version and its model.
    runner_stamp: str
    judge: str | None
    failing: list[Remark]
    pass_without_skill: list[Remark]
    flaky: list[Remark]
    ungraded: list[Remark]
    # The cases with a run in which the agent had the skill and never loaded it.
    never_loaded: list[str]
    # One for each case in which a run or the judge failed.
    errors: list[Remark] = []
    # By a case's id: its name, or else the start of its prompt.
    titles: dict[str, str] = {}


class EvalResult(EvalSummary, frozen=True, kw_only=True):
    cases: list[CaseResult]

    def summary(self) -> EvalSummary:
        return EvalSummary(**{name: getattr(self, name) for name in EvalSummary.__struct_fields__})
