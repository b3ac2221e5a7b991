"""Puts another description into the bytes of a SKILL.md, and keeps every other byte."""

import json
import math
import re
from pathlib import Path

import yaml

from ..base.errors import WardenError
from ..messages import message
from ..skills.frontmatter import Frontmatter, Value, parse_frontmatter

# The key, and all up to the next line that starts in the first column.
_DESCRIPTION_FIELD = re.compile(
    r"""^(["']?)description\1[ \t]*+:(?P<value>.*+(?:\n(?!\S).*+)*+)""", re.MULTILINE
)
_BLOCK_COMMENT = re.compile(r"[|>][-+\d]*+([ \t]++#[^\r\n]*+)")


def frontmatter_of(content: bytes) -> Frontmatter:
    return parse_frontmatter(content.decode("utf-8-sig").replace("\r\n", "\n"))


def with_description(path: Path, content: bytes, description: str) -> bytes:
    """Returns the content with a new one-line description. Raises if more would have to change."""
    text, before = content.decode(), frontmatter_of(content)
    if (entry := _DESCRIPTION_FIELD.search(text)) and (old := before.fields.get("description")):
        start, end = _value_span(entry)
        comment = _BLOCK_COMMENT.match(text, start)
        written = _scalar(description, old.style) + (comment[1] if comment else "")
        gap = " " * (text[start - 1] == ":")
        changed = (text[:start] + gap + written + text[end:]).encode()
        after = frontmatter_of(changed)
        if after.text("description") == description and _all_but_description(
            after
        ) == _all_but_description(before):
            return changed
    raise WardenError(message("improve.cannot_rewrite", path=path))


def _value_span(entry: re.Match[str]) -> tuple[int, int]:
    """Returns where the value lies in the file, without surrounding white space and comments."""
    start, end = entry.span("value")
    try:
        # Not the C loader, whose positions are not those of a Python string.
        events = list(yaml.parse(entry[0], yaml.BaseLoader))
    except yaml.YAMLError:
        # Agents take a value that is not YAML, such as one with a colon, as plain text.
        events = []
    scalars = [each for each in events if isinstance(each, yaml.ScalarEvent)]
    if len(scalars) == 2 and (first := scalars[1].start_mark) and (last := scalars[1].end_mark):
        start, end = entry.start() + first.index, entry.start() + last.index
    value = entry.string[start:end]
    end = start + len(value.rstrip())
    return end - len(value.strip()), end


def _scalar(text: str, style: str) -> str:
    """Writes the text as YAML, in the old value's style of quotes, or bare if that is safe."""
    if style != '"':
        wanted = "'" if style == "'" else None
        dumped = yaml.safe_dump(text, default_style=wanted, allow_unicode=True, width=math.inf)
        return dumped.partition("\n")[0]
    return json.dumps(text, ensure_ascii=False)


def _all_but_description(front: Frontmatter) -> object:
    others = {
        key: _without_lines(value) for key, value in front.fields.items() if key != "description"
    }
    return others, front.body


def _without_lines(value: Value) -> object:
    entries = {key: _without_lines(each) for key, each in value.entries.items()}
    return value.text, entries, [_without_lines(each) for each in value.items]
