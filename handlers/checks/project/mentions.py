"""Finds the paths that instructions name, and reads what the words around a name say of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

from ..commands.mentions import SHELL_LABELS
from ..document import Document

# Why a name may be absent and still be right: it is history, it is to be made, or it is a sample.
Cue = Literal["past", "made", "example", ""]

_MOST_PATHS = 1000
_ROOT = (
    r"(?:\$\{?(?:CLAUDE_PROJECT_DIR|(?:REPO|PROJECT)_ROOT)\}?|\$\(git rev-parse --show-toplevel\))"
)
_PART = r"(?:[\w.@+-]++|(?<=/)\[{1,2}[\w.]++\]{1,2}|(?<=/)\([\w-]++\)(?=/))"
_PATH = re.compile(
    rf"(?:(?<![^\s`\"'(\[*=|,、。（「：])(?<![/\w]\*)(?<!/\*\*)@?|{_ROOT}\"?/)"
    rf"((?:{_PART}++/)++{_PART}*+|[\w-]*+\.[\w.-]++)(?![<{{$…%/\\]|\*(?!\*(?:\s|:|$)))"
)
# Every path has a slash or a dot, which `re` finds far faster than the start of a path.
_FROM_MARK = re.compile(r"/\S*+|\.[\w.-]\S*+")
_SUFFIX = re.compile(r"[^./]\.[a-z][a-z0-9]{0,9}$|(?:^|/)(?:Docker|Make|[jJ]ust)file$")
_STAND_IN = re.compile(
    r"\.\.\.|path/to/|YYYY|NNN|X{2,}"
    r"|(?:^|[/_.-])(?:[Mm]y|[Yy]our|foo|bar|baz|[Xx]xx|xyz|some)(?![a-z])"
    r"|(?:^|/)(?:[Ee]xample|(?:file|skill|feature|package|component|module)?[_-]?name|file|X)[./]"
)
# In lower case, since ignoring case makes a choice of words several times slower.
_CUES: dict[Cue, re.Pattern[str]] = {
    "past": re.compile(
        r"\b(?:former(?:ly)?|previously|no longer|used to|legacy|old|deprecated|obsolete|retired|"
        r"(?:re)?moved|deleted|renamed|replace[sd]|superseded|gone|there is no|"
        r"(?:does|do|did|may)(?: not|n't) exist)\b|以前|旧|廃止|削除済"
    ),
    "made": re.compile(
        r"(?:\b(?:creat(?:e|es|ed|ing)|generat(?:e|es|ed)|(?:writ(?:e|es|ten)|sav(?:e|es|ed))|"
        r"outputs?|produces?|emits?|scaffold|new|mkdir|touch|tee|rm|delete|remove)\b|\s-o|\s>>?)"
        r"(?:(?!\b(?:with|using|via|by|from|per|see|run\w*|follow\w*|use)\b)[^.;,`\0]){0,40}`?\0|"
        r"\bif\b[^.;]{0,80}\b(?:exists?|present|missing|absent)\b|"
        r"\0[^.;`]?[^.;`]{0,20}\b(?:creat(?:e|ed|ing)|optional|if any)\b|"
        r"\0.{0,12}(?:作成|生成|保存|出力|があれば)"
    ),
    "example": re.compile(
        r"(?:\be\.g\b|\b(?:examples?|such as|for instance|like|say|suppose|imagine)\b|例)"
        r"[^|;\0]{0,160}\0|\b(?:not|never|no|don't|avoid|instead of|rather than|"
        r"template|upstream|another|their|similar to)\b"
        r"[^.;|\0]{0,30}\0|❌|✅|\b(?:bad|good|wrong)\b\W{0,3}:"
    ),
}
_FORMERLY = re.compile(r"(?:ormerly|reviously|used to be|(?:moved|renamed) from)[\w :]{0,12}`?$")
_BEFORE_CAPITAL = r"(?<!e\.g.)(?<!i\.e.)\**\s+(?=[A-Z])"
# A sentence goes on over a line end, unless a new block begins.
_SENTENCE_END = re.compile(
    rf"\.{_BEFORE_CAPITAL}|\?{_BEFORE_CAPITAL}|。|\.\n"
    r"|\n(?=[ \t]*+(?:\n|[-*+] |\d+\. |[|#>]|```))"
)
_EXAMPLE_LEAD = re.compile(r"\b(?:examples?|e\.g|sample|template|bad|good|wrong)\b|例", re.I)
_RUNNER = re.compile(
    r"(?:^|[;&|(`$] ?)\s*+(?:(?:python[\d.]*|node|(?:ba|z)?sh|pwsh|ruby|perl|bun|deno|tsx|ts-node|"
    r"npx|pnpm|yarn|uv|poetry|go|run|exec|source|cat|-[\w-]+) +\"?)*+$"
)


@dataclass
class PathMention:
    document: Document
    start: int
    text: str
    is_file: bool
    # The start of its line, without a variable for the project's root.
    before: str

    @cached_property
    def setting(self) -> Literal["prose", "link", "command", "sample"]:
        """In a code block, a path is often invented, unless a command runs it as a script."""
        if not (fence := self.document.fence_at(self.start)):
            return "link" if self.before.endswith("](") else "prose"
        may_run = self.before.strip() or self.text.startswith(".")
        is_shell = fence.label in {*SHELL_LABELS, "text"}
        return "command" if is_shell and may_run and _RUNNER.search(self.before) else "sample"

    @cached_property
    def cue(self) -> Cue:
        return cue_at(self.document, self.start, self.text)

    @property
    def is_stand_in(self) -> bool:
        return bool(_STAND_IN.search(self.text))


def path_mentions(document: Document) -> Iterator[PathMention]:
    for match in islice(_path_matches(document.text), _MOST_PATHS):
        text = match[1] if match[1].endswith("..") else match[1].rstrip(".")
        is_file = bool(_SUFFIX.search(text))
        if not text.strip("./") or not (is_file or "/" in text):
            continue
        before = document.around(match.start(), match.end())[0]
        if not _FORMERLY.search(before[-30:]):
            yield PathMention(document, match.start(1), text, is_file, before)


def _path_matches(text: str) -> Iterator[re.Match[str]]:
    """Yields the matches of `_PATH`, trying only the words that have a slash or a dot."""
    end = 0
    for rest in _FROM_MARK.finditer(text):
        space = text.rfind(" ", end, rest.start()) - len("$(git rev-parse")
        start, end = max(space, text.rfind("\n", end, rest.start()), end), rest.end()
        yield from _PATH.finditer(text, start, end)


def cue_at(document: Document, start: int, text: str) -> Cue:
    end = start + len(text)
    near = f"{document.text[max(start - 200, 0) : start]}\0{document.text[end : end + 200]}"
    pieces = near.split("\n") if document.fence_at(start) else _SENTENCE_END.split(near)
    sentence = next(each for each in pieces if "\0" in each).replace("\n", " ")
    # The words inside other names say nothing about this one.
    line = re.sub(r"(?<![\w.-])[\w.-]*+/[\w./-]*+", "_", sentence).lower()
    for cue, words in _CUES.items():
        if words.search(line):
            return cue
    return "example" if _EXAMPLE_LEAD.search(_lead(document, start)) else ""


def _lead(document: Document, offset: int) -> str:
    """Returns the heading above the offset, and the line that introduces its code block."""
    fence = document.fence_at(offset)
    end = document.line_at(fence.start - 1).start if fence else offset
    introduction = document.text[max(end - 300, 0) : end].rstrip().rpartition("\n")[2]
    heading = end
    while (heading := document.text.rfind("\n#", max(end - 4000, 0), heading)) >= 0:
        if not document.fence_at(heading + 1):
            return f"{document.line_at(heading + 1).text} {introduction if fence else ''}"
    return introduction if fence else ""
