"""Results of trigger tests and of the offline matcher. The structs are also the commands' JSON."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field

from ..agents.registry import AgentName
from ..messages import Message

Mode = Literal["heuristic", "judged"] | AgentName

# `simulate --conflicts` lists pairs of descriptions from this similarity up.
OVERLAP_THRESHOLD = 0.4


class QueryResult(Struct, frozen=True, kw_only=True):
    query: str
    should_trigger: bool | None
    # None if the query could not be measured.
    triggered: bool | None
    passed: bool | None = field(name="pass")
    # The skill that was picked instead.
    winner: str | None = None
    hint: Message | None = None
    error: Message | None = None
    # The matcher's score, or the share of the runs without an error that triggered.
    score: float | None = None
    runs: int = 0
    failed_runs: int = 0
    # Whether the judge answered. The daemon asks the judge about queries that regress offline.
    judged: bool = False


class TriggerTotals(Struct, frozen=True):
    total: int
    passed: int
    failed: int
    errors: int
    accuracy: float | None
    precision: float | None
    recall: float | None


class TriggerRun(Struct, frozen=True):
    skill_name: str
    mode: Mode
    results: list[QueryResult]
    summary: TriggerTotals
    cost_usd: float | None = None
    # The agent in whose listing the skill competed, or None among plain sibling folders.
    listing: str | None = None
    # Whether that listing showed the skill's description, or only its name.
    description_listed: bool | None = None
    notes: list[Message] = []
    # Why the skill could not be tested at all.
    error: Message | None = None

    @property
    def misses(self) -> list[QueryResult]:
        return [result for result in self.results if result.passed is False]


class SkillMatch(Struct, frozen=True):
    name: str
    score: float  # from 0 to 1
    would_trigger: bool
    # The query's words that count for the skill, as the query spells them, weightiest first.
    shared: list[str]


class Estimate(Struct, frozen=True):
    """Says how one skill fares for one query, in the offline matcher's view."""

    match: SkillMatch
    # The best other skill, if it outscores this one and would itself trigger.
    winner: str | None
    # The query's most telling words that the description lacks, weightiest first.
    missing: list[str]
    # The query's words that the description's "do not use for ..." clauses count against it.
    excluded: list[str]


class Overlap(Struct, frozen=True):
    first: str
    second: str
    similarity: float  # from 0 to 1
    shared: list[str]
    # A request that could go to either, if a judge was asked.
    request: str | None = None


def total_up(results: Sequence[QueryResult]) -> TriggerTotals:
    graded = [result for result in results if result.passed is not None]
    passed = sum(bool(result.passed) for result in graded)
    return TriggerTotals(
        total=len(results),
        passed=passed,
        failed=len(graded) - passed,
        errors=sum(result.triggered is None for result in results),
        accuracy=_share_passed(graded),
        precision=_share_passed([result for result in graded if result.triggered]),
        recall=_share_passed([result for result in graded if result.should_trigger]),
    )


def _share_passed(results: Sequence[QueryResult]) -> float | None:
    return round(sum(bool(each.passed) for each in results) / len(results), 4) if results else None
