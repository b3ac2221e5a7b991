"""Reads findings from a JSON report."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base.errors import WardenError
from ...base.json_values import load_json
from ...messages import message
from ..categories import Categories
from ..results import ParsedReport, ReportedIssue
from . import phrases
from .drafts import Draft, Headings
from .fields import role_of
from .outline import TEXT_LIMIT
from .titles import Title

ENTRY_LIMIT = 20_000
_LIST_KEYS = ("findings", "issues", "problems", "results", "vulnerabilities")
JSON_START = re.compile(r'\s*+(?:\{\s*+(?:["}]|$)|\[\s*+(?:[{"\]]|$))')


def findings_in_json(text: str, categories: Categories, path: Path) -> ParsedReport:
    try:
        document = _decode(text)
        entries = list(_entries(_list_of(document), Headings(), categories))
        if len(entries) > ENTRY_LIMIT:
            raise WardenError(message("scoring.too_many_findings", path=path, limit=ENTRY_LIMIT))
        drafts = [_draft(entry, scope, categories) for entry, scope in entries]
    except (ValueError, RecursionError) as error:
        raise WardenError(message("scoring.report_bad_json", path=path, cause=error)) from error
    except TypeError as error:
        raise WardenError(message("scoring.report_no_list", path=path)) from error
    if reported := [d for d in drafts if not (d.is_cleared or phrases.is_bare_none(d.text))]:
        return ParsedReport([draft.finding() for draft in reported])
    # An empty list says little if a summary or another list goes on to name a problem.
    said = [value[:TEXT_LIMIT] for _, value in _cells("", document)]
    signs = (phrases.alarms, phrases.REJECTION.search, phrases.FLAG.search)
    doubts = (text for text in said if any(sign(text) for sign in signs))
    return ParsedReport([], [ReportedIssue(None, text) for text in doubts])


def _decode(text: str) -> Any:
    try:
        return load_json(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return [load_json(line) for line in text.split("\n") if line.strip()]


def _list_of(document: Any) -> Any:
    if isinstance(document, list):
        return document
    by_name = {key.lower(): value for key, value in document.items()}
    keys = (*_LIST_KEYS, "comments", "warnings")
    lists = [by_name[key] for key in keys if isinstance(by_name.get(key), list | dict)]
    # An empty list beside an error is a run that failed, not a clean result.
    if not lists or (by_name.get("error") and not any(lists)):
        raise TypeError
    entries = [entry for each in lists if isinstance(each, list) for entry in each]
    return entries or next(filter(None, lists), [])


def _entries(
    listed: Any, scope: Headings, categories: Categories
) -> Iterator[tuple[Any, Headings]]:
    """Yields the findings with their headings, from any grouping by category, file or severity."""
    if isinstance(listed, dict):
        for key, group in listed.items():
            title = Title(key, categories, is_heading=True, inherits=scope.is_certain)
            yield from _entries(group, scope.under(title), categories)
        return
    if not isinstance(listed, list):
        raise TypeError
    for entry in listed:
        if not isinstance(entry, dict | str):
            raise TypeError
        nested = [key for key in _LIST_KEYS if isinstance(entry, dict) and key in entry]
        if isinstance(entry, dict) and nested and isinstance(entry[nested[0]], list):
            shared = _draft({k: v for k, v in entry.items() if k != nested[0]}, scope, categories)
            title = Title(" ".join(shared.lines), categories, is_heading=False, inherits=True)
            title.category = shared.category
            yield from _entries(entry[nested[0]], scope.under(title), categories)
        else:
            yield entry, scope


def _draft(entry: dict[str, Any] | str, scope: Headings, categories: Categories) -> Draft:
    draft = Draft(scope, categories)
    if isinstance(entry, str):
        draft.add_title(Title(entry, categories, is_heading=False, inherits=False))
    else:
        # `category` comes before `type`, which may then mean something else.
        draft.add_cells(sorted(_cells("", entry), key=lambda cell: cell[0].lower() != "category"))
    return draft


def _cells(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        inherited = role_of(name) in ("advice", "line")
        for key, inner in value.items():
            yield from _cells(name if inherited else key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _cells(name, inner)
    elif isinstance(value, str) or (type(value) in (int, float) and role_of(name)):
        yield name, str(value)
