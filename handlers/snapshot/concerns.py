"""Works out the concerns about one skill from its evidence."""

from collections.abc import Iterator
from typing import Literal, get_args

from msgspec import structs

from ..base.text import command_line, one_line
from ..checks.concerns import beside_promotion, check_concern
from ..messages import joined, message
from ..notify.notice import Concern, Severity
from ..triggers.status import trigger_concern
from ..usage.alerts import corrections_concern, missed_concern, script_concern
from ..versions.concerns import drift_concern, emptied_concern, lost_concern, worse_concern
from .evidence import Evidence

# A skill has at most one concern on each topic.
SkillTopic = Literal[
    "check",
    "refine",
    "harmful edit",
    "lost edit",
    "estimate",
    "probe",
    "failing script",
    "corrections",
    "drift",
    "missed triggers",
    "promote",
]
SKILL_TOPICS: tuple[SkillTopic, ...] = get_args(SkillTopic)


def concerns_of(evidence: Evidence) -> dict[SkillTopic, Concern]:
    if evidence.presence == "gone":
        return {}
    return {topic: about(evidence, concern) for topic, concern in _concerns(evidence) if concern}


def about(evidence: Evidence, concern: Concern) -> Concern:
    """Ties a concern to the skill, so that they share a popup, a snooze and a report."""
    return structs.replace(
        concern,
        home=evidence.evaluation.home,
        skill=evidence.name,
        skill_id=evidence.id,
        report=concern.report or str(evidence.report),
    )


def _concerns(evidence: Evidence) -> Iterator[tuple[SkillTopic, Concern | None]]:
    name, folder = evidence.name, evidence.skill.folder
    yield "check", evidence.check and check_concern(evidence.check.checked, evidence.address)
    yield "refine", _refine(evidence)
    yield "harmful edit", _harmful_edit(evidence)
    if lost := evidence.lost_edits:
        yield "lost edit", lost_concern(name, lost, evidence.address)
    for mode, status in evidence.triggers.items():
        topic = "estimate" if mode == "heuristic" else "probe"
        yield topic, trigger_concern(name, str(folder), mode, status, evidence.judge)
    if failed := evidence.failed_scripts:
        worked = any(use.script_worked for use in evidence.usage.uses)
        yield "failing script", script_concern(name, folder, failed, ever_worked=worked)
    if corrected := evidence.corrections:
        yield "corrections", corrections_concern(name, evidence.address, corrected)
    yield "drift", drift_concern(name, evidence.comparison, evidence.address)
    if missed := evidence.missed_triggers:
        yield "missed triggers", missed_concern(name, folder, missed)
    yield "promote", _promote(evidence)


def _refine(evidence: Evidence) -> Concern | None:
    evaluation = evidence.evaluation
    if evaluation.recommendation != "refine":
        return None
    reason = evaluation.reason
    if latest := next((each.note for each in reversed(evaluation.open_notes) if each.note), None):
        reason = joined([reason, message("feedback.latest_note", note=one_line(latest, 160))])
    return Concern(
        kind="refine",
        severity=Severity.CRITICAL if evaluation.broken_count else Severity.WARNING,
        title=joined([one_line(evidence.name, 64), evaluation.label], ": "),
        reason=reason,
        command=command_line("refine", *evidence.address),
    )


def _promote(evidence: Evidence) -> Concern | None:
    evaluation = evidence.evaluation
    if evaluation.recommendation != "promote" or evaluation.promotion_held or evaluation.awaits_use:
        return None
    # `promote` would refuse these.
    has_failed = any(status.result == "FAIL" for status in evidence.suites.values())
    if has_failed or any(finding.is_serious for finding in evidence.findings):
        return None
    reasons = [evaluation.reason, beside_promotion(evidence.findings)]
    command = command_line("promote", *evidence.address)
    if evidence.presence == "not_found":
        reasons, command = [*reasons, message("health.not_found")], ""
    return Concern(
        kind="promote",
        severity=Severity.NEWS,
        title=joined([one_line(evidence.name, 64), evaluation.label], ": "),
        reason=joined(filter(None, reasons)),
        command=command,
    )


def _harmful_edit(evidence: Evidence) -> Concern | None:
    if not (timeline := evidence.timeline):
        return None
    if evidence.emptied_from:
        return emptied_concern(timeline, evidence.emptied_from, evidence.address)
    return worse_concern(timeline, evidence.blame, evidence.address) if evidence.blame else None
