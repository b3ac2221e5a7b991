"""Separates what a script does from what its comments and strings merely say."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...base.pattern import fold, lazy
from ..document import Syntax

# Every closing mark is optional, so an unclosed string is read once and never retried.
_QUOTED = r"\"(?:[^\"\\\n]++|\\.)*+\"?|'(?:[^'\\\n]++|\\.)*+'?"
# A command substitution may hold quotes of its own, which do not end the string around it.
_SUBSTITUTION = r"\$\((?:[^()\n]++|\([^()\n]*+\))*+\)"
_SHELL_QUOTED = rf"\"(?:[^\"\\\n$]++|{_SUBSTITUTION}|\$|\\.)*+\"?|'[^'\n]*+'?"
_TOKENS = {
    "python": lazy(rf"(?s)#[^\n]*+|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)|{_QUOTED}"),
    "shell": lazy(rf"(?s)#(?<!\S#)[^\n]*+|{_SHELL_QUOTED}"),
    "powershell": lazy(r"(?s)<#.*?(?:#>|\Z)|#(?<!\S#)[^\n]*+|\"[^\"\n]*+\"?|'[^'\n]*+'?"),
    "c": lazy(
        rf"(?s)//(?<![\\:]//)[^\n]*+|/\*(?<!\\/\*).*?(?:\*/|\Z)|`(?:[^`\\]++|\\.)*+`?|{_QUOTED}"
    ),
}
_INTERPOLATION = lazy(r"\{[^{}\n]{1,200}+\}")
_VARIABLE = lazy(r"\$\{?[\w:]{1,80}")
_MOST_LINES = 30
_MOST_CHARACTERS = 2000


class Statement(NamedTuple):
    start: int
    text: str  # without comments
    bare: str  # without the words in strings too


class Code:
    """A script without comments (`text`) and without strings too (`bare`), at the same offsets."""

    def __init__(self, text: str, syntax: Syntax) -> None:
        self.is_shell = syntax in ("shell", "powershell")
        kept: list[str] = []
        bare: list[str] = []
        position = 0
        for token in _TOKENS[syntax]().finditer(text):
            between, words = text[position : token.start()], token[0]
            position = token.end()
            is_docstring = words[:3] in ('"""', "'''") and _starts_line(between, token.start())
            if words[0] in "#/<" or is_docstring:
                kept += between, " " * len(words)
                bare += between, " " * len(words)
            else:
                kept += between, words
                bare += between, self._without_words(words, between[-2:])
        self.text = "".join(kept) + text[position:]
        self.bare = "".join(bare) + text[position:]

    def _without_words(self, string: str, prefix: str) -> str:
        if self.is_shell and string[0] == '"':
            return string if "$(" in string else _only(_VARIABLE(), string)
        if string[0] == "`" or (not self.is_shell and "f" in prefix and prefix[-1] in "fr"):
            return _only(_INTERPOLATION(), string)
        return '"'.ljust(len(string))

    @cached_property
    def statements(self) -> list[Statement]:
        return [
            Statement(start, self.text[start:end], self.bare[start:end])
            for start, end in self._spans()
            if not self.bare[start:end].isspace()
        ]

    def statements_with(self, words: Iterable[str]) -> list[Statement]:
        """Returns the statements that have any of the lower-case words outside their comments."""
        lower = fold(self.text)
        starts = [statement.start for statement in self.statements]
        indexes: set[int] = set()
        for word in words:
            found = lower.find(word, starts[0]) if starts else -1
            while found >= 0:
                following = bisect_right(starts, found)
                indexes.add(following - 1)
                found = lower.find(word, starts[following]) if following < len(starts) else -1
        return [self.statements[index] for index in sorted(indexes)]

    def _spans(self) -> Iterator[tuple[int, int]]:
        start = end = depth = lines = 0
        for line in self.bare.split("\n"):
            end += len(line) + 1
            tail = line.rstrip()
            if not tail and not lines:
                start = end
                continue
            lines += 1
            depth += line.count("(") + line.count("[") - line.count(")") - line.count("]")
            if depth > 0 or tail.endswith(("= {", "={", "@{")):
                depth += line.count("{") - line.count("}")
            opens_body = tail.endswith(("=> {", ") {"))
            continues = depth > 0 or tail.endswith(("\\", "|", "`", "=", "+"))
            if opens_body or not continues or lines == _MOST_LINES:
                # Minified code is cut into pieces, which bounds the work on any one.
                for piece in range(start, end, _MOST_CHARACTERS):
                    yield piece, min(end, piece + _MOST_CHARACTERS)
                start, depth, lines = end, 0, 0
        if start < end:
            yield start, min(end, start + _MOST_CHARACTERS)


def _starts_line(between: str, offset: int) -> bool:
    head, newline, indent = between.rpartition("\n")
    is_first = bool(newline) or len(between) == offset
    return is_first and not indent.strip(" \tr") and not head.rstrip().endswith(("(", ",", "="))


def _only(pattern: re.Pattern[str], string: str) -> str:
    parts, position = ['"'], 1
    for match in pattern.finditer(string, 1):
        parts += " " * (match.start() - position), match[0]
        position = match.end()
    return "".join(parts).ljust(len(string))
