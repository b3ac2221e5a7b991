"""Cuts English, Japanese and Chinese text into weighted terms, with no segmenter."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from snowballstemmer.english_stemmer import EnglishStemmer

from . import vocabulary
from .tuning import Tuning
from .vocabulary import ENGLISH_FOR

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_HIRAGANA = "\u3041-\u3096"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_LETTER = rf"[^\W_{_HAN}{_HIRAGANA}{_KATAKANA}]"
CJK = re.compile(f"[{_HAN}{_HIRAGANA}{_KATAKANA}]")
_KANA = re.compile(f"[{_HIRAGANA}{_KATAKANA}]")
_RUN = re.compile(
    rf"(?P<han>[{_HAN}]+)|(?P<hiragana>[{_HIRAGANA}]+)|(?P<katakana>[{_KATAKANA}]+)"
    rf"|(?P<word>{_LETTER}+(?:['’](?i:t|s|d|m|re|ve|ll)\b|\+\+|#(?!\w))?)"
)
_PLURAL_ABBREVIATION = re.compile("(?:[b-df-hj-np-tv-xz]{2,}|api|cpu|gpu|uri|cli)(?<!s)s")
# Normalising is quadratic in a run of combining marks. A piece keeps its last letter's marks.
_PIECE = re.compile("(?s).{1,500}[\\u0300-\\u036f\\u3099\\u309a\\uff9e\\uff9f]{0,4}")
_LONGEST_WORD = 40  # anything longer is a hash or encoded data


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(sorted(words, key=lambda word: (-len(word), word))))


_CHINESE_BREAK = _any_of(vocabulary.CHINESE_FUNCTION | vocabulary.CHINESE_COMPOUNDS)
_TRANSLATABLE = _any_of(word for word in ENGLISH_FOR if not _KANA.match(word))
_LOANWORDS = frozenset(
    word.rstrip("ー") for word in (*ENGLISH_FOR, *vocabulary.CJK_COMMON) if _KANA.match(word)
)

# A word can be shown as it stands, pairs once merged with their neighbours, and fragments never.
Shape = Literal["word", "pair", "fragment", "translation"]


class WeightedTerm(NamedTuple):
    key: str
    weight: float
    shape: Shape
    start: int
    end: int


def normalise(text: str) -> str:
    """Makes full-width and half-width forms plain. Case is kept for display."""
    return "".join(unicodedata.normalize("NFKC", piece) for piece in _PIECE.findall(text))


def terms(text: str, tuning: Tuning) -> list[WeightedTerm]:
    """Returns the terms of a text that `normalise` has already seen."""
    japanese = _KANA.search(text) is not None
    found: list[WeightedTerm] = []
    for run in _RUN.finditer(text):
        start, end = run.span()
        if run.lastgroup == "word":
            if end - start <= _LONGEST_WORD and (word := _english(run[0].casefold())):
                stem, is_common = word
                found.append(
                    WeightedTerm(stem, tuning.common if is_common else 1, "word", start, end)
                )
        elif run.lastgroup == "katakana":
            found += _katakana(run[0], start, tuning)
        elif run.lastgroup == "hiragana":
            for at in range(start, end - 2):
                found.append(
                    WeightedTerm(text[at : at + 3], tuning.character, "fragment", at, at + 3)
                )
        elif not japanese:
            found += _chinese(text, start, end, tuning)
        elif run[0] not in vocabulary.JAPANESE_FUNCTION:
            found += _han(text, start, end, tuning)
    return found


def weights(found: Iterable[WeightedTerm]) -> dict[str, float]:
    """Returns the greatest weight of each distinct term."""
    greatest: dict[str, float] = {}
    for term in found:
        if term.weight > greatest.get(term.key, 0):
            greatest[term.key] = term.weight
    return greatest


def cjk_share(found: Iterable[WeightedTerm]) -> float:
    """Returns the share of the words that are Chinese or Japanese, from 0 to 1."""
    words = [term.key for term in found if term.shape in ("word", "pair")]
    return sum(CJK.match(word) is not None for word in words) / max(len(words), 1)


def _chinese(text: str, start: int, end: int, tuning: Tuning) -> Iterator[WeightedTerm]:
    for word in _CHINESE_BREAK.finditer(text, start, end):
        if word[0] in vocabulary.CHINESE_FUNCTION:
            yield from _han(text, start, word.start(), tuning)
            start = word.end()
    yield from _han(text, start, end, tuning)


def _han(text: str, start: int, end: int, tuning: Tuning) -> Iterator[WeightedTerm]:
    for at in range(start, end):
        weight = tuning.common if text[at] in vocabulary.COMMON_CHARACTERS else 1
        yield WeightedTerm(text[at], weight * tuning.character, "fragment", at, at + 1)
        if at + 2 <= end:
            pair = text[at : at + 2]
            weight = tuning.common if pair in vocabulary.CJK_COMMON else 1
            yield WeightedTerm(pair, weight, "pair", at, at + 2)
    for word in _TRANSLATABLE.finditer(text, start, end):
        yield from _translation(word[0], *word.span(), tuning)


def _katakana(run: str, start: int, tuning: Tuning) -> Iterator[WeightedTerm]:
    if not 1 < len(run) <= _LONGEST_WORD:
        return
    for word in _split_compound(run):
        end = start + len(word)
        # サーバ and サーバー are one word.
        if key := word.rstrip("ー"):
            common = word in vocabulary.CJK_COMMON or f"{key}ー" in vocabulary.CJK_COMMON
            yield WeightedTerm(key, tuning.common if common else 1, "word", start, end)
            yield from _translation(key, start, end, tuning)
        start = end


def _split_compound(run: str) -> tuple[str, ...]:
    """Splits コードレビュー in two. Short parts must both be known: カタログ holds no ログ."""
    if run.rstrip("ー") not in _LOANWORDS:
        for cut in range(2, len(run) - 1):
            head, tail = run[:cut], run[cut:]
            if tail[0] in "ーンッァィゥェォャュョ":
                continue
            known = (head.rstrip("ー") in _LOANWORDS) + (tail.rstrip("ー") in _LOANWORDS)
            if known == 2 or (known and min(len(head), len(tail)) > 2):
                return (*_split_compound(head), *_split_compound(tail))
    return (run,)


def _translation(word: str, start: int, end: int, tuning: Tuning) -> Iterator[WeightedTerm]:
    if word in ENGLISH_FOR and (english := _english(ENGLISH_FOR[word])):
        weight = tuning.translation * (tuning.common if english[1] else 1)
        yield WeightedTerm(english[0], weight, "translation", start, end)


def _stem(word: str) -> str:
    # A stemmer must not be shared between threads, and is cheap to make.
    return EnglishStemmer().stemWord(word)


_COMMON_STEMS = frozenset(map(_stem, vocabulary.ENGLISH_COMMON))


@lru_cache(maxsize=20_000)
def _english(spelling: str) -> tuple[str, bool] | None:
    """Returns a word's stem and whether the word is common, or None for a word to ignore."""
    word, _, ending = spelling.replace("’", "'").partition("'")
    if ending == "t" or word in vocabulary.ENGLISH_FUNCTION or word.isdigit():
        return None
    # The stemmer leaves the plural on abbreviations such as PDFs, and keeps British spellings.
    word = word[:-1] if _PLURAL_ABBREVIATION.fullmatch(word) else word
    stem = _stem(re.sub(r"(?<=\w{3})([iy])s(?=(?:e[sdr]?|ing|ations?)$)", r"\1z", word))
    return stem, stem in _COMMON_STEMS or len(word) == 1
