"""Splits a heading or the first line of an item into its category and the rest."""

import re

from ..categories import Categories
from ..matching.terms import read_terms
from . import phrases
from .fields import role_of

_CAPITALS = r"(?P<name>[A-Z][A-Z0-9]++(?:_[A-Z0-9]++)*+)"
_IN_HEADING = re.compile(rf"(?:^\W*|[\[(（【]){_CAPITALS}(?=[`*\s]*(?:$|[^\w\s./]|\d|- ))")
_IN_ITEM = re.compile(rf"(?:^[^\w`]*|[\[【]){_CAPITALS}(?=\*\*|[\]】:：]| [-—–|(] ?)")
_NO_CATEGORY = re.compile("NOTES?|TODO|README|PASS(?:ED)?|FAIL(?:ED)?|NONE|GET|POST|PUT|DELETE|..?")
# A few words in brackets that explain a category or a severity.
_GLOSS = re.compile(r"(?<=\S) ?[(（](?:[ぁ-鿿]{1,12}|[A-Za-z]+(?: [A-Za-z]+){0,2})[)）]$")


class Title:
    def __init__(
        self, source: str, categories: Categories, *, is_heading: bool, inherits: bool
    ) -> None:
        text = phrases.NUMBERING.sub("", phrases.SERIAL.sub("", source))
        unglossed = _GLOSS.sub("", text).strip()
        label = re.sub(r"^\W+", "", unglossed)
        is_name = re.fullmatch(_CAPITALS, label) or phrases.SEVERITY.fullmatch(label)
        if is_heading and is_name and not categories.find(text.removeprefix(unglossed)):
            text = unglossed
        self.category: str | None = None
        if (mention := categories.find(text)) and mention.is_tag:
            self.category, text = mention.category, _without(text, mention.start, mention.end)
        # Only a known tag replaces an inherited category: CACHE_TTL is a name.
        elif not inherits and (unknown := _unknown_category(text, is_heading)):
            self.category, text = unknown["name"], _without(text, *unknown.span("name"))
        self.text = " ".join(text.replace("**", "").split()).strip(" :：—–|").removeprefix("- ")
        self.is_serial = bool(phrases.SERIAL.search(source))
        self.counts = [
            int(n[:9]) for c in phrases.COUNT.findall(text) for n in re.findall(r"\d+", c)
        ]
        self.reading = read_terms(uncounted := phrases.COUNT.sub(" ", self.text))
        self.has_severity = bool(phrases.SEVERITY.search(self.reading.prose))
        rest = phrases.SEVERITY.sub("", self.reading.prose)
        self.section: phrases.Section | None = phrases.section_of(rest)
        names_code = any(term.strong and term.kind != "path" for term in self.reading.terms)
        self.is_concrete = names_code or bool(self.reading.paths) or "`" in uncounted
        # Nothing but a category, a severity, a count, a file or the name of a section.
        is_label = bool(self.section) or not (re.search(r"[^\W_]", rest) or names_code)
        self.is_bare = is_label and not (self.reading.cites_line or self.reading.paths[1:])


def _unknown_category(text: str, is_heading: bool) -> re.Match[str] | None:
    for match in (_IN_HEADING if is_heading else _IN_ITEM).finditer(text):
        words = phrases.SEVERITY.sub("", match["name"].replace("_", " ")).strip()
        if not (
            _NO_CATEGORY.fullmatch(words) or phrases.section_of(words) or role_of(words or "#")
        ):
            return match
    return None


def _without(text: str, start: int, end: int) -> str:
    before, after = text[:start].rstrip("*` "), text[end:].lstrip("*`")
    if before.endswith(("[", "(", "（", "【")) and after.startswith(("]", ")", "）", "】")):
        before, after = before[:-1], after[1:]
    # A backtick that belonged to a neighbour must keep its partner.
    return f"{before}{'`' * (before.count('`') % 2)} {after}"
