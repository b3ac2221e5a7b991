"""Closes a skill's open problems once it has been refined or restored."""

from typing import NamedTuple

import msgspec

from ..catalog.skills import Registration
from ..feedback.registry import Feedback
from ..feedback.rules import has_reached_threshold
from .registry_edit import as_entry, editing


def mark_refined(skill: Registration) -> int:
    """Closes the skill's open problems, and returns how many there were."""
    closed = 0
    with editing(skill.home) as registry:
        entry = registry.entry(skill.name) or {}
        for feedback in entry.get("feedback_history") or ():
            if msgspec.convert(feedback, Feedback, strict=False).is_open:
                feedback["refined"] = True
                closed += 1
        entry["pending_refinement"] = False
    return closed


class Settlement(NamedTuple):
    """The problems that go and come back with their versions when one is restored."""

    skill: Registration
    closed: list[Feedback]
    reopened: list[Feedback]


def settle(settlement: Settlement) -> None:
    with editing(settlement.skill.home) as registry:
        if not (entry := registry.entry(settlement.skill.name)):
            return
        for stored in entry.get("feedback_history") or ():
            feedback = msgspec.convert(stored, Feedback, strict=False)
            if feedback in settlement.closed:
                stored["refined"] = stored["closed_by_restore"] = True
            elif feedback in settlement.reopened:
                stored["refined"] = False
                del stored["closed_by_restore"]
        entry["pending_refinement"] = has_reached_threshold(as_entry(entry))
