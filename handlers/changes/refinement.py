"""Closes a refined skill's problems, and reopens those of a restored version."""

from collections.abc import Collection
from typing import Any

import msgspec

from ..feedback.ledger import History
from ..feedback.registry import Feedback
from ..feedback.rules import has_reached_threshold
from .change import Change
from .entry_edits import planning_entry
from .registry_edit import as_entry, editing


def settle_problems(history: History, closed: Collection[Feedback]) -> None:
    """Changes only this skill's verdicts, in every entry that has any."""
    for share in history.registered:
        with editing(share.account.home) as registry:
            if entry := registry.entry(share.account.name):
                _settle(entry, closed, (), {})


def plan_settling(
    change: Change, history: History, closed: Collection[Feedback], reopened: Collection[Feedback]
) -> None:
    """Does the same as part of a restore, whose problems open again with their version."""
    for account in (share.account for share in history.registered if closed or reopened):
        with planning_entry(change, account.home, {"name": account.name}) as entry:
            _settle(entry, closed, reopened, {"closed_by_restore": True})


def _settle(
    entry: dict[str, Any],
    closed: Collection[Feedback],
    reopened: Collection[Feedback],
    mark: dict[str, bool],
) -> None:
    for stored in entry.get("feedback_history") or ():
        verdict = msgspec.convert(stored, Feedback, strict=False)
        if verdict in closed:
            stored |= {"refined": True} | mark
        elif verdict in reopened:
            stored["refined"] = False
            del stored["closed_by_restore"]
    entry["pending_refinement"] = has_reached_threshold(as_entry(entry))
