"""Walks a report's outline, telling a group of findings from one finding with its details."""

import re

from ..categories import Categories
from ..matching.places import PATH
from ..matching.terms import read_terms
from ..results import ParsedReport, ReportedIssue
from . import phrases
from .drafts import Draft, Headings
from .fields import Field, field_in, role_of
from .outline import Node
from .titles import Title

_TITLES = ("heading", "label", "lead")
_ENTRIES = ("item", "row")


def findings_in_outline(root: Node, categories: Categories) -> ParsedReport:
    drafts = _OutlineReader(root, categories).drafts
    found = {draft: draft.finding() for draft in drafts if draft.is_finding()}
    detailed = [finding for draft, finding in found.items() if not _may_be_recap(draft)]
    covered = {finding.category for finding in detailed}
    known = set().union(*map(_subjects, detailed))
    # A recap counts only for what the rest of the report does not go into.
    counted = {
        draft: finding
        for draft, finding in found.items()
        if not (detailed and _may_be_recap(draft))
        or (finding.category and not covered & {None, finding.category})
        or (draft.scope.purpose == "advice" and _suggests_more(finding, known))
    }
    clear = (at for at, draft in enumerate(drafts) if phrases.says_nothing_found(draft.text))
    result = next(clear, 0)
    unclear = [
        draft.finding()
        for at, draft in enumerate(drafts)
        if draft not in counted and (draft in found or draft.is_unclear(at, result))
    ]
    # Beside findings, other text is about them unless it brings up a subject of its own.
    known.update(*map(_subjects, counted.values()))
    unclear = [each for each in unclear if not counted or _subjects(each) - known]
    return ParsedReport(list(counted.values()), unclear)


def _subjects(finding: ReportedIssue) -> set[str]:
    return {t.bucket for t in read_terms(f"{finding.text} {finding.support}").terms if t.strong}


def _suggests_more(advice: ReportedIssue, known: set[str]) -> bool:
    """Tells whether the passage cites a line and a name that no finding has."""
    reading = read_terms(advice.text)
    names = {term.bucket for term in reading.terms if term.kind == "name"}
    return reading.cites_line and bool(names) and not names & known


def _may_be_recap(draft: Draft) -> bool:
    """Tells whether a draft may repeat a finding, being in a summary or outside any category."""
    uncategorised = not (draft.category or draft.scope.category)
    return bool(draft.scope.purpose) or (draft.is_prose and uncategorised)


