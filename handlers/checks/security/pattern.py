"""Patterns that are compiled on first use, since most skills give most of them nothing to do."""

import re
from collections.abc import Callable
from functools import cache


def lazy(pattern: str) -> Callable[[], re.Pattern[str]]:
    return cache(lambda: re.compile(pattern))


_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)} | {0x2019: ord("'")}


def fold(text: str) -> str:
    """Lower case of the same length, so that a match's offsets hold in the original."""
    lower = text.lower().replace("\u2019", "'")
    return lower if len(lower) == len(text) else text.translate(_ASCII_LOWER)
