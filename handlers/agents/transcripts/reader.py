"""What each agent's transcripts.py offers."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from msgspec import Struct, field

from .use import Use


class Observed(Struct):
    """What a stretch of one transcript showed."""

    # By key. A use comes again when more is known of it, and the later one replaces the earlier.
    uses: dict[str, Use] = field(default_factory=dict)
    # The keys of what had looked like a use, and turned out to be an edit.
    withdrawn: set[str] = field(default_factory=set)
    # For each skill that the model was offered, by the agent's name for it: when, first and last.
    offered: dict[str, tuple[float, float]] = field(default_factory=dict)
    # The folder in which the conversation ran, and its id.
    project: str | None = None
    conversation: str | None = None
    # How many lines were recognised, and how many of a known type no longer had the known shape.
    understood: int = 0
    drifted: int = 0


class TranscriptFormat(Protocol):
    def roots(self, home: Path) -> list[Path]:
        """The folders in the agent's home that hold its transcripts."""
        ...

    def is_transcript(self, path: Path) -> bool: ...

    def read(
        self, file: Path, lines: Iterable[tuple[int, bytes]], memory: bytes | None
    ) -> tuple[Observed, bytes]:
        """Read on through whole lines, each given with its offset.

        `memory` is what the last call for this file returned: ids and positions, and no text.
        """
        ...

    def prompt_in(self, line: bytes) -> str | None:
        """The user's words in a line that a use's `request` points to."""
        ...
