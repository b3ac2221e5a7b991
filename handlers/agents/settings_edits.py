"""Edits the text of a settings file, and keeps its comments, order, indentation and line ends."""

import json
import re
from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..base.errors import WardenError
from ..messages import message
from .settings_files import parse_json

# The way to a value: a name in a table, or a position in a list.
Keys = Sequence[str | int]

_TOKEN = re.compile(r'//[^\r\n]*+|/\*(?s:.*?)\*/|"(?:[^"\\]|\\.)*+"|[^\s,:\[\]{}/"]++|\S')
_COMMENTS_IN_LINE = re.compile(r"(?:[ \t]*+(?://[^\r\n]*+|/\*(?s:.*?)\*/))*+(?:[ \t]*+(?=\r?\n))?")


class SettingsText(ABC):
    """The content of one settings file. It refuses a file that does not parse."""

    def __init__(self, path: Path, data: bytes | None) -> None:
        self.path = path
        # How many edits were made.
        self.revision = 0
        self._bom = BOM_UTF8 if data and data.startswith(BOM_UTF8) else b""
        try:
            self._text = (data or b"").decode("utf-8-sig")
            self.value: Any = self._parse(self._text)
        except (ValueError, RecursionError) as error:
            raise WardenError(message("settings.unparsed", path=path, cause=str(error))) from error
        self._newline = "\r\n" if "\r\n" in self._text else "\n"
        self._expect((), dict)

    @property
    def data(self) -> bytes:
        return self._bom + self._text.encode()

    @property
    def is_empty(self) -> bool:
        """Whether the file holds neither a setting nor a comment."""
        return not self._text.strip("{} \t\r\n")

    def get(self, keys: Keys) -> Any:
        """Returns the value under the keys, or None."""
        try:
            return self._at(keys)
        except LookupError:
            return None

    def set(self, keys: Keys, value: object) -> None:
        """Sets a value, and makes the tables above it. A new key comes last in its table."""
        for depth, key in enumerate(keys):
            self._expect(keys[:depth], dict if isinstance(key, str) else list)
            if self.get(keys[: depth + 1]) is None:
                for below in reversed(keys[depth + 1 :]):
                    value = {below: value}
                self._become(self._with_value(keys[: depth + 1], value))
                return
        if self.get(keys) != value:
            self._become(self._with_value(keys, value))

    def add(self, keys: Keys, item: object) -> None:
        """Appends an item to a list that lacks it, and makes the list if there is none."""
        if self.get(keys) is None:
            self.set(keys, [item])
        self._expect(keys, list)
        if item not in self.get(keys):
            self._become(self._with_value([*keys, len(self.get(keys))], item))

    def discard(self, keys: Keys, item: object) -> None:
        """Takes an item out of a list, as `remove` does."""
        while isinstance(items := self.get(keys), list) and item in items:
            self.remove([*keys, items.index(item)])

    def remove(self, keys: Keys, *, prune: bool = True) -> None:
        """Removes a value. With `prune`, the tables and lists that it leaves empty go too."""
        if not self._has(keys):
            return
        self._become(self._without(keys))
        # A key may be repeated.
        while isinstance(keys[-1], str) and self._has(keys):
            self._become(self._without(keys))
        if prune and (above := keys[:-1]) and not self.get(above) and self._is_bare(above):
            self.remove(above)

    def _at(self, keys: Keys) -> Any:
        value = self.value
        for key in keys:
            if not isinstance(value, dict if isinstance(key, str) else list):
                raise KeyError(key)
            value = value[key]  # pyright: ignore[reportArgumentType, reportCallIssue]
        return value

    def _has(self, keys: Keys) -> bool:
        try:
            self._at(keys)
        except LookupError:
            return False
        return True

    def _expect(self, keys: Keys, kind: type) -> None:
        if not isinstance(self.get(keys), kind):
            key = f"settings.no_{kind.__name__}" if keys else "settings.no_settings"
            raise WardenError(message(key, path=self.path, setting=".".join(map(str, keys))))

    def _become(self, text: str) -> None:
        self.value, self._text = self._parse(text), text
        self.revision += 1

    @abstractmethod
    def _parse(self, text: str) -> Any: ...

    @abstractmethod
    def _with_value(self, keys: Keys, value: object) -> str:
        """Returns the text with the value replaced or appended. The table or list above exists."""

    @abstractmethod
    def _without(self, keys: Keys) -> str: ...

    @abstractmethod
    def _is_bare(self, keys: Keys) -> bool:
        """Returns whether an empty table or list has no comment either."""


def essence(value: Any) -> Any:
    """Returns the value in a fixed order and without empty tables and lists, for comparing."""
    if isinstance(value, dict):
        pairs = ((key, essence(value[key])) for key in sorted(value))
        return {key: each for key, each in pairs if each not in ({}, [])}
    return [essence(each) for each in value] if isinstance(value, list) else value


