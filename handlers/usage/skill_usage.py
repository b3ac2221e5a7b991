"""Holds the uses of one skill, and whether all of them are known."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct, structs

from ..agents.transcripts.use import Use
from .coverage import Coverage, is_off
from .summary import UsageSummary, UseCount, summarise_uses


class SkillUsage(Struct, frozen=True):
    name: str
    path: Path
    # Oldest first.
    uses: list[Use]
    # False if there may be uses that were not counted.
    complete: bool
    # The time of the latest sign of use that is not counted as a load.
    touched: float | None = None

    @property
    def summary(self) -> UsageSummary | None:
        """Returns the counts, or None if no use was found and some uses may have been missed."""
        return summarise_uses(self.uses) if self.uses or self.complete else None

    def tally(self, coverage: Mapping[str, Coverage]) -> UseCount | None:
        """Returns the counts, or None while usage is unknown or switched off."""
        summary = None if is_off(coverage) else self.summary
        return summary and UseCount(summary, self.complete)

    def since(self, time: float) -> "SkillUsage":
        uses = [use for use in self.uses if use.time >= time]
        touched = self.touched if (self.touched or 0) >= time else None
        return structs.replace(self, uses=uses, touched=touched)
