"""What a check finds."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

Level = Literal["error", "warning", "info", "high", "medium"]
Profile = Literal["default", "strict"]

WORST_FIRST: tuple[Level, ...] = ("error", "high", "warning", "medium", "info")


class Hit(Struct, frozen=True):
    """A place where a rule saw a fault, before it is put into words as a finding."""

    file: str = "SKILL.md"
    line: int = 1
    # For the message and the fix. Never a whole secret. Where a fault has one right answer,
    # `replacement` is the text that belongs in the span.
    values: Mapping[str, object] = {}
    # Where in the line it starts, from 0, and ends.
    span: tuple[int, int] | None = None
    # Chooses the message `CODE_variant`, and `CODE_variant_fix` if there is one.
    variant: str | None = None
    # Overrides the rule's severity, for a rule whose evidence comes in degrees.
    severity: Level | None = None
    # Tells the hit from the rule's others in the file. By default, the line that holds the span.
    subject: str | None = None
    # For a rule of which only some hits keep the skill from working.
    stops_working: bool = False
    # The key of a reference to the project that was seen to resolve, and no longer does.
    reference: str = ""


class Finding(Struct, frozen=True, kw_only=True):
    code: str
    severity: Level
    file: str  # relative to the skill's folder
    line: int
    message: str
    fix: str
    # The line as it may be shown: cut short, and with any secret masked.
    excerpt: str = ""
    # What to underline in the excerpt, from 1. 0 is nothing.
    column: int = 0
    width: int = 0
    # The same for the same fault after lines move or the language changes.
    identity: str = ""
    # Whether the fault keeps the skill from an agent that the person relies on.
    stops_loading: bool = False
    # Whether the skill loads, and cannot run as written.
    stops_working: bool = False
    # Whether it is a breach of the specification that no agent of the person's minds.
    is_tolerated: bool = False
    reference: str = ""  # as in its hit
    # Whether `fix` mends it, which was tried on an overlay.
    fixable: bool = False

    @property
    def is_stale(self) -> bool:
        """Returns whether the skill names something that is gone from its project."""
        return self.code.startswith("STALE_")

    @property
    def is_serious(self) -> bool:
        return self.severity in ("error", "high")

    @property
    def is_stray(self) -> bool:
        """Returns whether the finding is about a lone file or a dead link, and so has no line."""
        return self.code == "LOAD_MISPLACED" and self.file == "."

    @property
    def is_urgent(self) -> bool:
        """Returns whether a person must act on the finding, which earns it a popup."""
        is_broken = self.stops_loading or self.stops_working or bool(self.reference)
        return is_broken or self.severity == "high"

    @property
    def needs_attention(self) -> bool:
        """Returns whether the finding keeps the skill from doing its job, or may do harm."""
        return self.is_urgent or self.is_stale or (self.is_serious and not self.is_tolerated)

    @property
    def rank(self) -> tuple[bool, ...]:
        """Returns a key that sorts the finding to deal with next before the others."""
        return (
            self.severity != "high",
            not self.is_urgent,
            not self.needs_attention,
            not self.fixable,
        )

    @property
    def is_protected(self) -> bool:
        """Returns whether the finding is shown even if the skill's own repository ignores it."""
        return self.stops_loading or self.severity == "high" or self.code.startswith("SEC_")


class Checked(Struct, frozen=True, kw_only=True):
    name: str
    path: str
    findings: list[Finding]  # worst first
