"""How Codex fits its listing into its budget, which it counts line by line in tokens."""

import os
from bisect import bisect_right
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

BYTES_PER_TOKEN = 4
DEFAULT_TOKENS = 5440  # 2% of the context of gpt-5.5
MOST_TOKENS = 10_000
# The length of the passage on plugins, which is sent only while one has something to offer.
PLUGIN_INSTRUCTIONS = 1024
_FREE_TABLE_BYTES = 140

# The skills that Codex brings, and the lengths of their descriptions.
BUNDLED = {"imagegen": 570, "openai-docs": 624, "skill-creator": 106, "skill-installer": 225}


class ListedSkill(Struct, frozen=True):
    name: str
    description: str  # empty while Codex lists only names
    file: str  # relative to its root

    def line(self, kept: int | None = None) -> str:
        description = self.description[:kept]
        return f"- {self.name}: {description}{' ' * bool(description)}(file: r0/{self.file})\n"

    def tokens(self, kept: int | None = None) -> int:
        return -(-len(self.line(kept).encode(errors="replace")) // BYTES_PER_TOKEN)


def bundled(name: str, with_description: bool) -> ListedSkill:
    return ListedSkill(name, "x" * BUNDLED[name] * with_description, f"{name}/SKILL.md")


def table_size(roots: Iterable[Path]) -> int:
    return sum(len(os.fsencode(f"- `r0` = `{root}`\n")) for root in roots)


def table_tokens(size: int) -> int:
    """Returns the tokens that the table of roots takes from the budget. A short table is free."""
    return max(0, size - _FREE_TABLE_BYTES) // BYTES_PER_TOKEN


def fit(entries: list[ListedSkill], limit: int) -> list[int | None]:
    """Returns how many characters of each description are kept, or None for a skill left out."""
    if not entries or _total(entries, None) <= limit:
        return [len(entry.description) for entry in entries]
    if _total(entries, 0) > limit:
        return _names_that_fit(entries, limit)
    # Codex deals out characters to all descriptions in turn, until none can take another.
    lengths = range(max(len(entry.description) for entry in entries) + 1)
    even = bisect_right(lengths, limit, key=lambda kept: _total(entries, kept)) - 1
    kept = [min(even, len(entry.description)) for entry in entries]
    spare = limit - _total(entries, even)
    for length in range(even, even + 2 * BYTES_PER_TOKEN):
        for index, entry in enumerate(entries):
            if kept[index] == length < len(entry.description):
                price = entry.tokens(length + 1) - entry.tokens(length)
                if price <= spare:
                    spare -= price
                    kept[index] += 1
    return list(kept)


def _total(entries: list[ListedSkill], kept: int | None) -> int:
    return sum(entry.tokens(kept) for entry in entries)


def _names_that_fit(entries: list[ListedSkill], spare: int) -> list[int | None]:
    kept: list[int | None] = []
    for entry in entries:
        fits = entry.tokens(0) <= spare
        spare -= entry.tokens(0) * fits
        kept.append(0 if fits else None)
    return kept
