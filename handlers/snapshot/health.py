"""A skill's health: the one value that every command, report and page gives for it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, get_args

from msgspec import Struct

from ..agents.listing import Visibility
from ..base.text import one_line
from ..checks.finding import Finding
from ..messages import Message, message

Value = Literal["missing", "broken", "attention", "unknown", "healthy"]
WORST_FIRST: tuple[Value, ...] = get_args(Value)


class Evidence(Struct, frozen=True, kw_only=True):
    # One that is not found may yet lie in a project that is not watched.
    folder: Literal["found", "not_found", "gone"] = "found"
    # How each agent sees it, and the agents that the person has.
    agents: Mapping[str, Visibility] = {}
    present: Collection[str] = ()
    # None if its files have not been checked.
    findings: Sequence[Finding] | None = None
    open_problems: int = 0
    failing_suites: Sequence[str] = ()
    trigger_regressions: int = 0
    script_failures: int = 0
    # What is told of an edit that emptied it or made its results worse.
    harmful_edit: Message | None = None
    # None while they are not counted.
    uses: int | None = None
    ok_verdicts: int = 0
    passing_suites: Sequence[str] = ()


class Health(Struct, frozen=True):
    value: Value
    reason: Message
    # Whether its folder is known to be gone, so that nothing more is asked for it.
    is_gone: bool = False

    @property
    def label(self) -> Message:
        return message(f"health.{self.value}")


def assess(evidence: Evidence) -> Health:
    """The first value that applies, worst first."""
    if evidence.folder != "found":
        return Health("missing", message(f"health.{evidence.folder}"), evidence.folder == "gone")
    if reason := _failure_to_load(evidence) or _finding(evidence, "high"):
        return Health("broken", reason)
    if reason := _against(evidence):
        return Health("attention", reason)
    if evidence.findings is None:
        return Health("unknown", message("health.unchecked"))
    if reason := _in_favour(evidence):
        return Health("healthy", reason)
    return Health("unknown", message("health.no_evidence"))


def count_health(values: Iterable[Value]) -> dict[Value, int]:
    counts = Counter(values)
    return {value: counts[value] for value in WORST_FIRST}


def _failure_to_load(evidence: Evidence) -> Message | None:
    theirs = [each for name, each in evidence.agents.items() if name in evidence.present]
    # A category folder is too deep for one agent, and right for another.
    is_found = any(each.cause not in ("unread", "misplaced") for each in theirs)
    fatal = "refused" if is_found else "misplaced"
    return next((each.reason for each in theirs if each.cause == fatal), None)


def _finding(evidence: Evidence, severity: str) -> Message | None:
    for each in evidence.findings or ():
        if each.severity == severity:
            place, text = one_line(f"{each.file}:{each.line}"), one_line(each.message, 200)
            return message("health.finding", code=each.code, place=place, text=text)
    return None


def _against(evidence: Evidence) -> Message | None:
    if evidence.open_problems:
        return message("feedback.reason_problems", count=evidence.open_problems)
    if error := _finding(evidence, "error"):
        return error
    if evidence.failing_suites:
        return message("health.suite_fails", name=one_line(evidence.failing_suites[0]))
    if evidence.trigger_regressions:
        return message("health.regressed", count=evidence.trigger_regressions)
    if evidence.script_failures:
        return message("health.script_fails", count=evidence.script_failures)
    return evidence.harmful_edit


def _in_favour(evidence: Evidence) -> Message | None:
    if evidence.ok_verdicts:
        return message("health.oks", count=evidence.ok_verdicts)
    if evidence.passing_suites:
        return message("health.suite_passes", name=one_line(evidence.passing_suites[0]))
    if evidence.uses:
        return message("health.used", count=evidence.uses)
    return None
