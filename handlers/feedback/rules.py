"""What a skill's history in the registry recommends."""

from typing import Literal

from .registry import Entry, Feedback
from .verdicts import OK

Recommendation = Literal["promote", "refine", "continue", "ok"]
Maturity = Literal["initial", "evaluable", "mature"]

OKS_TO_PROMOTE = 2


def open_problems(entry: Entry) -> list[Feedback]:
    return [feedback for feedback in entry.history if feedback.is_open]


def ok_count(entry: Entry) -> int:
    return sum(feedback.verdict == OK for feedback in entry.history)


def refine_threshold(entry: Entry) -> int:
    """Returns the number of open problems that sets `pending_refinement`."""
    if entry.refine_threshold is not None:
        return entry.refine_threshold
    return 1 if entry.on_trial else 3


def has_reached_threshold(entry: Entry) -> bool:
    return len(open_problems(entry)) >= max(refine_threshold(entry), 1)


def recommend(entry: Entry) -> Recommendation:
    if entry.pending_refinement or open_problems(entry):
        return "refine"
    if not entry.on_trial:
        return "ok"
    return "promote" if ok_count(entry) >= OKS_TO_PROMOTE and not entry.would_hide else "continue"


def marker(entry: Entry) -> Recommendation | None:
    """Returns the word that follows EVAL_RECOMMEND after a verdict, or None for no such line."""
    if entry.on_trial:
        return recommend(entry)
    return "refine" if entry.pending_refinement else None


def maturity(entry: Entry) -> Maturity:
    verdicts = len(entry.history)
    return "mature" if verdicts >= 5 else "evaluable" if verdicts >= 2 else "initial"