@dataclass
class _Span:
    """Where a JSON value lies in the text."""

    start: int
    end: int
    key: str | int = 0
    key_start: int = 0
    comma: int | None = None
    items: list["_Span"] = field(default_factory=list)


class JsonWithComments(SettingsText):
    """JSON that may have comments and trailing commas."""

    def _parse(self, text: str) -> Any:
        return parse_json(text)

    def _with_value(self, keys: Keys, value: object) -> str:
        text = self._text
        if not any(self._tokens()):
            above = text if text.endswith("\n") or not text else text + self._newline
            return above + self._written({keys[0]: value}, "") + self._newline
        if self._has(keys):
            old = self._span(keys)
            written = self._written(value, self._own_indent(old.key_start))
            return text[: old.start] + written + text[old.end :]
        parent = self._span(keys[:-1])
        label = f"{self._written(keys[-1], None)}: " if isinstance(keys[-1], str) else ""
        if not parent.items:
            return self._with_first(parent, label, value)
        last = parent.items[-1]
        indent = self._own_indent(last.key_start)
        entry = label + self._written(value, indent)
        if indent is None:
            return f"{text[: last.end]}, {entry}{text[last.end :]}"
        # A comment at the end of the last line stays on that line.
        comments = _COMMENTS_IN_LINE.match(text, last.comma + 1 if last.comma else last.end)
        assert comments
        before, after = ("", ",") if last.comma else (",", "")
        kept = text[: last.end] + before + text[last.end : comments.end()]
        return kept + self._newline + indent + entry + after + text[comments.end() :]

    def _with_first(self, parent: _Span, label: str, value: object) -> str:
        text, outer = self._text, self._line_indent(parent.start)
        head = text[: parent.end - 1].rstrip()
        indent = outer + self._step()
        entry = self._newline + indent + label + self._written(value, indent)
        return head + entry + self._newline + outer + text[parent.end - 1 :]

    def _without(self, keys: Keys) -> str:
        parent, span, text = self._span(keys[:-1]), self._span(keys), self._text
        head, tail = text[: span.key_start], text[span.end :]
        if span.comma:
            tail = text[span.end : span.comma] + text[span.comma + 1 :]
        elif len(parent.items) > 1 and (comma := parent.items[-2].comma):
            head = head[:comma] + head[comma + 1 :]
        is_first = span is parent.items[0]
        if self._own_indent(span.key_start) is None and not is_first:
            head = head.rstrip(" \t")
        elif re.match(r"[ \t]*\r?\n", tail):
            head = head.rstrip(" \t").removesuffix("\n").removesuffix("\r")
        else:
            tail = tail.lstrip(" \t")
        if len(head.rstrip()) == parent.start + 1 and tail.lstrip()[0] in "]}":
            return head.rstrip() + tail.lstrip()
        return head + tail

    def _is_bare(self, keys: Keys) -> bool:
        span = self._span(keys)
        return not self._text[span.start + 1 : span.end - 1].strip()

    def _written(self, value: object, indent: str | None) -> str:
        """Returns the value as text, on one line if there is no `indent`."""
        text = json.dumps(
            value, ensure_ascii=False, indent=None if indent is None else self._step()
        )
        # Half of a surrogate pair can only be written as an escape.
        text = text.encode(errors="backslashreplace").decode()
        return text.replace("\n", self._newline + (indent or ""))

    def _step(self) -> str:
        found = re.search(r'(?m)^[ \t]+(?=")', self._text)
        return found[0] if found else "  "

    def _line_indent(self, position: int) -> str:
        line = self._text[self._text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _own_indent(self, position: int) -> str | None:
        """Returns the indentation of what lies at the position, if that begins a line."""
        indent = self._line_indent(position)
        return indent if self._text.endswith("\n" + indent, 0, position) else None

    def _tokens(self) -> Iterator[re.Match[str]]:
        return (each for each in _TOKEN.finditer(self._text) if each[0][0] not in "/:")

    def _span(self, keys: Keys) -> _Span:
        tokens = self._tokens()
        span = _read_span(next(tokens), tokens)
        for key in keys:
            span = next(each for each in reversed(span.items) if each.key == key)
        return span


class StrictJson(JsonWithComments):
    def _parse(self, text: str) -> Any:
        return json.loads(text if text.strip() else "{}")


def _read_span(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Span:
    span = _Span(first.start(), first.end())
    if first[0] not in ("{", "["):
        return span
    while (token := next(tokens))[0] not in ("}", "]"):
        if token[0] == ",":
            for last in span.items[-1:]:
                last.comma = token.start()
            continue
        item = _read_span(next(tokens) if first[0] == "{" else token, tokens)
        item.key = json.loads(token[0]) if first[0] == "{" else len(span.items)
        item.key_start = token.start()
        span.items.append(item)
    span.end = token.end()
    return span
