"""Cuts English, Japanese and Chinese text into weighted terms, with no dictionary."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from . import vocabulary

COMMON = 0.4  # the weight of an everyday word, where any other word has 1
CHARACTER = 0.5  # one Han character
PAIR = 0.7  # two Han characters, which may straddle two words
KANA = 0.25  # three hiragana, which are mostly grammar

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_HIRAGANA = "\u3041-\u3096"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_LETTER = rf"[^\W_{_HAN}{_HIRAGANA}{_KATAKANA}]"
CJK = re.compile(f"[{_HAN}{_HIRAGANA}{_KATAKANA}]")
_JAPANESE = re.compile(f"[{_HIRAGANA}{_KATAKANA}]")
_RUN = re.compile(
    rf"(?P<han>[{_HAN}]+)|(?P<hiragana>[{_HIRAGANA}]+)|(?P<katakana>[{_KATAKANA}]+)"
    rf"|(?P<word>{_LETTER}+(?:['’](?:t|s|d|m|re|ve|ll)\b|\+\+|#)?)"
)


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(sorted(words, key=lambda word: (-len(word), word))))


_CHINESE_FUNCTION = _any_of(vocabulary.CHINESE_FUNCTION)


class Term(NamedTuple):
    key: str
    weight: float
    start: int
    end: int


def normalise(text: str) -> str:
    """The text with full-width and half-width forms made plain. Case is kept for display."""
    return unicodedata.normalize("NFKC", text)


def terms(text: str) -> list[Term]:
    """The terms of a normalised text, in order."""
    japanese = _JAPANESE.search(text) is not None
    found: list[Term] = []
    for run in _RUN.finditer(text):
        start, end = run.span()
        if run.lastgroup == "word":
            key, weight = _word(run[0])
            if weight:
                found.append(Term(key, weight, start, end))
        elif run.lastgroup == "katakana":
            if end - start > 1:
                weight = COMMON if run[0] in vocabulary.CJK_COMMON else 1.0
                found.append(Term(run[0].rstrip("ー"), weight, start, end))
        elif run.lastgroup == "hiragana":
            found += (Term(text[at : at + 3], KANA, at, at + 3) for at in range(start, end - 2))
        elif not japanese:
            for function in _CHINESE_FUNCTION.finditer(text, start, end):
                found += _han(text, start, function.start())
                start = function.end()
            found += _han(text, start, end)
        elif run[0] not in vocabulary.JAPANESE_FUNCTION:
            found += _han(text, start, end)
    return found


def _han(text: str, start: int, end: int) -> Iterator[Term]:
    for at in range(start, end):
        common = text[at] in vocabulary.COMMON_CHARACTERS
        yield Term(text[at], CHARACTER * (COMMON if common else 1), at, at + 1)
        if at + 2 <= end:
            pair = text[at : at + 2]
            yield Term(pair, PAIR * (COMMON if pair in vocabulary.CJK_COMMON else 1), at, at + 2)


def _stem(word: str) -> str:
    # A stemmer must not be shared between threads, and one without a cache is cheap to make.
    return Stemmer.Stemmer("english", 0).stemWord(word)


_COMMON_STEMS = frozenset(map(_stem, vocabulary.ENGLISH_COMMON))


@lru_cache(maxsize=20_000)
def _word(spelling: str) -> tuple[str, float]:
    word, _, ending = spelling.casefold().replace("’", "'").partition("'")
    if ending == "t" or word in vocabulary.ENGLISH_FUNCTION or word.isdigit():
        return word, 0.0
    stem = _stem(word)
    return stem, COMMON if stem in _COMMON_STEMS or len(word) == 1 else 1.0