class _OutlineReader:
    def __init__(self, root: Node, categories: Categories) -> None:
        self._categories = categories
        headings = [node for node in root.children if node.kind == "heading"]
        self._document_title = headings[0] if len(headings) == 1 else None
        self.drafts = self._siblings(root.children, Headings())

    def _siblings(self, nodes: list[Node], scope: Headings) -> list[Draft]:
        drafts: list[Draft] = []
        # The draft that a field, a sample or a further sentence would belong to.
        current: Draft | None = None
        has_entries = any(node.kind in _ENTRIES and not self._field(node) for node in nodes)
        for node in nodes:
            field = self._field(node)
            if node.kind == "paragraph" and phrases.is_bare_none(node.text) and scope.category:
                # What came before "None." only explained the category.
                drafts = [draft for draft in drafts if not draft.is_prose]
            if node.kind == "code" or (field and field.role == "advice"):
                if current and (node.kind == "code" or not current.says_all_clear()):
                    current.add_nodes([node])
                elif field:
                    advice = node.children or [Node("paragraph", field.value)]
                    drafts += self._siblings(advice, scope._replace(purpose="advice"))
            elif node.kind == "row":
                drafts += self._row(node, scope, drafts[-1] if drafts else None)
                current = None
            elif field and field.role in ("meta", "count"):
                continue
            elif field and _continues(current, field, node):
                assert current
                current.add_nodes([node])
                current.is_prose &= field.role not in ("file", "category")
            elif field and not node.children:
                current = Draft(scope, self._categories)
                current.add_field(field)
                drafts.append(current)
            else:
                title = self._title(node, scope)
                if current and current.fields and not current.is_described and node.kind == "item":
                    # "File: src/auth.ts" above a list applies to all of it.
                    above = self._title(Node("paragraph", drafts.pop().text), scope)
                    above.category, above.is_certain = current.category, True
                    scope = scope.under(above)
                is_beside = has_entries or (drafts and scope.purpose == "cleared")
                follows = current and (current.fields or not has_entries)
                if node.kind == "paragraph" and current and follows and _runs_on(current, title):
                    current.add_nodes([node])
                elif node.kind == "paragraph" and is_beside and not _stands_alone(title):
                    # A remark after a list may close the report, whatever section it falls in.
                    remark = Headings(purpose="summary" if drafts else scope.purpose or "context")
                    drafts.append(self._whole(node, title, remark))
                    current = None
                elif self._is_group(node, title, scope):
                    drafts += self._siblings(node.children, self._inside(node, title, scope))
                    current = None
                else:
                    current = self._whole(node, title, scope)
                    drafts.append(current)
        return drafts

    def _field(self, node: Node) -> Field | None:
        field = field_in(node.text) if node.kind not in ("heading", "row", "code") else None
        return None if field and self._categories.named(field.name) else field

    def _title(self, node: Node, scope: Headings) -> Title:
        field = field_in(node.text)
        text = node.text
        if field and field.role in ("file", "category", "severity") and field.value:
            text = field.value
        is_label = bool(node.children) and len(node.text.split()) <= 4 and len(node.text) <= 50
        is_heading = node.kind in _TITLES or (node.kind == "item" and is_label)
        title = Title(text, self._categories, is_heading=is_heading, inherits=scope.is_certain)
        # "Finding 2: skipped rows" and "`runChecks` hangs" are no names of sections.
        is_claim = title.names_code or title.is_certain or title.is_serial
        is_claim |= any(role_of(c.text.partition(":")[0]) == "file" for c in node.children[:3])
        title.purpose = title.purpose if is_heading and not is_claim else None
        return title

    def _inside(self, node: Node, title: Title, scope: Headings) -> Headings:
        if node is self._document_title and not (title.is_certain and title.is_bare):
            # "Security review of src/app.ts" names the job, not each finding's category.
            alone = not any(child.kind == "heading" for child in node.children)
            inside = scope.under(title) if alone else scope
            return inside._replace(file=None, category=title.category if title.is_bare else None)
        return scope.under(title)

    def _whole(self, node: Node, title: Title, scope: Headings) -> Draft:
        is_section = node.kind in _TITLES and node is not self._document_title
        structured = node.kind == "item" or title.is_serial or (is_section and title.names_subject)
        structured |= any(child.kind in _ENTRIES or self._field(child) for child in node.children)
        draft = Draft(scope, self._categories, is_prose=not structured)
        draft.add_title(title)
        draft.add_nodes(node.children)
        if field := self._field(node):
            draft.fields.add(field.name)
        return draft

    def _row(self, node: Node, scope: Headings, previous: Draft | None) -> list[Draft]:
        values = [value for name, value in node.cells if role_of(name) not in ("serial", "line")]
        title = self._title(Node("paragraph", " ".join(values)), scope)
        counted = any(role_of(name) == "count" for name, _ in node.cells)
        if title.is_bare or not (scope.category or title.is_concrete):
            counted |= any(value.strip("*件 ").isdigit() for value in values)
        if counted and not (title.reading.cites_line or title.names_code):
            return []
        draft = Draft(scope, self._categories)
        draft.add_cells(node.cells)
        draft.category = draft.category or title.category
        if previous and any(role_of(name) == "category" and not v for name, v in node.cells):
            # A blank cell repeats the one above.
            draft.category = draft.category or previous.category
        return [draft]

    def _is_group(self, node: Node, title: Title, scope: Headings) -> bool:
        if not node.children:
            is_claim = title.is_concrete or phrases.alarms(title.text)
            return node.kind in _TITLES and (title.is_bare or not is_claim)
        if node is self._document_title and not title.is_certain:
            return True
        if title.purpose or (title.is_bare and not title.is_serial and node.kind != "item"):
            return True
        parts = [
            (child, self._title(child, scope.under(title)))
            for child in node.children
            if child.kind != "code" and not self._field(child) and not role_of(child.text)
        ]
        tagged = [own for child, own in parts if own.is_certain and not own.is_bare]
        tagged += [own for child, own in parts if own.is_certain and child.children]
        if len(tagged) > (1 if title.category or title.names_code else 0):
            return True
        if title.is_serial:
            return False
        entries = [(child, own) for child, own in parts if child.kind != "paragraph"]
        if node.kind == "item":
            return _item_is_group(node, title, entries)
        is_claim = title.names_code or title.reading.cites_line or len(title.reading.paths) > 1
        if is_claim:
            return len(entries) > 1 and bool(phrases.LISTING.search(title.reading.prose))
        if any(child.kind == "heading" and not own.purpose for child, own in entries):
            return True
        fields = [field.name for child in node.children if (field := self._field(child))]
        if fields:
            return len(set(fields)) < len(fields) or (len(entries) > 1 and not title.category)
        if not entries:
            return sum(_stands_alone(own) and bool(own.reading.paths) for _, own in parts) > 1
        concrete = sum(child.kind != "item" or own.is_concrete for child, own in entries)
        may_be_finding = title.is_numbered or scope.category or title.is_concrete
        return concrete * 2 > len(entries) or not may_be_finding or node.kind == "lead"


