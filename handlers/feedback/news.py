"""Decides whether an evaluation is news, given what was seen of the skill before."""

import msgspec

from ..base.times import parse_time
from .evaluation import Evaluation
from .registry import Entry


class Memory(msgspec.Struct, frozen=True):
    announced: str | None = None
    verdicts: int = 0
    problems: int = 0
    newest_problem: float = 0
    refined: int = 0
    # The history's length when a refinement was last seen; the registry stores no such time.
    refined_at: int | None = None
    # Whether the skill is ready to promote, and the notification waits for a clean check.
    promotion_owed: bool = False


def observe(entry: Entry, before: Memory | None) -> Memory:
    """Returns what to remember of a skill's verdicts, given what was remembered before."""
    problems = [feedback for feedback in entry.history if feedback.is_problem]
    refined = sum(bool(problem.refined) for problem in problems)
    refined_at = None
    if before and len(entry.history) >= before.verdicts:
        refined_at = before.verdicts if refined > before.refined else before.refined_at
    return Memory(
        announced=before.announced if before else None,
        verdicts=len(entry.history),
        problems=len(problems),
        newest_problem=(parse_time(problems[-1].timestamp) or 0) if problems else 0,
        refined=refined,
        refined_at=refined_at,
    )


def decide(evaluation: Evaluation, before: Memory | None, now: Memory) -> tuple[bool, Memory]:
    """Returns whether to notify, and what to remember afterwards."""
    marker = evaluation.marker
    if marker not in ("promote", "refine") or evaluation.awaits_use:
        return False, msgspec.structs.replace(now, announced=None)
    if evaluation.promotion_held:
        announced = now.announced if now.announced == marker else None
        return False, msgspec.structs.replace(now, announced=announced)
    before = before or Memory()
    # By time too: a writer that overlaps another can swap one problem for a newer one.
    new_problem = now.problems > before.problems or now.newest_problem > before.newest_problem
    is_news = marker != now.announced or (marker == "refine" and new_problem)
    return is_news, msgspec.structs.replace(now, announced=marker)
