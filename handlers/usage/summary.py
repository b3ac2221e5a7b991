"""Counts a skill's uses."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ..agents.transcripts.use import Use


class TroubleCounts(Struct, frozen=True):
    script_failed: int = 0
    interrupted: int = 0
    denied: int = 0
    corrected: int = 0


class UsageSummary(Struct, frozen=True):
    uses: int = 0
    by_model: int = 0
    by_user: int = 0
    last_used: float | None = None
    missed: int = 0
    trouble: TroubleCounts = TroubleCounts()


class UseCount(Struct, frozen=True):
    """Holds what a list or a report shows of a skill's uses."""

    summary: UsageSummary
    # False if there may be uses that were not counted.
    complete: bool

    @property
    def label(self) -> str:
        return f"{self.summary.uses}{'' if self.complete else '+'}"


def summarise_uses(uses: Sequence[Use]) -> UsageSummary:
    by_model = sum(use.started_by == "model" for use in uses)
    troubles = Counter[str](use.trouble for use in uses if use.trouble)
    # A correction often follows other trouble, and is then counted beside it.
    troubles["corrected"] = sum(use.corrected for use in uses)
    return UsageSummary(
        uses=len(uses),
        by_model=by_model,
        by_user=len(uses) - by_model,
        last_used=max((use.time for use in uses), default=None),
        missed=sum(use.missed for use in uses),
        trouble=TroubleCounts(**troubles),
    )
