"""The one reader of the frontmatter of SKILL.md."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

import yaml

from ..base.errors import WardenError
from ..base.files import MB, read_text
from ..messages import message, t
from .folders import SKILL_FILE

SIZE_LIMIT = 64_000
DEPTH_LIMIT = 32
VALUE_LIMIT = 10_000  # with every alias expanded
LISTED_DESCRIPTION_LIMIT = 1536  # where a listing cuts description plus when_to_use

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_FENCE = re.compile(r"---[ \t]*+(?:\n|\Z)")
_CLOSING_FENCE = re.compile(r"\n---[ \t]*+(?:\n|\Z)")
_ENTRY = re.compile(r"^([\w-]++):(.*+(?:\n(?![^\s-]).*+)*+)", re.MULTILINE)
_PARAGRAPH_START = re.compile(r"\n(?:[ \t]*+\n)++(?=\S)|\n(?=#++ )")
_REQUIRED_KEY = re.compile(r"^(?:name|description):", re.MULTILINE)
# A line that is no key, comment, indented value or item of a list.
_PROSE = re.compile(r"^(?![a-z][\w-]*+:|[-#\s]).", re.MULTILINE)
# YAML 1.2, as the agents read it: `no` and `2026-01-31` are text.
_NOT_TEXT = re.compile(
    r"(?P<null>|~|null|Null|NULL)|(?P<boolean>true|True|TRUE|false|False|FALSE)"
    r"|(?P<number>[-+]?(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|0x[0-9a-fA-F]++)"
)

Fault = Literal["absent", "unclosed", "syntax", "duplicate", "tag", "not_mapping", "too_complex"]


@dataclass
class Value:
    kind: str  # text, null, boolean, number, list or mapping
    line: int  # in the file; that of its key, if it has one
    text: str = ""
    style: str = ""  # the quote or block sign that it is written with
    entries: dict[str, "Value"] = field(default_factory=dict)
    size: int = 1
    items: list["Value"] = field(default_factory=list)

    def comparable(self) -> object:
        """Returns data that is equal for values that differ only in quoting and order of keys."""
        entries = sorted((key, each.comparable()) for key, each in self.entries.items())
        return self.text.strip(), entries, [each.comparable() for each in self.items]


@dataclass
class Problem(Exception):
    fault: Fault
    line: int = 1
    detail: str = ""
    # Where the closing --- is missing, if a rule in the body was taken for it.
    missing_fence_line: int | None = None


@dataclass(frozen=True)
class Frontmatter:
    # After a problem, these are the fields that could still be read.
    fields: dict[str, Value]
    body: str
    body_line: int
    problem: Problem | None = None

    def text(self, key: str) -> str:
        return self.fields[key].text.strip() if key in self.fields else ""

    def line(self, key: str) -> int:
        return self.fields[key].line if key in self.fields else 1

    def metadata(self, key: str) -> str:
        entries = self.fields["metadata"].entries if "metadata" in self.fields else {}
        return entries[key].text.strip() if key in entries else ""

    @property
    def listed_description(self) -> str:
        parts = (self.text("description"), self.text("when_to_use"))
        return " ".join(" ".join(parts).split())[:LISTED_DESCRIPTION_LIMIT]

    @property
    def is_hidden_from_model(self) -> bool:
        return self.text("disable-model-invocation").lower() in ("true", "yes", "on", "1")


def parse_frontmatter(text: str) -> Frontmatter:
    """Parses text that has no BOM and has LF line ends. A fault is returned, never raised."""
    opening = _FENCE.match(text)
    if not opening:
        return Frontmatter({}, text, 1, Problem("absent"))
    closing = _CLOSING_FENCE.search(text, opening.end() - 1)
    if not closing:
        return Frontmatter({}, text, 1, Problem("unclosed"))
    source = text[opening.end() : closing.start() + 1]
    body, body_line = text[closing.end() :], source.count("\n") + 3
    if len(source) > SIZE_LIMIT:
        return Frontmatter({}, body, body_line, Problem("too_complex"))
    try:
        return Frontmatter(_load(source, first_line=2), body, body_line)
    except Problem as problem:
        problem.missing_fence_line = _missing_fence(source)
        return Frontmatter(_salvage(source), body, body_line, problem)


def read_frontmatter(folder: Path) -> Frontmatter:
    return parse_frontmatter(read_text(folder / SKILL_FILE, MB))


def read_description(folder: Path) -> tuple[str, str]:
    """Returns the skill's name and description, as an agent would list them."""
    front = read_frontmatter(folder)
    if front.text("description"):
        return front.text("name") or folder.absolute().name, front.listed_description
    if front.problem is None:
        key, line = "DESC_MISSING", front.line("description")
    elif front.problem.fault == "absent":
        key, line = "FM_NO_FRONTMATTER", 1
    else:
        key, line = "no_readable_description", front.problem.line
    cause, fix = t(f"checks.{key}"), t(f"checks.{key}_fix")
    raise WardenError(
        message("checks.refusal", path=folder / SKILL_FILE, line=line, cause=cause, fix=fix)
    )


