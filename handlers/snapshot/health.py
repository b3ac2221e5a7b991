"""A skill's health, which is the one value that every command, report and page gives for it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, get_args

from msgspec import Struct

from ..base.text import one_line
from ..checks.finding import Finding
from ..messages import Message, joined, message
from ..notify.notice import Concern
from ..versions.concerns import describe_loss
from .concerns import SkillTopic
from .evidence import Evidence

HealthValue = Literal["missing", "broken", "attention", "unknown", "healthy"]
WORST_FIRST: tuple[HealthValue, ...] = get_args(HealthValue)
EMPTIED = "health.emptied"
TOLERATED = "health.tolerated"


class Health(Struct, frozen=True):
    value: HealthValue
    reason: Message
    # The topic of the concern that says more about the reason, if there is one.
    topic: SkillTopic | Literal["suite"] | None = None

    @property
    def label(self) -> Message:
        return message(f"health.{self.value}")

    @property
    def is_unwell(self) -> bool:
        return self.value in ("broken", "attention")


def assess(evidence: Evidence, concerns: Mapping[SkillTopic, Concern]) -> Health:
    """Returns the worst value that applies."""
    if evidence.presence in ("gone", "not_found"):
        return Health("missing", message(f"health.{evidence.presence}"))
    harmful = (each for each in evidence.findings if each.severity == "high")
    if reason := _first_finding(harmful):
        return Health("broken", reason, "check")
    failure = _failure_to_load(evidence)
    # An emptied skill has other faults too, and only its earlier version mends them.
    if evidence.emptied_from:
        return Health("broken" if failure else "attention", message(EMPTIED), "harmful edit")
    if failure:
        return Health("broken", failure, "check")
    if against := _against(evidence, concerns):
        return against
    if evidence.check is None:
        return Health("unknown", message("health.unchecked"))
    doubts = list(_unsettled_suites(evidence))
    if reason := _in_favour(evidence):
        return Health("healthy", joined([reason, *doubts], " ") if doubts else reason)
    why = message("health.troubled" if evidence.usage.uses else "health.no_evidence")
    if not evidence.usage.uses and (count := sum(f.severity != "info" for f in evidence.findings)):
        why = message("health.warned", count=count)
    return Health("unknown", doubts[0] if doubts else why)


def count_health(values: Iterable[HealthValue]) -> dict[HealthValue, int]:
    counts = Counter(values)
    return {value: counts[value] for value in WORST_FIRST}


def _failure_to_load(evidence: Evidence) -> Message | None:
    theirs = [seen for agent, seen in evidence.skill.agents.items() if agent in evidence.agents]
    # A category folder is too deep for one agent, and right for another.
    is_found = any(each.cause not in ("unread", "misplaced") for each in theirs)
    fatal = "refused" if is_found else "misplaced"
    return next((each.reason for each in theirs if each.cause == fatal), None)


def _first_finding(findings: Iterable[Finding]) -> Message | None:
    for each in sorted(findings, key=lambda each: each.rank):
        place, text = one_line(f"{each.file}:{each.line}"), one_line(each.message, 200)
        return message("health.finding", code=each.code, place=place, text=text)
    return None


def _against(evidence: Evidence, concerns: Mapping[SkillTopic, Concern]) -> Health | None:
    evaluation = evidence.evaluation
    # This comes first, because the next edit may make the merge harder.
    if lost := evidence.lost_edits:
        return Health("attention", describe_loss(lost[-1]), "lost edit")
    # A registry can ask for a refinement, and a log hold a problem, that the history lacks.
    is_unsettled = evaluation.pending_refinement or evaluation.promotion_held
    if count := max(evaluation.problem_count, int(is_unsettled)):
        return Health("attention", message("feedback.reason_problems", count=count), "refine")
    if fault := _first_finding(each for each in evidence.findings if each.needs_attention):
        return Health("attention", fault, "check")
    for name, status in evidence.suites.items():
        if status.named("FAIL"):
            return Health("attention", message("health.suite_fails", name=one_line(name)), "suite")
    for mode, status in evidence.triggers.items():
        if count := len(status.regressions):
            topic = "estimate" if mode == "heuristic" else "probe"
            return Health("attention", message("health.regressed", count=count), topic)
    if count := len(evidence.failed_scripts):
        return Health("attention", message("health.script_fails", count=count), "failing script")
    if "harmful edit" in concerns:
        return Health("attention", message("health.worse"), "harmful edit")
    if breach := _first_finding(each for each in evidence.findings if each.is_serious):
        return Health("attention", message(TOLERATED, finding=breach), "check")
    return None


def _unsettled_suites(evidence: Evidence) -> Iterator[Message]:
    for name, status in evidence.suites.items():
        if status.result == "ERROR":
            yield message("health.suite_unmeasured", name=one_line(name))
        elif not status.is_complete:
            yield message("health.suite_partial", name=one_line(name))


def _in_favour(evidence: Evidence) -> Message | None:
    if count := evidence.evaluation.ok_count:
        return message("health.oks", count=count)
    for name, status in evidence.suites.items():
        if status.result == "PASS" and status.is_complete and name not in evidence.stale_suites:
            return message("health.suite_passes", name=one_line(name))
    if (uses := evidence.usage.uses) and not uses[-1].trouble:
        return message("health.used", count=len(uses))
    return None
