"""One skill's evaluation by its verdicts, and the concerns about a home's verdicts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from ..base.text import command_line, note_text, one_line, short_path
from ..catalog.homes import Home
from ..messages import Message, joined, message
from ..notify.notice import Concern, Severity, bullet, first_lines, trouble
from . import rules
from .account import UNPLACED, Account
from .advice import Advice, Effect, advise, refinement_effect
from .events import Event
from .metrics import Metrics, grade, measure, score
from .pairing import Unpaired
from .registry import WORKSPACE, Entry
from .verdicts import BROKEN, VERDICTS

NOTES_KEPT = 20


class Note(msgspec.Struct, frozen=True):
    timestamp: str | None
    verdict: str
    note: str


class Evaluation(msgspec.Struct, frozen=True, kw_only=True):
    """The objects of `evaluate --json`."""

    name: str
    home: str
    source_repo: str
    ok_count: int
    broken_count: int
    problem_count: int
    total_feedback: int
    maturity_stage: rules.Maturity
    pending_refinement: bool
    recommendation: rules.Recommendation
    marker: rules.Recommendation | None
    reason: Message
    quality_score: float | None
    grade: str | None
    metrics: Metrics
    advice: list[Advice]
    last_refinement: Effect | None
    open_notes: list[Note]
    lost_verdicts: int
    # Words in the registry's history that are no verdict, and count as neither ok nor a problem.
    unknown_verdicts: list[str]
    # A problem is in the log and not in the registry, so `promote` is not to be trusted.
    promotion_held: bool
    # It was refined and has not been used since, so `promote` rests on its earlier text.
    awaits_use: bool = False
    # Its folder, if that is not in its home's `skills`.
    installed_path: str | None = None

    @property
    def on_trial(self) -> bool:
        return self.source_repo == WORKSPACE

    @property
    def label(self) -> Message:
        refining_a_trial = self.recommendation == "refine" and self.on_trial
        return message(
            f"feedback.{'refine_then_promote' if refining_a_trial else self.recommendation}"
        )


def evaluate(
    home: Home,
    entry: Entry,
    events: Sequence[Event],
    unpaired: Unpaired,
    now: float,
    refinement_observed_at: int | None = None,
    has_scripts: bool = True,
) -> Evaluation:
    problems, recommendation = rules.open_problems(entry), rules.recommend(entry)
    metrics = measure(events, entry.metrics, now)
    points = score(metrics)
    effect = refinement_effect(entry, refinement_observed_at)
    held = recommendation == "promote" and unpaired.has_problem
    awaits_use = recommendation == "promote" and (
        entry.history[-1].is_problem or refinement_observed_at == len(entry.history)
    )
    reason = message("feedback.reason_awaits_use") if awaits_use else _reason(entry, recommendation)
    return Evaluation(
        name=entry.name,
        home=str(home.path),
        source_repo=entry.source_repo or "",
        ok_count=rules.ok_count(entry),
        broken_count=sum(problem.verdict == BROKEN for problem in problems),
        problem_count=len(problems),
        total_feedback=len(entry.history),
        maturity_stage=rules.maturity(entry),
        pending_refinement=bool(entry.pending_refinement),
        recommendation=recommendation,
        marker=rules.marker(entry),
        reason=message("feedback.reason_held") if held else reason,
        quality_score=points,
        grade=grade(points),
        metrics=metrics,
        advice=advise(entry, effect, has_scripts),
        last_refinement=effect,
        open_notes=[
            Note(problem.timestamp, problem.verdict, note_text(problem.note or "", 2000))
            for problem in problems[-NOTES_KEPT:]
        ],
        lost_verdicts=len(unpaired.lost),
        unknown_verdicts=sorted({each.verdict for each in entry.history}.difference(VERDICTS)),
        promotion_held=held,
        awaits_use=awaits_use,
        installed_path=entry.installed_path,
    )


def unplaced_concern(account: Account) -> Concern | None:
    if not (verdicts := account.verdicts.get(UNPLACED)):
        return None
    copies = [bullet(one_line(short_path(each.folder), 200)) for each in account.copies()]
    return Concern(
        kind="health",
        severity=Severity.WARNING,
        title=message("feedback.unplaced_title", name=one_line(account.name, 64)),
        reason=joined([message("feedback.unplaced", count=len(verdicts)), first_lines(copies, 4)]),
        command=command_line("review"),
        home=str(account.home.path),
    )


def unreadable_concern(home: Home, file: Literal["log", "registry"], cause: Message) -> Concern:
    return trouble(message(f"daemon.{file}_unreadable", home=home.label), cause, str(home.path))


def losses_concern(home: Home, lost_by_skill: dict[str, int]) -> Concern:
    return Concern(
        kind="health",
        severity=Severity.WARNING,
        title=message("feedback.lost_title", home=home.label),
        reason=message(
            "feedback.lost_reason",
            count=sum(lost_by_skill.values()),
            skills=one_line(", ".join(sorted(lost_by_skill)), 160),
        ),
        command=command_line("doctor", "--repair"),
        home=str(home.path),
    )


def hiding_reason(folders: Sequence[str | Path]) -> Message:
    paths = one_line(", ".join(map(short_path, folders)), 600)
    return message("feedback.reason_would_hide", paths=paths)


def _reason(entry: Entry, recommendation: rules.Recommendation) -> Message:
    oks, problems = rules.ok_count(entry), rules.open_problems(entry)
    if recommendation == "continue" and entry.would_hide:
        return hiding_reason(entry.would_hide)
    if recommendation != "refine":
        key = f"reason_{recommendation}" if entry.history else "reason_no_verdicts"
        return message(f"feedback.{key}", count=oks, needed=rules.OKS_TO_PROMOTE)
    if broken := sum(problem.verdict == BROKEN for problem in problems):
        return message("feedback.reason_broken", count=len(problems), broken=broken)
    return message(f"feedback.reason_{'problems' if problems else 'pending'}", count=len(problems))
