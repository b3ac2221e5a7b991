"""Reads the cases and assertions of an evals.json, in each of the spellings that authors use."""

import json
import math
import os
import re
from pathlib import Path, PurePath
from typing import Any, Literal

import yaml
from msgspec import Struct

from ..base.errors import WardenError
from ..base.files import MB, read_text, real_path
from ..base.text import one_line
from ..messages import Message, joined, message

Kind = Literal["prose", "exists", "regex", "contains", "command", "unknown"]

# A type's kind, and whether it asks for the opposite.
_TYPES: dict[str, tuple[Kind, bool]] = {
    **dict.fromkeys(("file_exists", "dir_exists"), ("exists", False)),
    **dict.fromkeys(("file_absent", "file_not_exists", "dir_not_exists"), ("exists", True)),
    **dict.fromkeys(("regex", "contains_pattern", "file_contains"), ("regex", False)),
    **dict.fromkeys(("not_regex", "not_contains_pattern", "file_not_contains"), ("regex", True)),
    "output_contains": ("regex", False),
    "output_not_contains": ("regex", True),
    **dict.fromkeys(("contains", "contains_phrase", "content_contains"), ("contains", False)),
    "not_contains": ("contains", True),
    **dict.fromkeys(("command", "command_succeeds"), ("command", False)),
}
# `type` is often a mere label. Only one of these keys shows that code is meant to check.
_MACHINE_KEYS = ("path", "pattern", "phrase", "value", "run", "command", "glob", "tool")
_LABEL_KEYS = {
    *("type", "check", "text", "description", "assertion", "name", "weight"),
    *("id", "comment", "note", "reason", "category", "tags"),
}
_SOUGHT_KEYS = ("pattern", "phrase", "value")
# What each kind reads. Of the keys in one group, an assertion may have one.
_KEYS: dict[Kind, list[tuple[str, ...]]] = {
    "exists": [("path", "glob", "pattern")],
    "regex": [("path",), _SOUGHT_KEYS],
    "contains": [("path",), _SOUGHT_KEYS],
    "command": [("cwd",), ("run", "command"), ("requires",), ("expect_exit",)],
}
_REGEX_SIGNS = re.compile(r"[\\.^$*+?{\[|()]")
# A shell would expand these in a path, and a glob does not.
_SHELL_SYNTAX = re.compile(r"^[~$!]|\{.*,.*\}")
USUAL_EVALS = "evals/evals.json"
EVALS_FILES = (USUAL_EVALS, "evals/evals.jsonl", "evals/evals.yaml", "evals/evals.yml")
_LIMIT = 16 * MB
_YAML_LIMIT = MB


class Assertion(Struct, frozen=True):
    text: str
    kind: Kind = "prose"
    negated: bool = False
    weight: float = 1.0
    # In the run's folder. Without one, `pattern` is looked for in the reply.
    path: str = ""
    pattern: str = ""
    command: str = ""
    requires: tuple[str, ...] = ()
    exit_status: int = 0


def read_assertion(entry: object) -> Assertion | None:
    """Returns None if the entry asserts nothing, and the kind "unknown" if code cannot check it."""
    if isinstance(entry, str):
        return Assertion(entry.strip()) if entry.strip() else None
    if not isinstance(entry, dict) or not entry:
        return None
    text = first_text(entry, "text", "description", "assertion", "name")
    weight = entry.get("weight", 1)
    if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
        return None
    name = first_text(entry, "check", "type").strip().lower()
    # Authors also use "command" as the label of a sentence.
    names_check = name in _TYPES and (name != "command" or entry.keys() - _LABEL_KEYS)
    if text and not (names_check or any(key in entry for key in _MACHINE_KEYS)):
        return Assertion(text.strip(), weight=weight)
    return _mechanical(entry, name, text.strip(), weight)


def first_text(table: dict[str, Any], *keys: str) -> str:
    """Returns the first value under `keys` that holds more than white space."""
    texts = (table.get(key) for key in keys)
    found = next((text for text in texts if isinstance(text, str) and text.strip()), "")
    # JSON can spell half a surrogate pair, which nothing else accepts.
    return found.encode(errors="replace").decode()


def stays_inside(path: str) -> bool:
    return not (PurePath(path).is_absolute() or ".." in PurePath(path).parts or "\0" in path)


def _mechanical(entry: dict[str, Any], name: str, text: str, weight: float) -> Assertion:
    kind, negated = _TYPES.get(name, ("unknown", False))
    unknown = Assertion(json.dumps(entry), "unknown", weight=weight)
    if kind == "unknown":
        return unknown
    read = {next((key for key in group if key in entry), "") for group in _KEYS[kind]}
    if ignored := sorted(entry.keys() - read - _LABEL_KEYS):
        keys = ", ".join(group[0] for group in _KEYS[kind])
        raise WardenError(
            message("evals.unknown_key", key=one_line(ignored[0]), type=name, keys=keys)
        )
    path = first_text(entry, *_KEYS[kind][0])
    pattern = "" if kind == "exists" else first_text(entry, *_SOUGHT_KEYS)
    command = first_text(entry, "run", "command")
    needed = {"exists": path, "command": command}.get(kind, pattern)
    requires, status = entry.get("requires") or [], entry.get("expect_exit", 0)
    requires = [requires] if isinstance(requires, str) else requires
    is_path = stays_inside(path) and not _SHELL_SYNTAX.search(path)
    is_path &= bool(path) or not entry.get("path")
    if not (needed and is_path and isinstance(requires, list) and type(status) is int):
        return unknown
    text = text or f"{name}: {' '.join(filter(None, (path, pattern, command)))}"
    if "contains" in name and "pattern" not in name and _REGEX_SIGNS.search(pattern):
        # The type asks for literal text, but under the key `pattern` authors mean either.
        is_either = "pattern" in entry and (kind == "regex" or negated) and _is_regex(pattern)
        kind = "regex" if is_either else "contains"
        pattern += f"|{re.escape(pattern)}" if is_either else ""
    programs = tuple(map(str, requires))
    return Assertion(text, kind, negated, weight, path, pattern, command, programs, status)