def _item_is_group(item: Node, title: Title, entries: list[tuple[Node, Title]]) -> bool:
    """Tells whether an item only says what its sub-items have in common."""
    if not entries or title.names_code or title.reading.cites_line:
        return False
    if title.is_bare and not title.reading.paths:
        return True
    if title.is_bare:
        return _are_parallel(entries)
    introduces = item.text.rstrip("*").endswith((":", "：")) and len(title.reading.paths) < 2
    return introduces and len(entries) > 1 and _are_parallel(entries)


def _are_parallel(entries: list[tuple[Node, Title]]) -> bool:
    """Tells whether every item has its own subject of one sort, as a list of findings does."""
    if all(child.kind == "row" or own.category or own.reading.cites_line for child, own in entries):
        return True
    titles = [own for _, own in entries]
    return all(own.names_subject for own in titles) or all(own.reading.paths for own in titles)


def _continues(current: Draft | None, field: Field, node: Node) -> bool:
    """Tells whether a field belongs to the previous finding, as it does until a name recurs."""
    if current is None or field.name in current.fields:
        return False
    if node.kind == "item" and not current.fields and not current.is_prose:
        # After a plain item, "Type: `Cart` (src/cart.ts)" is the next one.
        return field.role not in ("detail", "category") or not PATH.search(field.value)
    # "Issues:" starts a list of its own, where "Details:" follows a finding.
    return bool(field.value) or field.name not in ("issues", "problems", "findings")


def _runs_on(current: Draft, title: Title) -> bool:
    if title.is_certain or phrases.is_all_clear(title.text) or current.says_all_clear():
        return False
    if current.is_prose and not (current.fields or current.category or current.scope.category):
        return not title.reading.paths and bool(PATH.search(current.text))
    return bool(current.fields) or not (title.category or _starts_with_subject(title))


def _starts_with_subject(title: Title) -> bool:
    opening = re.sub(r"^[^\w`./]+", "", title.text)
    names = tuple(term.written for term in title.reading.terms if term.strong)
    return opening.startswith(("`", *names))


def _stands_alone(title: Title) -> bool:
    """Tells whether a paragraph is a finding, and not an introduction to its neighbours."""
    if title.category:
        return title.is_concrete
    return _starts_with_subject(title) and (title.reading.cites_line or title.names_code)
