"""Cheap ways to search. Patterns compile on first use, since most skills need few of them."""

import re
from collections.abc import Callable, Iterable
from functools import cache


def lazy(pattern: str) -> Callable[[], re.Pattern[str]]:
    return cache(lambda: re.compile(pattern))


def has_any(text: str, words: Iterable[str]) -> bool:
    return any(map(text.__contains__, words))


_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)} | {0x2019: ord("'")}


def fold(text: str) -> str:
    """Returns lower case of the same length, so that a match's offsets hold in the original."""
    lower = text.lower().replace("\u2019", "'")
    return lower if len(lower) == len(text) else text.translate(_ASCII_LOWER)
