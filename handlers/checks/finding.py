"""What a check finds."""

from typing import Literal

from msgspec import Struct

Level = Literal["error", "warning", "info", "high", "medium"]
Profile = Literal["default", "strict"]

WORST_FIRST: tuple[Level, ...] = ("error", "high", "warning", "medium", "info")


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

    @property
    def is_serious(self) -> bool:
        return self.severity in ("error", "high")


class Checked(Struct, frozen=True, kw_only=True):
    name: str
    path: str
    findings: list[Finding]  # worst first
    # What the skill adds to an agent's listing, in characters.
    listing_size: int = 0
