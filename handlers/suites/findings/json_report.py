"""Reads findings from a JSON report."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base.errors import WardenError
from ...base.json_values import load_json
from ...messages import message
from . import phrases
from .drafts import Draft
from .fields import role_of
from .outline import TEXT_LIMIT
from .sections import ReportReader

ENTRY_LIMIT = 20_000
_LIST_KEYS = (
    "findings",
    "issues",
    "problems",
    "results",
    "vulnerabilities",
    "comments",
    "warnings",
)
JSON_START = re.compile(r'\s*+(?:\{\s*+(?:["}]|$)|\[\s*+(?:[{"\]]|$))')


def read_json(text: str, reader: ReportReader, path: Path) -> None:
    try:
        document = load_json(text)
        fields = document if isinstance(document, dict) else {"findings": document}
        lists = {k: v for k, v in fields.items() if k.lower() in _LIST_KEYS and isinstance(v, list)}
        entries = [entry for each in lists.values() for entry in each]
        if not lists or not all(isinstance(entry, dict | str) for entry in entries):
            raise WardenError(message("scoring.report_no_list", path=path))
        if len(entries) > ENTRY_LIMIT:
            raise WardenError(message("scoring.too_many_findings", path=path, limit=ENTRY_LIMIT))
        drafts = [_draft(entry, reader) for entry in entries]
        others = [(k, cell) for k in fields if k not in lists for cell in _cells(k, fields[k])]
    except (ValueError, RecursionError) as error:
        raise WardenError(message("scoring.report_bad_json", path=path, cause=error)) from error
    reader.note_none()
    for draft in drafts:
        reader.note_draft(draft)
    for key, (name, value) in others:
        if not reader.is_fact(name, value):
            reader.note_unclear(f"{name}: {value}", is_remark=phrases.section_of(key) == "summary")


def _draft(entry: dict[str, Any] | str, reader: ReportReader) -> Draft:
    draft = Draft(reader.categories, None, None)
    # `category` comes before `type`, which may then mean something else.
    cells = sorted(_cells("detail", entry), key=lambda cell: cell[0].lower() != "category")
    draft.add_cells(cell for cell in cells if role_of(cell[0]) or not cell[1].isdigit())
    return draft


def _cells(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        inherited = role_of(name) in ("advice", "line")
        for key, inner in value.items():
            yield from _cells(name if inherited else key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _cells(name, inner)
    elif value not in (None, ""):
        yield name, value[:TEXT_LIMIT] if isinstance(value, str) else json.dumps(value)
