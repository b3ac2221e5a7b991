"""How Copilot CLI fits its listing into its budget: whole entries, then names, then a count."""

import os
from html import escape
from itertools import accumulate

from msgspec import Struct

from .skill_file import length

VARIABLE = "SKILL_CHAR_BUDGET"
DEFAULT_LIMIT = 15_000
NAMES_LIMIT = 5000

# The skills that Copilot brings, and the lengths of their descriptions.
BUNDLED = {"customize-cloud-agent": 329, "github-pr-media": 216}

_NAMES_HEADING = "Additional skills available (invoke by name): "
_SEPARATOR = ", "


class ListedSkill(Struct, frozen=True):
    name: str
    description: str
    location: str

    @property
    def size(self) -> int:
        return length(
            f"<skill>\n  <name>{self.name}</name>\n"
            f"  <description>{escape(self.description)}</description>\n"
            f"  <location>{self.location}</location>\n</skill>\n"
        )

    @property
    def name_size(self) -> int:
        return len(self.name + _SEPARATOR)


def bundled(name: str) -> ListedSkill:
    return ListedSkill(name, "x" * BUNDLED[name], "builtin")


def limit() -> int:
    chosen = os.environ.get(VARIABLE, "")
    return (int(chosen) if chosen.isdecimal() and len(chosen) < 20 else 0) or DEFAULT_LIMIT


def fit(entries: list[ListedSkill], limit: int) -> tuple[int, int]:
    """Returns how many leading skills are listed whole, and how many more by name."""
    whole = sum(total <= limit for total in accumulate(entry.size for entry in entries))
    room = NAMES_LIMIT - len(_NAMES_HEADING) + len(_SEPARATOR)
    totals = accumulate(entry.name_size for entry in entries[whole:])
    return whole, sum(total <= room for total in totals)


def sent(entries: list[ListedSkill], limit: int) -> int:
    whole, named = fit(entries, limit)
    names = sum(entry.name_size for entry in entries[whole : whole + named])
    return sum(entry.size for entry in entries[:whole]) + names + len(_NAMES_HEADING) * bool(named)
