"""Collects the parts of one finding."""

import re
from collections.abc import Iterable

from ...base.text import one_line, unmasked_line
from ..categories import Categories
from ..results import ReportedIssue
from . import phrases
from .fields import Role, field_in, role_of
from .outline import TEXT_LIMIT, Node


class Draft:
    def __init__(self, categories: Categories, category: str | None, file: str | None) -> None:
        """`category` and `file` are those of the headings above."""
        self._categories = categories
        self._inherited = category
        self._file = file
        self.category: str | None = None
        self.roles: set[Role] = set()
        self.lines: list[str] = []
        self._support: list[str] = []

    def add_field(self, role: Role, value: str) -> None:
        self.roles.add(role)
        value = value.strip("* ")
        if role == "category" and (mention := self._categories.find(value)):
            self.category = mention.category
            self.lines.append(value[mention.end :].strip("`*]) "))
        elif role == "category" and not (self.category or self._inherited):
            self.category = one_line(value.strip("`[] "), 100) or None
        elif role == "advice":
            self._support.append(value)
        elif role == "line":
            self.lines.append(f"L{value}" if value[:1].isdigit() else value)
        elif role != "serial" and not phrases.SEVERITY.fullmatch(value):
            self.lines.append(value)

    def add_cells(self, cells: Iterable[tuple[str, str]]) -> None:
        """Adds a table's row or a JSON object. Any cell may hold the category."""
        for name, value in cells:
            is_category = not self.category and self._categories.named(value)
            self.add_field("category" if is_category else role_of(name) or "detail", value)

    def add_nodes(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            field = field_in(node.text)
            role = field.role if field else role_of(node.text) if node.children else None
            if node.kind == "code" or role == "advice":
                self._support += [each.text for each in (node, *node.walk())]
                continue
            if field:
                self.add_field(field.role, field.value)
            elif not role:
                self.lines += [node.text, *(value for _, value in node.cells)]
            self.add_nodes(node.children)

    def finding(self) -> ReportedIssue:
        lines = [line.replace("**", "") for line in self.lines if re.search(r"[^\W_]", line)]
        text = unmasked_line(" · ".join(lines), TEXT_LIMIT)
        if self._file and self._file not in text:
            text = f"{self._file}: {text}"
        support = unmasked_line(" ".join(self._support), TEXT_LIMIT)
        return ReportedIssue(self.category or self._inherited, text, support)
