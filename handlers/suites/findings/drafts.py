"""Collects the parts of a possible finding, and decides whether they make a finding."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...base.text import one_line, unmasked_line
from ..categories import Categories
from ..matching.places import DESCRIBES_PROJECT
from ..matching.terms import read_terms
from ..results import ReportedIssue
from . import phrases
from .fields import Field, field_in, role_of
from .outline import TEXT_LIMIT, Node
from .titles import Title


class Headings(NamedTuple):
    """What the headings above say about everything under them."""

    category: str | None = None
    is_certain: bool = False
    file: str | None = None
    purpose: phrases.Purpose | None = None
    in_findings: bool = False

    def under(self, title: Title) -> "Headings":
        paths = title.reading.paths
        # "Findings" starts afresh, even as a bold line under a section of another sort.
        afresh = title.opens_findings or (title.category and self.purpose == "summary")
        return Headings(
            title.category or self.category,
            title.is_certain if title.category else self.is_certain,
            paths[0].written if paths else self.file,
            title.purpose or (None if afresh and self.purpose != "cleared" else self.purpose),
            self.in_findings or title.opens_findings,
        )


class Draft:
    def __init__(self, scope: Headings, categories: Categories, *, is_prose: bool = False) -> None:
        self.scope = scope
        self.categories = categories
        # Running text has to say that something is wrong; a list item only has to be listed.
        self.is_prose = is_prose
        self.category: str | None = None
        self.lines: list[str] = []
        self.support: list[str] = []
        self.fields: set[str] = set()
        self.is_cleared = False
        self.is_flagged = False
        self.is_described = False
        self.has_fix = False
        self.has_unknown_status = False

    @property
    def text(self) -> str:
        return " ".join(self.lines)[:TEXT_LIMIT]

    def add_title(self, title: Title) -> None:
        self.category = self.category or title.category
        self.lines.append(title.text)
        self.is_described = True

    def add_field(self, field: Field) -> None:
        self.fields.add(field.name)
        value = field.value.strip("* ")
        self.is_flagged |= bool(phrases.FLAG.search(value))
        self.is_flagged |= field.role == "severity" and bool(phrases.SEVERITY.search(value))
        self.is_cleared |= field.role == "severity" and value.lower() in ("praise", "positive")
        if field.role == "category":
            self._add_category(value)
        elif field.role == "advice":
            self.support.append(value)
            self.has_fix = bool(phrases.sentences(value)) and not phrases.concludes(value)
        elif field.role == "line":
            self.lines.append(f"L{value}" if value[:1].isdigit() else value)
        elif field.role == "status" and phrases.is_all_clear(value):
            self.is_cleared = True
            self.support.append(value)
        elif field.role in ("file", "detail", "status"):
            self.lines.append(value)
            self.is_described |= field.role != "file"
            self.has_unknown_status |= field.role == "status" and not phrases.reassures(value)

    def add_cells(self, cells: Iterable[tuple[str, str]]) -> None:
        """Adds a table's row or a JSON object. Any cell may hold the category."""
        for name, value in cells:
            role = role_of(name) or "detail"
            if role != "category" and not self.category and self.categories.named(value):
                role = "category"
            elif role == "detail" and phrases.SEVERITY.fullmatch(value.strip("* ")):
                role = "severity"
            self.add_field(Field(role, name, value))

    def add_nodes(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            field = field_in(node.text)
            is_title = node.kind in ("heading", "label", "lead")
            role = field.role if field else role_of(node.text) if is_title else None
            if node.kind == "code" or role == "advice":
                self.support += [each.text for each in (node, *node.walk())]
                continue
            if field:
                self.add_field(field)
            elif not role:
                self.lines += [node.text, *(value for _, value in node.cells)]
            self.add_nodes(node.children)

    def _add_category(self, value: str) -> None:
        mention = self.categories.find(value)
        if mention:
            self.category = mention.category
            self.lines.append(value[mention.end :].strip("`*]) "))
        elif self.category or self.scope.is_certain:
            # Under a category, "Type: function" is about something else.
            self.lines.append(value)
        else:
            self.category = one_line(value.strip("`[] "), 100) or None

    def finding(self) -> ReportedIssue:
        lines = [line.replace("**", "") for line in self.lines if re.search(r"[^\W_]", line)]
        text = unmasked_line(" · ".join(lines), TEXT_LIMIT)
        if self.scope.file and self.scope.file not in text:
            text = f"{self.scope.file}: {text}"
        support = unmasked_line(" ".join(self.support), TEXT_LIMIT)
        return ReportedIssue(self.category or self.scope.category, text, support)

    def says_all_clear(self) -> bool:
        said = [line for line in self.lines if line.strip()]
        if self.is_cleared or phrases.is_all_clear(" | ".join(said)[:TEXT_LIMIT]):
            return True
        if self.is_flagged:
            return False
        # "README.md | none", or a title with "None found." under it.
        rest = [line for line in said if not phrases.is_bare_none(line)]
        if len(rest) == len(said) and not (len(said) == 2 and phrases.is_all_clear(said[1])):
            return False
        reading = read_terms(" ".join(rest)[:TEXT_LIMIT])
        specific = reading.cites_line or any(term.kind != "path" for term in reading.terms)
        specific |= len(rest) > 1 and bool(self.scope.category) and bool(reading.paths)
        return not specific

    def is_finding(self) -> bool:
        text, scope = self.text, self.scope
        title = Title(text, self.categories, is_heading=False, inherits=True)
        located = bool(title.reading.paths or scope.file)
        is_count = title.is_bare and (not title.reading.paths or phrases.COUNT.search(text))
        if is_count or scope.purpose == "cleared" or self.says_all_clear():
            return False
        if self.is_flagged and not self.is_prose:
            return True
        alarms = phrases.alarms(text)
        if phrases.is_narration(text) or (phrases.ADVICE.search(text) and not title.is_concrete):
            return False
        if scope.purpose:
            cites = title.reading.cites_line and scope.purpose == "advice"
            listed = located and not self.is_prose and scope.purpose != "context"
            return listed and (alarms or cites or bool(self.category))
        complains = alarms or bool(phrases.PROBLEM.search(text))
        if self.category or scope.category:
            return not self.is_prose or title.is_concrete or complains
        if self.is_prose or not self.is_described:
            cites = title.reading.cites_line and not phrases.reassures(text)
            return located and (alarms or cites)
        # "Docs: README.md" says what was read.
        only_paths = self.fields and not re.search(r"\b\w++(?!/)", title.reading.prose)
        if only_paths or (phrases.PRAISE.search(text) and not (complains or scope.in_findings)):
            return title.reading.cites_line and bool(only_paths)
        return located or self.has_fix or (scope.in_findings and (title.names_subject or alarms))

    def is_unclear(self, position: int, result: int) -> bool:
        """Tells whether a non-finding may report a problem. `result` is where "none" is said."""
        text, purpose = " | ".join([*self.lines, *self.support])[:TEXT_LIMIT], self.scope.purpose
        if purpose == "cleared":
            return False
        title = Title(text, self.categories, is_heading=False, inherits=True)
        if self.is_cleared or (purpose == "context" and not self.is_prose):
            # "SQL injection" names a check. What is said after such a label may be its result.
            said = re.split(r": |：| \| ", text, maxsplit=1)[1:] or [text] * title.is_concrete
            doubts = phrases.RESERVATION.search(text) or phrases.FLAG.search(text)
            fails = self.has_unknown_status or any(map(phrases.alarms, said))
            return bool(doubts) or (fails and not self.is_cleared)
        in_source = any(not DESCRIBES_PROJECT.search(path.key) for path in title.reading.paths)
        advises = purpose == "advice" or phrases.ADVICE.search(text)
        if phrases.alarms(text) or (advises and (in_source or title.names_code or "()" in text)):
            return True
        is_label = title.is_bare or (self.fields and len(title.reading.prose) < 25)
        # Before it gives its result, a report may describe the project.
        opens = purpose == "summary" or (position == 0 and self.is_prose and len(self.lines) == 1)
        if is_label or (opens and position < result) or purpose == "context":
            return False
        # One reassuring sentence does not speak for the next.
        parts = phrases.sentences(self.text) if self.is_prose or purpose == "advice" else [text]
        if len(parts) < 2 and (self.says_all_clear() or phrases.is_narration(text)):
            return False
        if self.scope.in_findings and not (purpose or self.is_prose):
            return not phrases.PRAISE.search(text)
        return not all(map(phrases.reassures, parts))
