"""Writes drafted queries into a skill's folder, and leaves the sets of its author alone."""

import json
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from ..base.errors import WardenError
from ..base.files import read_text
from ..improving.draft import DraftedCase
from ..messages import message
from ..skills.folders import SKILL_FILE
from ..triggers.trigger_set import CASE_LIMIT, SIZE_LIMIT
from .change import Change, ChangedError

_NAMES = ("trigger-eval.json", "trigger-queries.json", "eval_queries.json")


def file_for_draft(skill: Path) -> Path:
    """Returns the first of the usual files that is free, or that an earlier draft wrote."""
    for name in _NAMES:
        if _drafted_entries(skill / "evals" / name) is not None:
            return skill / "evals" / name
    raise WardenError(message("draft.no_free_name", path=skill / "evals", names=", ".join(_NAMES)))


def plan_queries(skill: Path, path: Path, queries: Sequence[DraftedCase]) -> Change:
    change = Change("draft")
    is_new = change.read(path) is None
    if (entries := _drafted_entries(path)) is None:
        raise ChangedError(path)
    # One entry on each line, which is easy to strike out and to review.
    lines = [json.dumps(e, ensure_ascii=False) for e in (*entries, *msgspec.to_builtins(queries))]
    text = "[\n  " + ",\n  ".join(lines) + "\n]\n"
    mode = (skill / SKILL_FILE).stat().st_mode & 0o666 | stat.S_IWUSR if is_new else None
    change.write(path, text.encode(errors="replace"), mode=mode)
    return change


def _drafted_entries(path: Path) -> list[dict[str, Any]] | None:
    """Returns all entries of an earlier draft, or None if the file is no draft or is half full."""
    if not os.path.lexists(path):
        return []
    with suppress(WardenError, ValueError):
        entries = msgspec.json.decode(read_text(path, SIZE_LIMIT // 2), type=list[dict[str, Any]])
        if len(entries) < CASE_LIMIT // 2 and any(map(_is_drafted, entries)):
            return entries
    return None


def _is_drafted(entry: dict[str, Any]) -> bool:
    with suppress(msgspec.ValidationError):
        return bool(msgspec.convert(entry, DraftedCase))
    return False
