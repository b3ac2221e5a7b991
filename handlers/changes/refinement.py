"""Closes a refined skill's problems, and reopens those of a restored version."""

from collections.abc import Collection

import msgspec

from ..feedback.ledger import History
from ..feedback.registry import Feedback
from ..feedback.rules import has_reached_threshold
from .registry_edit import as_entry, editing


def settle_problems(
    history: History,
    closed: Collection[Feedback],
    reopened: Collection[Feedback] = (),
    *,
    by_restore: bool = False,
) -> None:
    """Changes only this skill's verdicts, in every entry that has any."""
    for share in history.registered:
        with editing(share.account.home) as registry:
            if not (entry := registry.entry(share.account.name)):
                continue
            for stored in entry.get("feedback_history") or ():
                verdict = msgspec.convert(stored, Feedback, strict=False)
                if verdict in closed:
                    stored |= {"refined": True} | (
                        {"closed_by_restore": True} if by_restore else {}
                    )
                elif verdict in reopened:
                    stored["refined"] = False
                    del stored["closed_by_restore"]
            entry["pending_refinement"] = has_reached_threshold(as_entry(entry))
