"""A file prepared for searching: cheap literal scans first, so that patterns see few lines."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple
from weakref import WeakKeyDictionary

from ..finding import Level
from ..rule import Hit, TextFile

if TYPE_CHECKING:
    from ..source import SkillSource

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
_ASCII = bytes(range(128))
_FENCE_LINE = re.compile(r"[ \t>]{0,16}(?:[-*] |\d{1,3}\. )?(`{3,}+|~{3,}+)[ \t]{0,4}(\w{0,20})")


class Line(NamedTuple):
    start: int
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
        self.is_test = not _TEST_FOLDERS.isdisjoint(folders) or any(
            mark in f"/{self.name}" for mark in ("/test_", "_test.", ".test.", ".spec.")
        )

    @cached_property
    def ascii(self) -> bytes:
        """One byte a character, so offsets hold. Bytes fold and search faster than wide text."""
        return self.text.encode("ascii", "replace")

    @cached_property
    def folded(self) -> bytes:
        return self.ascii.lower()

    @cached_property
    def beyond_ascii(self) -> str:
        if self.text.isascii():
            return ""
        return self.text.encode(errors="ignore").translate(None, _ASCII).decode()

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.ascii.split(b"\n"))]

    def mentions(self, cues: Iterable[str]) -> bool:
        return any(cue.encode() in self.folded for cue in cues)

    def lines_with(self, cues: Iterable[str]) -> list[Line]:
        """Each line with any of the lower-case cues, once and in order."""
        ends: dict[int, int] = {}
        for cue in cues:
            if cue.isascii():
                found = self.folded.find(needle := cue.encode())
                while found >= 0:
                    found = self.folded.find(needle, self._note_line(found, ends))
            elif cue in self.beyond_ascii:
                found = self.text.find(cue)
                while found >= 0:
                    found = self.text.find(cue, self._note_line(found, ends))
        return [Line(start, self.text[start : ends[start]]) for start in sorted(ends)]

    def _note_line(self, offset: int, ends: dict[int, int]) -> int:
        end = self.ascii.find(b"\n", offset)
        end = len(self.ascii) if end < 0 else end
        ends[self.ascii.rfind(b"\n", 0, offset) + 1] = end
        return end

    def around(self, start: int, end: int, reach: int = 200) -> tuple[str, str]:
        """What precedes and follows on the same line, within `reach` characters."""
        before = self.text[max(0, start - reach) : start]
        return before.rpartition("\n")[2], self.text[end : end + reach].partition("\n")[0]

    @cached_property
    def fences(self) -> list[Fence]:
        return list(self._find_fences()) if self.is_prose else []

    def _find_fences(self) -> Iterator[Fence]:
        opener, start, label = "", 0, ""
        for line in self.lines_with(("```", "~~~")):
            if not (match := _FENCE_LINE.match(line.text)):
                continue
            if not opener and "`" not in line.text[match.end() :]:
                opener, start, label = match[1], line.start + len(line.text) + 1, match[2].lower()
            elif opener and match[1].startswith(opener) and not match[2]:
                yield Fence(start, line.start, label)
                opener = ""
        if opener:
            yield Fence(start, len(self.text), label)

    def fence_at(self, offset: int) -> Fence | None:
        index = bisect_right(self.fences, offset, key=lambda fence: fence.start) - 1
        return self.fences[index] if index >= 0 and offset < self.fences[index].end else None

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


def _by_shebang(text: str) -> Syntax | None:
    if not text.startswith("#!"):
        return None
    words = text[:200].partition("\n")[0].replace("/", " ").split()
    for word in words:
        if syntax := SYNTAXES.get(word.rstrip("0123456789.")):
            return syntax
    return "shell"


# The rules share the preparation; weak keys let a daemon forget it with the skill.
_prepared: WeakKeyDictionary[TextFile, Document] = WeakKeyDictionary()


def documents(source: "SkillSource") -> Iterator[Document]:
    for file in source.files:
        if (document := _prepared.get(file)) is None:
            document = _prepared[file] = Document(file)
        yield document


def lowered(source: "SkillSource", level: Level) -> Level | None:
    """The severity of weak evidence. The strict profile keeps the rule's own."""
    return None if source.profile == "strict" else level
