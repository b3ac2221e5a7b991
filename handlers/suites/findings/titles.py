"""Splits a heading or the first line of an item into its category and the rest."""

import re

from ..categories import Categories
from ..matching.terms import read_terms
from . import phrases
from .fields import role_of

_CAPITALS = r"(?P<name>[A-Z][A-Z0-9]++(?:_[A-Z0-9]++)*+)"
_IN_HEADING = re.compile(
    rf"(?:^\W*|[\[(（【]|[:：]\W*){_CAPITALS}(?=[`*_\s]*(?:$|[^\w\s./]|\d|- ))"
)
_IN_ITEM = re.compile(rf"(?:^[^\w`]*|[\[【]){_CAPITALS}(?=\*\*|[\]】:：]| [-—–|(] ?)")
_NO_CATEGORY = re.compile(
    "NOTES?|TODO|README|CHANGELOG|OK|PASS(?:ED)?|FAIL(?:ED)?|NONE|NG|GET|POST|PUT|PATCH|DELETE"
    "|APPENDIX|ANALYSIS|INTRODUCTION|OBSERVATIONS|REFERENCES|CAUTION|[A-Z0-9]{1,2}"
)
_GLOSS = re.compile(r"[(（][^()（）]*[)）]")
_FILLER = re.compile(r"\b(?:in|category|file)\b|[\W_の]|カテゴリ|ファイル", re.I)


class Title:
    def __init__(
        self, source: str, categories: Categories, *, is_heading: bool, inherits: bool
    ) -> None:
        # Only a known tag replaces an inherited category: CACHE_TTL is a name.
        text = phrases.NUMBERING.sub("", phrases.SERIAL.sub("", source))
        mention = categories.find(text)
        self.category: str | None = None
        # Whether the category is one of the suite's, set apart as a label.
        self.is_certain = bool(mention and mention.is_tag)
        if mention and mention.is_tag:
            self.category, text = mention.category, _without(text, mention.start, mention.end)
        elif not inherits:
            if unknown := _unknown_category(text, is_heading):
                self.category, text = unknown["name"], _without(text, *unknown.span("name"))
            elif mention and is_heading and len(text) < 2 * (mention.end - mention.start) + 8:
                self.category = mention.category
        text = " ".join(text.replace("**", "").split()).strip(" :：—–|").removeprefix("- ")
        if phrases.UPPER_SNAKE.fullmatch(text) and phrases.purpose_of(text.replace("_", " ")):
            text = text.replace("_", " ")
        self.text = text
        self.reading = reading = read_terms(phrases.COUNT.sub(" ", text))
        self.names_code = any(term.strong and term.kind != "path" for term in reading.terms)
        # A plain word written as code, such as `logout`, is a subject too.
        has_name = any(term.kind == "name" for term in reading.terms)
        self.names_subject = self.names_code or (has_name and ("`" in text or "()" in text))
        self.is_concrete = self.names_code or bool(reading.paths) or "`" in text
        leftover = _GLOSS.sub("", reading.prose).replace("_", " ")
        words = _FILLER.sub("", phrases.LISTING.sub("", phrases.SEVERITY.sub("", leftover)))
        # Nothing but a category, a severity, a count or a file.
        self.is_bare = not (words or self.names_code or reading.cites_line or reading.paths[1:])
        has_purpose = not (self.is_certain and self.is_bare) and not reading.cites_line
        purpose = phrases.purpose_of(reading.prose.replace("_", " ")) if has_purpose else None
        self.purpose: phrases.Purpose | None = purpose
        self.is_serial = bool(phrases.SERIAL.search(source))
        self.is_numbered = bool(phrases.NUMBERING.search(source))
        self.opens_findings = bool(phrases.LISTING.search(text) or phrases.SEVERITY.search(text))


def _unknown_category(text: str, is_heading: bool) -> re.Match[str] | None:
    for match in (_IN_HEADING if is_heading else _IN_ITEM).finditer(text):
        words = match["name"].replace("_", " ")
        meaning = phrases.LISTING.sub("", phrases.SEVERITY.sub("", words)).strip()
        if meaning and not (
            _NO_CATEGORY.fullmatch(meaning) or phrases.purpose_of(words) or role_of(words)
        ):
            return match
    return None


def _without(text: str, start: int, end: int) -> str:
    before, after = text[:start].rstrip("*` "), text[end:].lstrip("*`")
    if before.endswith(("[", "(", "（", "【")) and after.startswith(("]", ")", "）", "】")):
        before, after = before[:-1], after[1:]
    # A backtick that belonged to a neighbour must keep its partner.
    return f"{before}{'`' * (before.count('`') % 2)} {after}"
