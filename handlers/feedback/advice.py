"""What the pattern of verdicts suggests is wrong, and whether the last refinement helped."""

from itertools import pairwise
from typing import Literal

import msgspec

from ..messages import Message, message
from .registry import Entry
from .verdicts import BROKEN, NEEDS_IMPROVEMENT, OK

Pattern = Literal["unclear", "faulty_scripts", "faulty_steps", "too_broad", "design"]
Effect = Literal["helped", "did_not_help", "unknown"]

STAGNANT_VERDICTS = 5


class Advice(msgspec.Struct, frozen=True):
    pattern: Pattern
    cause: Message
    suggestion: Message


def refinement_effect(entry: Entry, observed_at: int | None) -> Effect | None:
    """Returns whether the last refinement helped. `observed_at` is the history's length then."""
    refined = [index for index, feedback in enumerate(entry.history) if feedback.refined]
    if not refined:
        return None
    since = entry.history[max(refined[-1] + 1, observed_at or 0) :]
    if any(feedback.is_problem for feedback in since):
        return "did_not_help"
    return "helped" if any(feedback.verdict == OK for feedback in since) else "unknown"


def advise(entry: Entry, effect: Effect | None, has_scripts: bool) -> list[Advice]:
    verdicts = [feedback.verdict for feedback in entry.history if not feedback.refined]
    latest = [feedback.verdict for feedback in entry.history[-STAGNANT_VERDICTS:]]
    has_open_problem = any(feedback.is_open for feedback in entry.history)
    seen: dict[Pattern, bool] = {
        "design": effect == "did_not_help",
        "faulty_scripts" if has_scripts else "faulty_steps": verdicts.count(BROKEN) >= 2,
        "unclear": (NEEDS_IMPROVEMENT, NEEDS_IMPROVEMENT) in pairwise(verdicts),
        "too_broad": has_open_problem and len(latest) == STAGNANT_VERDICTS and OK not in latest,
    }
    return [
        Advice(
            pattern, message(f"feedback.cause_{pattern}"), message(f"feedback.suggestion_{pattern}")
        )
        for pattern, present in seen.items()
        if present
    ]
