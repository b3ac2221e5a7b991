"""Sorts every block of a report into findings, fixed phrases and text that rules cannot read."""

import re
from typing import NamedTuple

from ..categories import Categories
from ..matching.places import PATH
from ..results import ParsedReport
from . import phrases
from .drafts import Draft
from .fields import field_in, role_of
from .outline import TEXT_LIMIT, Node
from .titles import Title

# Dates, numbers, versions, paths and names in code.
_PLAIN_VALUES = re.compile(
    rf"(?:(?:{PATH.pattern})|`[^`\s]++`|[\w.]*+(?:[-/][\w.]*+)++|v?\d[\d.:TZ+]*+|UTC|JST|files"
    r"|[\s,、*()（）年月日件])++",
    re.X | re.A,
)
_SUBJECT = re.compile(r"(?:[:：—–]| for| of| -) *(?P<name>\S+)$")
_PLACES = re.compile(r" (?:in|between) (?P<names>.+?)\.?$")
_TARGET = re.compile("target|対象(?:ファイル)?", re.I)


class _Scope(NamedTuple):
    """What the headings above say about everything under them."""

    category: str | None = None
    file: str | None = None
    section: phrases.Section = "neutral"


class ReportReader:
    def __init__(self, categories: Categories) -> None:
        self.categories = categories
        self._report = ParsedReport([])
        # The highest count of findings that the report gives, and the text that gives it.
        self._claimed = 0, ""
        self._says_none = False

    def result(self) -> ParsedReport | None:
        """Returns what was read, or None if the report has neither a finding nor any result."""
        report, (count, text) = self._report, self._claimed
        if count > len(report.findings):
            report.unclear.append(text)
        has_result = report.findings or report.unclear or report.remarks or self._says_none
        return report if has_result else None

    def read(self, nodes: list[Node], scope: _Scope | None = None) -> None:
        for node in nodes:
            (self._row if node.kind == "row" else self._block)(node, scope or _Scope())

    def note_none(self) -> None:
        self._says_none = True

    def note_count(self, count: int, text: str) -> None:
        self._claimed = max(self._claimed, (count, text))
        self._says_none |= not count

    def note_unclear(self, text: str, *, is_remark: bool = False) -> None:
        (self._report.remarks if is_remark else self._report.unclear).append(text)

    def note_draft(self, draft: Draft) -> None:
        finding = draft.finding()
        is_none = all(map(phrases.says_nothing_found, filter(None, draft.lines)))
        is_unread = not finding.text or sum(map(len, draft.lines)) >= TEXT_LIMIT
        if is_unread or is_none or phrases.SOUNDS_FINE.search(" ".join(draft.lines)):
            self.note_unclear(finding.text or finding.support or finding.category or "")
        else:
            self._report.findings.append(finding)

    def is_fact(self, name: str, value: str) -> bool:
        """Reads a labelled value such as a date or a count, and tells whether it was one."""
        role, label = role_of(name), Title(name, self.categories, is_heading=True, inherits=False)
        if role == "meta":
            return (value.isalnum() and value.isascii()) or bool(_PLAIN_VALUES.fullmatch(value))
        if role not in ("count", "status") and not (name and label.is_bare):
            return False
        if count := re.fullmatch(r"\**(\d{1,9}) ?件?\**", value):
            self.note_count(int(count[1]), f"{name}: {value}")
        elif phrases.says_nothing_found(value):
            self.note_none()
        return bool(count) or phrases.says_nothing_found(value)

    def _block(self, node: Node, scope: _Scope) -> None:
        if node.kind == "code":
            self._leave(node, scope)
        elif self._is_fixed_phrase(node.text, scope):
            self.read(node.children, scope)
        else:
            self._titled(node, scope)

    def _is_fixed_phrase(self, text: str, scope: _Scope) -> bool:
        places = _PLACES.search(text)
        if places and not _PLAIN_VALUES.fullmatch(re.sub(" (?:and|or) ", " ", places["names"])):
            places = None
        if phrases.says_nothing_found(text[: places.start()] if places else text):
            self.note_none()
            return True
        name, value = [*re.split(r":(?!\d)|：", text, maxsplit=1), ""][:2]
        if scope == _Scope() and _TARGET.fullmatch(name.strip("* ")):
            name = "scope"
        is_file = scope.section == "files" and _PLAIN_VALUES.fullmatch(text)
        is_fact = value.strip("* ") and self.is_fact(name.strip("* "), value.strip("* "))
        return bool(is_file or is_fact) or phrases.says_carry_on(text)

    def _titled(self, node: Node, scope: _Scope) -> None:
        is_heading, text, field = node.kind == "heading", node.text, field_in(node.text)
        if is_heading and field and field.role in ("file", "category", "severity"):
            text = field.value
        elif is_heading and (subject := _SUBJECT.search(text)):
            # "Sync report for shop-api" is a title like any other.
            is_title = phrases.section_of(text[: subject.start()]) == "neutral"
            if is_title and _PLAIN_VALUES.fullmatch(subject["name"]):
                text = text[: subject.start()]
        is_label = is_heading or bool(node.children)
        title = Title(text, self.categories, is_heading=is_label, inherits=bool(scope.category))
        has_fields = any(field_in(child.text) for child in node.children if not child.children)
        is_entry = title.is_serial or (has_fields and not is_heading)
        if title.is_bare and (is_label or title.counts) and not is_entry:
            self._group(node, title, scope)
            return
        draft = Draft(self.categories, scope.category, scope.file)
        draft.category = title.category
        if field and not title.category:
            draft.add_field(field.role, field.value)
        else:
            draft.lines.append(title.text)
        draft.add_nodes(node.children)
        is_tagged = bool(draft.category) or title.is_serial or "file" in draft.roles
        is_located = title.is_concrete and (scope.section == "findings" or title.reading.cites_line)
        is_listed = node.kind != "paragraph" and (is_located or (scope.category and not is_heading))
        # A heading over several items may name a group, or one finding with its details.
        parts = [c for c in node.children if not (field_in(c.text) or role_of(c.text))]
        kinds = ("heading", "item", "row") if is_heading else ("heading",)
        is_doubtful = any(part.kind in kinds for part in parts)
        # A field on its own may belong to the finding before it.
        is_doubtful |= bool(
            field and not (node.children or title.category or field.role == "detail")
        )
        if (
            (is_tagged or is_listed)
            and not is_doubtful
            and scope.section in ("findings", "neutral")
        ):
            self.note_draft(draft)
        else:
            self._leave(node, scope)

    def _group(self, node: Node, title: Title, scope: _Scope) -> None:
        for count in title.counts:
            self.note_count(count, node.text)
        if title.reading.paths and not (node.children or title.counts):
            self._leave(node, scope)
        section = title.section or scope.section
        if not title.section and (title.category or title.has_severity or title.reading.paths):
            # A report without levels may go on to its findings under the summary.
            is_new = section == "neutral" or (section == "summary" and node.kind == "heading")
            section = "findings" if is_new else section
        file = title.reading.paths[0].written if title.reading.paths else scope.file
        self.read(node.children, _Scope(title.category or scope.category, file, section))

    def _row(self, node: Node, scope: _Scope) -> None:
        cells = [(name, value) for name, value in node.cells if value]
        label, *values = [value for name, value in cells if role_of(name) != "serial"] or [""]
        # A table's header is text too, and a table without rows has no other.
        for name in dict.fromkeys(name for name, _ in node.cells if not role_of(name)):
            if not (cells and len(name.split()) < 3):
                self.note_unclear(name)
        if not label or all(map(phrases.says_nothing_found, [label, *values])):
            self.note_none()
        elif not (values and all(self.is_fact(label, value) for value in values)):
            draft = Draft(self.categories, scope.category, scope.file)
            draft.add_cells(cells)
            title = Title(" ".join(draft.lines), self.categories, is_heading=False, inherits=True)
            is_listed = title.is_concrete and scope.section == "findings"
            is_finding = draft.category or scope.category or is_listed or title.reading.cites_line
            is_summary = title.is_bare or any(role_of(name) == "count" for name, _ in cells)
            if is_finding and not is_summary and scope.section in ("findings", "neutral"):
                self.note_draft(draft)
            else:
                self._leave(node, scope)

    def _leave(self, node: Node, scope: _Scope) -> None:
        for each in (node, *node.walk()):
            if text := each.text or " | ".join(value for _, value in each.cells):
                self.note_unclear(text, is_remark=scope.section in ("summary", "advice"))
