"""Turns a rule's hits into findings that are safe to show and to store."""

from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from itertools import islice

from ..base.secrets import redact
from ..base.text import one_line
from ..messages import Message, catalogue, t
from ..skills.content import encodable
from .contents import TextFile
from .finding import WORST_FIRST, Finding, Hit, Level, Profile
from .rule import Rule

LIMIT_PER_FILE = 10
LIMIT_PER_RULE = 50
_HIT_LIMIT = 20_000
_EXCERPT_WIDTH = 120
_VALUE_WIDTH = 160
_SENTENCE_WIDTH = 600


class FindingBuilder:
    """Makes the findings of one skill, and limits how many each rule gives."""

    def __init__(self, files: Mapping[str, TextFile], profile: Profile) -> None:
        self._files = files
        self._profile: Profile = profile
        self._lines: dict[str, list[str]] = {}
        self._masked: dict[tuple[str, int], str] = {}
        self._occurrences: Counter[str] = Counter()
        # The hit behind each finding, by the finding's identity.
        self.hits: dict[str, Hit] = {}

    def findings(self, rule: Rule, hits: Iterable[Hit]) -> list[Finding]:
        if not (ranked := list(islice(hits, _HIT_LIMIT))):
            return []
        # Worst first, so that many mild hits cannot crowd out a serious one.
        ranked.sort(key=lambda hit: WORST_FIRST.index(self._level(rule, hit)))
        kept: list[Hit] = []
        per_file: Counter[str] = Counter()
        for hit in ranked:
            per_file[hit.file] += 1
            if per_file[hit.file] <= LIMIT_PER_FILE and len(kept) < LIMIT_PER_RULE:
                kept.append(hit)
        left_out = len(ranked) - len(kept)
        return [self._finding(rule, hit, left_out if hit is kept[-1] else 0) for hit in kept]

    def _level(self, rule: Rule, hit: Hit) -> Level:
        return hit.severity or rule.level(self._profile)

    def _finding(self, rule: Rule, hit: Hit, left_out: int) -> Finding:
        key = f"{rule.code}_{hit.variant}" if hit.variant else rule.code
        fix_key = f"{key}_fix" if f"{key}_fix" in catalogue(rule.area) else f"{rule.code}_fix"
        values = {name: _shown(value) for name, value in hit.values.items()}
        message = t(f"{rule.area}.{key}", **values)
        if left_out:
            message += t("checks.more", count=left_out)
        line = self._masked_line(hit) if hit.span or hit.line > 1 else ""
        excerpt, column, width = _excerpt(line, hit.span)
        subject = line if hit.span else ""
        if hit.subject is not None:
            subject = redact(hit.subject)
        severity, identity = self._level(rule, hit), self._identity(key, hit.file, subject)
        self.hits[identity] = hit
        return Finding(
            code=rule.code,
            severity=severity,
            file=encodable(hit.file),
            line=hit.line,
            message=message,
            fix=t(f"{rule.area}.{fix_key}", **values),
            excerpt=excerpt,
            column=column,
            width=width,
            identity=identity,
            stops_working=(rule.stops_working or hit.stops_working) and severity != "info",
            reference=hit.reference,
        )

    def _masked_line(self, hit: Hit) -> str:
        if hit.file not in self._files:
            return ""
        if hit.file not in self._lines:
            self._lines[hit.file] = self._files[hit.file].text.split("\n")
        place = (hit.file, hit.line)
        if place not in self._masked:
            # Masked whole, before it is cut: half a secret is no longer recognised.
            self._masked[place] = redact("".join(self._lines[hit.file][hit.line - 1 : hit.line]))
        return self._masked[place]

    def _identity(self, key: str, file: str, subject: str) -> str:
        fault = ascii((key, file, " ".join(subject.split())))
        self._occurrences[fault] += 1
        return blake2b(f"{fault}{self._occurrences[fault]}".encode(), digest_size=8).hexdigest()


def _shown(value: object) -> object:
    if isinstance(value, int | float):
        return value
    width = _SENTENCE_WIDTH if isinstance(value, Message) else _VALUE_WIDTH
    return _visible(one_line(redact(str(value)), width))


def _visible(text: str) -> str:
    """Returns the text at the same length, with a mark for each character that would not show."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def _excerpt(line: str, span: tuple[int, int] | None) -> tuple[str, int, int]:
    """Returns the part of the line around the span, with the span's column and width there."""
    start, end = span or (0, 0)
    offset = 0 if min(end, len(line)) < _EXCERPT_WIDTH else max(start - _EXCERPT_WIDTH // 4, 0)
    shown = _visible(line[offset : offset + _EXCERPT_WIDTH])
    if offset:
        shown = "…" + shown[1:]
    if len(line) > offset + _EXCERPT_WIDTH:
        shown = shown[:-1] + "…"
    width = min(end - offset, len(shown)) - (start - offset)
    return (shown, start - offset + 1, width) if width > 0 else (shown, 0, 0)
