"""Recognises category names however a report spells or decorates them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

_OPENS_TAG = re.compile(r"(?:^[\W\d_]*|[\[(【「|:：/,—–]\W{0,4}|\s-\s\W{0,3}|\*\*)$")
_CLOSES_TAG = re.compile(r"[`_\s]*(?:$|[\]()（）【】「」|:：/,—–→\[]|\*\*|-\s|\d+\s*件?\W*$)")


class CategoryMention(NamedTuple):
    category: str
    start: int
    end: int
    # Set apart as a label, not just used in a sentence.
    is_tag: bool


def category_key(name: str | None) -> str:
    """Returns a key that is equal for `BROKEN_REF`, `broken-ref` and `Broken refs`."""
    return "".join(_words(name or ""))


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    *words, last = re.findall(r"[^\W_]+", spaced.casefold()) or [""]
    return [*words, re.sub(r"(?<=..[^s])s$", "", last)]


def _pattern(name: str) -> str:
    words = _words(name)
    # In a name of several words, each may be short for a longer one: CONFIG_DRIFT, BROKEN_REF.
    ending = "(?-i:[a-z]{0,10}?|S)" if len(words) > 1 else "(?:e?s)?"
    return r"[\s_/&-]{0,3}".join(re.sub("y$", "(?:y|ie)", word) + ending for word in words)


class Categories:
    """The categories that a suite knows, each in the first spelling given."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_key: dict[str, str] = {}
        for name in names:
            self._by_key.setdefault(category_key(name), name)
        self._by_key.pop("", None)
        self._names = sorted(self._by_key.values(), key=lambda name: (-len(name), name))
        choices = "|".join(f"({_pattern(name)})" for name in self._names) or "(?!)"
        self._any = re.compile(
            rf"(?<![a-z0-9])(?<![a-z0-9][_/.])(?:{choices})(?![a-z0-9]|[_/.][a-z0-9])", re.I
        )

    def named(self, text: str) -> str | None:
        return self._by_key.get(category_key(text))

    def find(self, text: str) -> CategoryMention | None:
        """Returns the first category that tags the text, or else the first that is mentioned."""
        mentions = [self._mention(text, match) for match in self._any.finditer(text[:2000])]
        return min(mentions, key=lambda mention: not mention.is_tag, default=None)

    def _mention(self, text: str, match: re.Match[str]) -> CategoryMention:
        name = self.named(match[0]) or self._names[(match.lastindex or 1) - 1]
        before = text[max(0, match.start() - 20) : match.start()]
        closed = match[0].isupper() or _CLOSES_TAG.match(text, match.end())
        return CategoryMention(name, *match.span(), bool(closed and _OPENS_TAG.search(before)))