def is_hidden_from_model(folder: Path) -> bool:
    return read_frontmatter(folder).is_hidden_from_model


@lru_cache(maxsize=2048)  # the catalog and the checks both read every skill
def _load(source: str, first_line: int) -> dict[str, Value]:
    try:
        root = _compose(source, first_line)
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed only at the end, far from where it opened.
        is_unclosed = re.search("quoted|flow|simple key", error.context or "")
        mark = error.context_mark if is_unclosed else error.problem_mark
        line = first_line + min(mark.line if mark else 0, source.count("\n"))
        raise Problem("syntax", line, error.problem or "") from error
    except yaml.reader.ReaderError as error:
        line = first_line + source.encode().count(b"\n", 0, error.position)
        raise Problem("syntax", line, error.reason) from error
    if root.kind not in ("mapping", "null"):
        raise Problem("not_mapping", root.line)
    return root.entries


def _compose(source: str, first_line: int) -> Value:
    """Builds the tree from events, as PyYAML's composer recurses and accepts duplicate keys."""
    anchors: dict[str, Value] = {}
    documents: list[Value] = []
    unfinished: list[tuple[Value, list[Value]]] = []
    total = 0
    for event in yaml.parse(source, _LOADER):
        if isinstance(event, yaml.CollectionEndEvent):
            _finish(*unfinished.pop())
        elif isinstance(event, yaml.NodeEvent):
            value = _value_of(event, first_line, anchors)
            total += value.size
            if total > VALUE_LIMIT or len(unfinished) > DEPTH_LIMIT:
                raise Problem("too_complex", value.line)
            (unfinished[-1][1] if unfinished else documents).append(value)
            if isinstance(event, yaml.CollectionStartEvent):
                unfinished.append((value, []))
    if len(documents) > 1:
        raise Problem("not_mapping", documents[1].line)
    return documents[0] if documents else Value("null", first_line)


def _value_of(event: yaml.NodeEvent, first_line: int, anchors: dict[str, Value]) -> Value:
    line = first_line + (event.start_mark.line if event.start_mark else 0)
    if isinstance(event, yaml.AliasEvent):
        if (target := anchors.get(event.anchor or "")) is None:
            raise Problem("tag", line, f"*{event.anchor}")
        return replace(target, line=line)
    tag = getattr(event, "tag", None)
    if tag and tag != "!" and not re.fullmatch(r"tag:yaml\.org,2002:[a-z]+", tag):
        raise Problem("tag", line, tag)
    if isinstance(event, yaml.ScalarEvent):
        typed = None if event.style or tag else _NOT_TEXT.fullmatch(event.value)
        kind = str(typed.lastgroup) if typed else "text"
        value = Value(kind, line, "" if kind == "null" else event.value, event.style or "")
    else:
        value = Value("mapping" if isinstance(event, yaml.MappingStartEvent) else "list", line)
    if event.anchor:
        anchors[event.anchor] = value
    return value


def _finish(collection: Value, children: list[Value]) -> None:
    collection.size += sum(child.size for child in children)
    if collection.kind != "mapping":
        collection.items += children
        return
    for key, value in zip(children[::2], children[1::2], strict=True):
        if key.text and key.text in collection.entries:
            raise Problem("duplicate", key.line, key.text)
        value.line = key.line
        collection.entries[key.text] = value


def _missing_fence(source: str) -> int | None:
    """Returns the line where a closing --- belongs, if a body seems to follow the keys."""
    required = list(_REQUIRED_KEY.finditer(source))
    gap = _PARAGRAPH_START.search(source, required[-1].end()) if required else None
    while gap and (key := _ENTRY.match(source, gap.end())) and key[1].islower():
        gap = _PARAGRAPH_START.search(source, gap.end())
    if gap is None:
        return None
    keys, rest = source[: gap.start() + 1], source[gap.end() :]
    is_list_under_heading = rest.startswith("#") and "\n- " in rest
    return keys.count("\n") + 2 if is_list_under_heading or _PROSE.search(rest) else None


def _salvage(source: str) -> dict[str, Value]:
    """Parses each top-level entry alone, taking invalid YAML as plain text, as agents do."""
    fields: dict[str, Value] = {}
    line, position = 2, 0
    for entry in _ENTRY.finditer(source):
        line += source.count("\n", position, entry.start())
        position = entry.start()
        try:
            fields |= _load(entry[0], line)
        except Problem as problem:
            text = " ".join(entry[2].split())
            has_open_quote = text.startswith(("'", '"')) and text[0] not in text[1:]
            if problem.fault != "too_complex" and not has_open_quote:
                fields[entry[1]] = Value("text", line, text)
    return fields
