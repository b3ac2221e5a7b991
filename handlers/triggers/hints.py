"""What to change in a description after a miss."""

from collections.abc import Sequence

from ..messages import t
from ..text import one_line
from .estimates import Estimate

_WORDS_NAMED = 4


def hint_for(should_trigger: bool, estimate: Estimate, winner: str | None) -> str:
    if not should_trigger:
        key, words = "too_eager", estimate.match.shared
    elif estimate.excluded:
        key, words = "excluded", estimate.excluded
    else:
        key, words = "outranked" if winner else "unmatched", estimate.missing
    if not words:
        key = "vague" if should_trigger else "no_boundary"
    return t(f"triggers.hint_{key}", words=quoted(words), winner=one_line(winner or "", 64))


def quoted(words: Sequence[str]) -> str:
    return ", ".join(t("triggers.quoted", text=one_line(w, 40)) for w in words[:_WORDS_NAMED])