def _is_regex(pattern: str) -> bool:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return False
    return True


class InputFile(Struct, frozen=True):
    path: str
    # None for a file that lies with the skill.
    content: str | None = None


class Case(Struct, frozen=True):
    id: str
    prompt: str
    name: str = ""
    expected_output: str = ""
    files: tuple[InputFile, ...] = ()
    assertions: tuple[Assertion, ...] = ()
    # False for a request that the skill should leave alone.
    wants_skill: bool = True

    @property
    def has_prose(self) -> bool:
        return any(each.kind == "prose" for each in self.assertions)


def find_evals(skill: Path) -> Path | None:
    paths = [skill / name for name in EVALS_FILES]
    if skill.parent.name == "skills":  # a plugin may keep them out of what it ships
        paths.append(skill.parent.parent / "evals" / skill.name / "evals.json")
    return next(filter(os.path.lexists, paths), None)


def read_cases(path: Path, skill: Path) -> list[Case]:
    """Returns the skill's cases without finding their input files, or raises for all bad cases."""
    cases: dict[str, Case] = {}
    problems: list[Message] = []
    # One file may serve a whole repository, and then each case says which skill it is for.
    is_shared = not real_path(path.parent).is_relative_to(real_path(skill))
    for number, entry in enumerate(_entries(path), 1):
        table = entry if isinstance(entry, dict) else {}
        if is_shared and first_text(table, "skill") not in ("", skill.name):
            continue
        written = table.get("id")
        case_id = one_line(str(number if written in (None, "") else written))
        try:
            if case_id in cases:
                raise WardenError(message("evals.duplicate_id"))
            cases[case_id] = _read_case(case_id, entry)
        except WardenError as error:
            problems.append(case_problem(path, case_id, error.message))
    if problems:
        raise WardenError(joined(problems))
    if not cases:
        raise WardenError(message("evals.for_other_skills", path=path, name=one_line(skill.name)))
    return list(cases.values())


def case_problem(path: Path, case_id: str, problem: Message) -> Message:
    return message("evals.in_case", path=path, case=one_line(case_id, 140), problem=problem)


def _entries(path: Path) -> list[Any]:
    data = _parse_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else _parse_json(path)
    if isinstance(data, dict):
        is_one_case = "prompt" in data or "question" in data
        data = data.get("evals", data.get("cases", [data] if is_one_case else None))
    if not isinstance(data, list) or not data:
        raise WardenError(message("evals.no_cases", path=path))
    return data


def _parse_json(path: Path) -> Any:
    text = read_text(path, _LIMIT)
    if path.suffix.lower() == ".jsonl":
        # As one list with the same lines, so that an error gives the right one.
        text = "[" + re.sub(r"(?<=\S)(?=[^\S\n]*+\n\s*+\S)", ",", text) + "]"
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise WardenError(message("evals.not_json", path=path, cause=error)) from error


def _parse_yaml(path: Path) -> Any:
    text = read_text(path, _YAML_LIMIT)
    try:
        # A few lines of aliases can stand for gigabytes.
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.BaseLoader)):
            raise WardenError(message("evals.yaml_alias", path=path))
        # Through JSON, so that a date stays text.
        return json.loads(json.dumps(yaml.safe_load(text), default=str, skipkeys=True))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = one_line(str(error).replace('in "<unicode string>", ', ""), 300)
        raise WardenError(message("evals.not_yaml", path=path, cause=cause)) from error


def _read_case(case_id: str, entry: object) -> Case:
    if not isinstance(entry, dict) or not (
        prompt := first_text(entry, "prompt", "question", "query")
    ):
        raise WardenError(message("evals.no_prompt"))
    if "\0" in prompt:
        raise WardenError(message("evals.nul_in_prompt"))
    expected = first_text(entry, "expected_output", "ground_truth")
    assertions = []
    for key in ("expectations", "assertions", "expected_behavior"):
        for number, written in enumerate(_listed(entry.get(key)), 1):
            if not (assertion := read_assertion(written)):
                raise WardenError(message("evals.bad_assertion", key=key, number=number))
            assertions.append(assertion)
    if expected and not assertions:
        # Authors add assertions after a first run. Until then, this is all that says what is good.
        assertions.append(Assertion(expected))
    unwanted = entry.get("should_trigger") is False or entry.get("expected_skill", "") is None
    return Case(
        id=case_id,
        prompt=prompt,
        name=first_text(entry, "name", "eval_name"),
        expected_output=expected,
        files=tuple(map(_read_file, _listed(entry.get("files")))),
        assertions=tuple(dict.fromkeys(assertions)),
        wants_skill=not unwanted,
    )


def _read_file(entry: object) -> InputFile:
    table = entry if isinstance(entry, dict) else {"path": entry}
    path, content = first_text(table, "path"), table.get("content")
    if not path or "\0" in path or not isinstance(content, str | None):
        raise WardenError(message("evals.bad_file", entry=one_line(json.dumps(entry), 100)))
    return InputFile(path, content and content.encode(errors="replace").decode())


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]
