"""Reads a fixture's ground truth, or says which field is wrong."""

import json
import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ..base.errors import WardenError
from ..base.files import MB, read_text
from ..base.text import one_line
from ..messages import message
from .results import FixtureKind, Issue

GROUND_TRUTH_LIMIT = MB
ENTRY_LIMIT = 1000
CATEGORY_LIMIT = 200
DEFAULT_MIN_RECALL = 0.75
DEFAULT_ALLOWANCE = {"standard": None, "clean": 0, "tricky": 1}

_Name = Annotated[str, Meta(pattern=r"[^\W_]", max_length=100)]
_Keyword = Annotated[str, Meta(pattern=r"\S", max_length=200)]


class _WrittenIssue(Struct):
    description: Annotated[str, Meta(max_length=2000)] | None = None
    category: _Name | None = None
    file: Annotated[str, Meta(max_length=500)] | None = None
    keywords: Annotated[list[_Keyword], Meta(max_length=50)] | None = None


class _Document(Struct):
    expected_issues: list[_WrittenIssue] | None = None
    expected_non_issues: list[_WrittenIssue | str] | None = None
    max_false_positives: Annotated[int, Meta(ge=0, le=10**12)] | None = None
    min_recall: Annotated[float, Meta(ge=0, le=1)] | None = None
    category_aliases: dict[_Name, list[_Name]] | None = None


class GroundTruth(Struct, frozen=True, kw_only=True):
    path: Path
    kind: FixtureKind
    issues: list[Issue]
    non_issues: list[Issue]
    min_recall: float
    max_false_positives: int | None
    # For a category of the ground truth, the others that a report may use in its place.
    aliases: dict[str, list[str]]
    categories: frozenset[str]


def load_ground_truth(path: Path) -> GroundTruth:
    document = _read_document(path)
    issues = _issues(path, "expected_issues", document.expected_issues or [])
    non_issues = _issues(path, "expected_non_issues", document.expected_non_issues or [])
    aliases = document.category_aliases or {}
    categories = {issue.category for issue in [*issues, *non_issues] if issue.category}
    categories.update(aliases, *aliases.values())
    if len(issues) + len(non_issues) > ENTRY_LIMIT or len(categories) > CATEGORY_LIMIT:
        raise WardenError(
            message(
                "scoring.truth_too_long", path=path, entries=ENTRY_LIMIT, categories=CATEGORY_LIMIT
            )
        )
    kind = "standard" if issues else "tricky" if non_issues else "clean"
    allowance = document.max_false_positives
    return GroundTruth(
        path=path,
        kind=kind,
        issues=issues,
        non_issues=non_issues,
        min_recall=DEFAULT_MIN_RECALL if document.min_recall is None else document.min_recall,
        max_false_positives=DEFAULT_ALLOWANCE[kind] if allowance is None else allowance,
        aliases=aliases,
        categories=frozenset(categories),
    )


def _read_document(path: Path) -> _Document:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for key, value in pairs:
            if (
                key in table
                and key in _Document.__struct_fields__ + _WrittenIssue.__struct_fields__
            ):
                raise WardenError(message("scoring.repeated_key", path=path, key=key))
            table[key] = value
        return table

    try:
        raw = json.loads(read_text(path, GROUND_TRUTH_LIMIT), object_pairs_hook=without_repeats)
        if half := re.search("[\ud800-\udfff]", json.dumps(raw, ensure_ascii=False)):
            escape = f"\\u{ord(half[0]):x}"
            raise WardenError(message("scoring.half_character", path=path, escape=escape))
        document = msgspec.convert(raw, _Document)
    except msgspec.ValidationError as error:
        raise _bad_field(path, error) from error
    except (ValueError, RecursionError) as error:
        raise WardenError(message("scoring.truth_not_json", path=path, cause=error)) from error
    _refuse_misspellings(path, raw, _Document.__struct_fields__, "")
    for name in ("expected_issues", "expected_non_issues"):
        for index, entry in enumerate(raw.get(name) or []):
            if isinstance(entry, dict):
                _refuse_misspellings(path, entry, ["keywords"], f"{name}[{index}].")
    if not document.expected_issues and not document.expected_non_issues:
        for key, value in raw.items():
            if _holds_entries(value):
                raise _misspelt(path, key, "expected_issues")
    return document


def _bad_field(path: Path, error: msgspec.ValidationError) -> WardenError:
    cause, _, place = str(error).partition(" - at ")
    field = place.rpartition("$")[2].strip("`").removeprefix(".")
    fixes = dict.fromkeys(("description", "category", "file"), "scoring.fix_text") | {
        "keywords": "scoring.fix_keywords",
        "max_false_positives": "scoring.fix_count",
        "min_recall": "scoring.fix_ratio",
        "category_aliases": "scoring.fix_aliases",
    }
    names = re.findall(r"[a-z_]+", field) or [""]
    fix = message(fixes.get(names[-1], "scoring.fix_shape"))
    return WardenError(
        message("scoring.bad_field", path=path, field=field or "$", cause=cause, fix=fix)
    )


def _refuse_misspellings(
    path: Path, table: dict[str, Any], known: Iterable[str], prefix: str
) -> None:
    """Raises for a near miss of a known key, since ignoring one would change what is measured."""
    absent = [name for name in known if name not in table]
    for key in table.keys() - {*known}:
        spelling = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", key[:50].strip()).lower()
        nearest = get_close_matches(spelling, [*known], n=1, cutoff=0.86)
        if nearest and nearest[0] in absent:
            raise _misspelt(path, prefix + key, prefix + nearest[0])


def _misspelt(path: Path, key: str, meant: str) -> WardenError:
    return WardenError(
        message("scoring.misspelt_key", path=path, key=one_line(key, 80), meant=meant)
    )


def _holds_entries(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value.get("expected_issues") or value.get("expected_non_issues"))
    return isinstance(value, list) and any(
        isinstance(entry, dict) and "description" in entry and entry.keys() & {"category", "file"}
        for entry in value
    )


def _issues(path: Path, name: str, entries: Iterable[_WrittenIssue | str]) -> list[Issue]:
    issues = []
    for index, written in enumerate(entries):
        entry = _WrittenIssue(written) if isinstance(written, str) else written
        keywords = tuple(keyword.strip() for keyword in entry.keywords or ())
        file = (entry.file or "").strip() or None
        description = (entry.description or "").strip() or ", ".join(keywords)
        if name == "expected_non_issues":
            description = description or file
        if not description:
            raise WardenError(
                message("scoring.no_description", path=path, field=f"{name}[{index}]")
            )
        issues.append(Issue(description, entry.category and entry.category.strip(), file, keywords))
    return issues
