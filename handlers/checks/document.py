"""A file prepared for searching: cheap literal scans first, so that patterns see few lines."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from ..base.pattern import has_any
from .contents import TextFile
from .finding import Hit, Level

Syntax = Literal["python", "shell", "powershell", "c"]

_SUFFIXES: dict[Syntax, str] = {
    "python": "py pyw python python3 rb ruby",
    "shell": "sh bash zsh ksh fish command shell console bat cmd pl",
    "powershell": "ps1 psm1 powershell pwsh",
    "c": "js cjs mjs jsx ts cts mts tsx javascript typescript node deno bun go php",
}
# By a file's suffix, a shebang's program or a fence's label.
SYNTAXES: dict[str, Syntax] = {
    name: syntax for syntax, names in _SUFFIXES.items() for name in names.split()
}
_PROSE = {"md", "mdx", "mdc", "markdown", "txt", "rst", "adoc"}
_TEST_FOLDERS = {"test", "tests", "__tests__", "fixtures", "testdata", "evals"}
_SAMPLE_FOLDERS = {"example", "examples", "sample", "samples", "reference", "references", "docs"}
_TEST_MARKS = ("/test_", "_test.", ".test.", ".spec.")
COMMENT_MARKS = ("#", "//", "/*", "* ")
_ASCII = bytes(range(128))
_FENCE_MARKS = ("```", "~~~")
_FENCE_LINE = re.compile(r"[ \t>]{0,16}(?:[-*] |\d{1,3}\. )?(`{3,}+|~{3,}+)[ \t]{0,4}(\w{0,20})")


class Line(NamedTuple):
    start: int
    end: int
    text: str


class Fence(NamedTuple):
    start: int
    end: int
    label: str


class Document:
    def __init__(self, file: TextFile) -> None:
        self.path = file.path
        self.text = file.text
        *folders, self.name = file.path.lower().split("/")
        suffix = self.name.rpartition(".")[2] if "." in self.name else ""
        self.is_prose = suffix in _PROSE
        self.syntax: Syntax | None = (
            None if self.is_prose else SYNTAXES.get(suffix) or _by_shebang(file.text)
        )
        kinds = ("fixtures" if each.endswith("-fixtures") else each for each in folders)
        self.is_test = not _TEST_FOLDERS.isdisjoint(kinds) or has_any(f"/{self.name}", _TEST_MARKS)

    @property
    def is_illustration(self) -> bool:
        """Whether the file is a test, a sample or a page of a manual."""
        *folders, _ = self.path.lower().split("/")
        is_manual = self.is_prose and self.name != "skill.md"
        return is_manual or self.is_test or not _SAMPLE_FOLDERS.isdisjoint(folders)

    @cached_property
    def lower(self) -> str:
        # Every other character becomes "?", so offsets hold. Narrow text is faster to search.
        return self.text.encode("ascii", "replace").lower().decode()

    @cached_property
    def beyond_ascii(self) -> str:
        if self.text.isascii():
            return ""
        return self.text.encode(errors="replace").translate(None, _ASCII).decode()

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def lines_with(self, patterns: Iterable[str]) -> list[Line]:
        """Returns the lines that match any of the lower-case patterns, in order.

        Each pattern must begin with a literal, which `re` finds far faster than a choice.
        """
        lines: set[Line] = set()
        for pattern in patterns:
            if not (pattern[0].isascii() or pattern[0] in self.text):
                continue
            text = self.lower if pattern.isascii() else self.text
            search = _compiled(pattern).search
            match = search(text)
            while match:
                line = self.line_at(match.start())
                lines.add(line)
                match = search(text, line.end)
        return sorted(lines)

    def line_at(self, offset: int) -> Line:
        start, end = self.text.rfind("\n", 0, offset) + 1, self.text.find("\n", offset)
        end = len(self.text) if end < 0 else end
        return Line(start, end, self.text[start:end])

    def around(self, start: int, end: int, reach: int = 200) -> tuple[str, str]:
        """Returns the text before and after the span on its line, within `reach` characters."""
        before = self.text[max(0, start - reach) : start]
        return before.rpartition("\n")[2], self.text[end : end + reach].partition("\n")[0]

    @cached_property
    def _fences(self) -> list[Fence]:
        return list(self._find_fences()) if self.is_prose else []

    def _find_fences(self) -> Iterator[Fence]:
        opener, start, label = "", 0, ""
        for line in self.lines_with(_FENCE_MARKS):
            if not (match := _FENCE_LINE.match(line.text)):
                continue
            if not opener and "`" not in line.text[match.end() :]:
                opener, start, label = match[1], line.end + 1, match[2].lower()
            elif opener and match[1].startswith(opener) and not match[2]:
                yield Fence(start, line.start, label)
                opener = ""
        if opener:
            yield Fence(start, len(self.text), label)

    def fence_at(self, offset: int) -> Fence | None:
        index = bisect_right(self._fences, offset, key=lambda fence: fence.start) - 1
        return self._fences[index] if index >= 0 and offset < self._fences[index].end else None

    @cached_property
    def _triple_quotes(self) -> list[int]:
        return [match.start() for match in re.finditer('"""', self.text)]

    def is_in_docstring(self, offset: int) -> bool:
        count = bisect_right(self._triple_quotes, offset)
        if count % 2 == 0:
            return False
        opening = self._triple_quotes[count - 1]
        return not self.around(opening, opening)[0].strip(" \tr")

    def hit(
        self,
        start: int,
        end: int,
        variant: str | None = None,
        severity: Level | None = None,
        **values: object,
    ) -> Hit:
        number = bisect_right(self._line_starts, start)
        first, following = self._line_starts[number - 1 : number + 1]
        span = (start - first, min(end, following - 1) - first)
        return Hit(self.path, number, values, span, variant, severity)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _by_shebang(text: str) -> Syntax | None:
    if not text.startswith("#!"):
        return None
    words = text[:200].partition("\n")[0].replace("/", " ").split()
    for word in words:
        if syntax := SYNTAXES.get(word.rstrip("0123456789.")):
            return syntax
    return "shell"
