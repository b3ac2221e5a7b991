"""Cheap ways to search. Patterns compile on first use, since most skills need few of them."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property


def lazy(pattern: str) -> Callable[[], re.Pattern[str]]:
    return cache(lambda: re.compile(pattern))


class Cues:
    """Words that mark the lines worth a closer look, found in any case.

    A pattern that starts with a literal is ten times as fast as a choice of words, and a pass over
    the text costs more than its matches. So a cue may have one rare letter in upper case, and cues
    with the same such letter share a pass. A cue may end in a lookaround.
    """

    def __init__(self, *cues: str) -> None:
        self._ascii = [cue for cue in cues if cue.isascii()]
        self.wide = {cue.partition("(?")[0]: lazy(cue) for cue in cues if not cue.isascii()}

    @cached_property
    def patterns(self) -> list[re.Pattern[bytes]]:
        passes: dict[str, list[str]] = {}
        for cue in self._ascii:
            word, mark, condition = cue.partition("(?")
            anchor = next(filter(str.isupper, word), word)
            rest = word.partition(anchor)[2]
            whole = "" if word.startswith(anchor) else f"(?<={re.escape(word.lower())})"
            passes.setdefault(anchor.lower(), []).append(re.escape(rest) + whole + mark + condition)
        return [
            re.compile(f"{re.escape(anchor)}(?:{'|'.join(rests)})".encode())
            for anchor, rests in passes.items()
        ]


def has_any(text: str, words: Iterable[str]) -> bool:
    return any(map(text.__contains__, words))


_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)} | {0x2019: ord("'")}


def fold(text: str) -> str:
    """Lower case of the same length, so that a match's offsets hold in the original."""
    lower = text.lower().replace("\u2019", "'")
    return lower if len(lower) == len(text) else text.translate(_ASCII_LOWER)
