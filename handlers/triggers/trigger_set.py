"""Reads trigger sets: queries that should, or should not, make an agent pick a skill."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

import yaml
from msgspec import Struct

from ..base.errors import WardenError
from ..base.files import MB, read_text
from ..base.masking import mask
from ..base.text import one_line
from ..messages import Message, message

SIZE_LIMIT = MB
CASE_LIMIT = 2000
QUERY_LIMIT = 20_000

# Keys and labels are compared without case, spaces, hyphens or underscores.
_WRAPPERS = ("triggerevals", "triggers", "queries", "cases", "evals", "testcases", "tests")
_QUERY_KEYS = ("query", "prompt", "input", "q")
_SIDES = {"shouldtrigger": True, "shouldnottrigger": False}
_LABEL_KEYS = ("shouldtrigger", "expectedtrigger", "trigger", "expect", "expected", "label")
_LABELS = {
    **dict.fromkeys(("true", "yes", "1", "trigger", "triggered", "shouldtrigger"), True),
    **dict.fromkeys(("false", "no", "0", "notrigger", "nottrigger", "nottriggered"), False),
    "shouldnottrigger": False,
}
_TASK_KEYS = {"expectedoutput", "expectations", "assertions"}
_FOLDERS = ("evals", "eval", "tests", "")
_SURE_NAME = r"eval[-_]queries|(?:trigger|routing)[-_](?:evals?|tests?|queries)"
_FILE_NAME = re.compile(rf"(?:({_SURE_NAME})|(triggers?)|evals?)\.(?:jsonl?|ya?ml)", re.IGNORECASE)


class TriggerCase(Struct, frozen=True):
    query: str
    should_trigger: bool | None


class NoLabelsError(WardenError):
    """No entry has a label, so the file may hold task evals under the same file name."""


def read_trigger_set(path: Path) -> list[TriggerCase]:
    found = list(_entries(_parse(path)))
    entries = [each for each in found if not _is_task_eval(*each[1:])] or found
    if not entries:
        raise NoLabelsError(message("triggers.empty", path=path))
    if len(entries) > CASE_LIMIT:
        raise WardenError(
            message("triggers.too_many", path=path, count=len(entries), limit=CASE_LIMIT)
        )
    labels = [_label(entry) if side is None else side for _, entry, side in entries]
    cases = []
    for (place, entry, _), label in zip(entries, labels, strict=True):
        query = _query(entry)
        if query is None or label is None:
            key = "triggers.no_query" if query is None else "triggers.no_label"
            error = NoLabelsError if set(labels) == {None} else WardenError
            raise error(message(key, path=path, entry=place, query=one_line(query or "", 60)))
        if len(query) > QUERY_LIMIT:
            raise WardenError(
                message("triggers.long_query", path=path, entry=place, limit=QUERY_LIMIT)
            )
        # Stored results are masked, and a query must equal its earlier result.
        cases.append(TriggerCase(mask(query), label))
    return cases


def trigger_set_files(skill: Path) -> list[Path]:
    """Returns the skill's files that have one of the usual names of a trigger set."""
    folders = [skill / name for name in _FOLDERS if os.access(skill / name, os.R_OK | os.X_OK)]
    return [
        folder / name
        for folder in filter(os.path.isdir, folders)
        for name in sorted(os.listdir(folder))
        if _FILE_NAME.fullmatch(name)
    ]


def own_cases(skill: Path) -> list[TriggerCase]:
    """Returns the distinct cases of all the skill's trigger sets."""
    cases: list[TriggerCase] = []
    for path in trigger_set_files(skill):
        try:
            cases += read_trigger_set(path)
        except NoLabelsError:
            named = _FILE_NAME.fullmatch(path.name)
            if named and (named[1] or (named[2] and path.parent != skill)):
                raise
    return list(dict.fromkeys(cases))


def query_key(query: str) -> str:
    """Returns one key for all queries that differ only in case, spacing or punctuation."""
    return "".join(filter(str.isalnum, normalize("NFKC", query).casefold())) or query


def _parse(path: Path) -> Any:
    text, column = read_text(path, SIZE_LIMIT), 0
    try:
        if path.suffix.lower() in (".yaml", ".yml"):
            # Not the C loader, which crashes on deep nesting. This one also merges no aliases.
            return yaml.load(text, yaml.BaseLoader)
        values = list(_json_values(text))
    except json.JSONDecodeError as error:
        line, column, cause = error.lineno, error.colno, error.msg
    except yaml.MarkedYAMLError as error:
        line, cause = error.problem_mark.line + 1 if error.problem_mark else 1, error.problem
    except RecursionError as error:
        raise WardenError(message("triggers.too_deep", path=path)) from error
    except (yaml.YAMLError, ValueError) as error:
        line, cause = 1, error
    else:
        return values[0] if len(values) == 1 else values
    shown = one_line("".join(mask(text).split("\n")[line - 1 : line])[max(column - 30, 0) :][:40])
    cause = one_line(str(cause))
    raise WardenError(message("triggers.unparsable", path=path, line=line, cause=cause, text=shown))


def _json_values(text: str) -> Iterator[Any]:
    """Yields the one value of a JSON file, or every value of a JSON Lines file."""
    decoder, visible, end = json.JSONDecoder(strict=False), re.compile(r"\S"), 0
    while start := visible.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        yield value


def _entries(
    node: Any, place: str = "", side: bool | None = None, depth: int = 0
) -> Iterator[tuple[Message, Any, bool | None]]:
    """Yields each entry with its place in the file, and any label that its list's key gives."""
    if isinstance(node, list):
        for number, entry in enumerate(node, 1):
            yield message("triggers.entry", number=number, within=place), entry, side
    elif isinstance(node, dict) and depth < 3:
        lists = {_plain(key): key for key in node if isinstance(node[key], list | dict)}
        sides = [name for name in _SIDES if name in lists]
        for name in sides or [name for name in _WRAPPERS if name in lists][:1]:
            yield from _entries(node[lists[name]], f" ({lists[name]})", _SIDES.get(name), depth + 1)
        if depth == 0 and _query(node) and not (sides or lists.keys() & _WRAPPERS):
            yield from _entries([node])


def _is_task_eval(entry: Any, side: bool | None) -> bool:
    """Returns whether the entry is graded by its output. An evals.json may mix both kinds."""
    is_unlabelled = isinstance(entry, dict) and side is None and _label(entry) is None
    return is_unlabelled and not _TASK_KEYS.isdisjoint(_fields(entry))


def _query(entry: Any) -> str | None:
    fields = _fields(entry) if isinstance(entry, dict) else {"query": entry}
    texts = (fields.get(key) for key in _QUERY_KEYS)
    found = next((text.strip() for text in texts if isinstance(text, str) and text.strip()), None)
    # JSON can spell half a surrogate pair, which nothing can store.
    return found and found.encode(errors="replace").decode()


def _label(entry: Any) -> bool | None:
    fields = _fields(entry) if isinstance(entry, dict) else {}
    words = {k: _plain(str(v)) for k, v in fields.items() if isinstance(v, str | int)}
    for key in _LABEL_KEYS:
        if words.get(key) in _LABELS:
            return _LABELS[words[key]]
    opposite = _LABELS.get(words.get("shouldnottrigger", ""))
    return None if opposite is None else not opposite


def _fields(entry: dict[str, Any]) -> dict[str, Any]:
    return {_plain(key): value for key, value in entry.items()}


def _plain(word: str) -> str:
    return re.sub(r"[\s_.-]", "", normalize("NFKC", word[:40])).lower()
