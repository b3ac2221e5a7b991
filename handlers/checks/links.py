"""Resolves the files that a skill's instructions link to, or name in commands and code marks."""

import os
import posixpath
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from .contents import Lookups
from .markdown import MarkdownFile

SKILL_ROOT = re.compile(
    r"(?:\$?\{{1,2}|[$<])\w{0,20}?(?:base|skill)[_-]?(?:dir|root|path)(?:\}{1,2}|>)?/", re.I
)
# The links in such a file are meant for the document that is made from it.
SPECIMEN = re.compile(r"template|example|sample|fixture|(?:^|/)assets/", re.IGNORECASE)
_NOT_A_FILE = re.compile(r"[A-Za-z][\w+.-]*+:|[/~#@]|www\.|[\w.-]+\.(?:com|org|net|io|dev)(?:/|$)")
_PLACEHOLDER = re.compile(
    r"""[{}<>$*|\[\]"'`…%\\]|\.\.\.|path/to/|(?i:xxx|yyyy|nnn)|^[A-Z]++_[A-Z_]++/"""
    r"|/(?:SCRIPT|NAME|FILE|FILENAME)\."
)
_FILE_LIKE = re.compile(r"/|\.[A-Za-z]\w{0,9}$")
_LINE_SUFFIX = re.compile(r":\d{1,6}(?:[-:]\d{1,6})?$")
_MARKDOWN_SUFFIX = re.compile(r"\.md(?![A-Za-z0-9])")
_MOST_PATHS = 500
_PATH = re.compile(r"(?:scripts|references|assets)/[\w./-]{1,120}+(?![*{<\[$])")
_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,4}$")
_START = re.compile(r'(?:^|[\s`"(])(?P<path>\./|)$')
_RUNNING = re.compile(
    r"(?:^|[`;&|$] ?)\s*+(?:(?:python[\d.]*|node|(?:ba|z)?sh|pwsh|ruby|bun|tsx|uv run|cat) \"?)+$"
)
_READING = re.compile(r"(?i)\b(?:see|read|run|load|open|consult|follow|use|execute|refer to)\b")
_READING_IN_ANY_ORDER = re.compile(r"参照|読|実行|参见|运行")
_NOT_BUNDLED = re.compile(
    r"\b(?:creat|writ|generat|sav|add|output)(?:e|es|ed|s|ing)?\b|\bexamples?(?::|,| of)|e\.g\.|"
    r"\b(?:such as|for instance|for example|if (?:it|there|present)|exists?|your|user's|project|"
    r"repo|repository|never|not)\b|(?<!this )(?<!the )\bskills?\b(?![_.-])|"
    r"作成|生成|保存|例[:：え]",
    re.I,
)


@lru_cache(maxsize=1024)  # several rules ask about each link
def local_path(target: str) -> str | None:
    """Returns the file that a link names, or None for an address, an anchor or a placeholder."""
    path = _LINE_SUFFIX.sub("", unquote(target.partition("#")[0].partition("?")[0]))
    if root := SKILL_ROOT.match(path):
        path = path[root.end() :]
    if _NOT_A_FILE.match(path) or _PLACEHOLDER.search(path) or not _FILE_LIKE.search(path):
        return None
    return path


@dataclass
class LinkMap:
    _folder: Path
    _paths: set[str]
    _body: MarkdownFile
    _lookups: Lookups

    def bundled(self, document: MarkdownFile, path: str) -> str | None:
        """Returns the bundled file at the path from the document or from the skill's root."""
        folder = document.path.rpartition("/")[0]
        if not folder and path in self._paths:
            return path
        for base in (folder, ""):
            if (joined := posixpath.normpath(posixpath.join(base, path))) in self._paths:
                return joined
        return None

    def exists(self, document: MarkdownFile, path: str) -> bool:
        if self.bundled(document, path):
            return True
        bases = (os.path.join(self._folder, posixpath.dirname(document.path)), *self._roots)
        places = [os.path.join(base, path) for base in bases]
        if ".." in path:
            # An agent takes `..` from a linked folder by its name, not by its target.
            places += [os.path.normpath(place) for place in places]
        return any(map(self._lookups.exists, places))

    def namesake(self, path: str) -> str | None:
        """Returns a bundled file of the same name, in another case or folder."""
        return self._by_name.get(posixpath.basename(path).lower())

    def case_twin(self, path: str) -> str | None:
        """Returns the bundled file whose path differs from this one only in letter case."""
        return self._by_lower_case.get(posixpath.normpath(path).lower())

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in self._paths}

    @cached_property
    def cited(self) -> set[str]:
        """Returns the Markdown files that the body links to or names by their path."""
        text = self._body.text
        targets = (local_path(link.target) for link in self._body.possible_links)
        linked = {self.bundled(self._body, path) for path in targets if path}
        named: set[str | None] = set()
        lengths = {len(path) for path in self._paths if path.endswith(".md")}
        for suffix in _MARKDOWN_SUFFIX.finditer(text):
            for length in lengths:
                start = suffix.end() - length
                path = text[max(start, 0) : suffix.end()]
                # A bare README.md is more often the user's own.
                if path in self._paths and "/" in path and not text[start - 1 : start].isalnum():
                    named.add(path)
        return {path for path in linked | named if path and path.lower().endswith(".md")}

    @cached_property
    def _by_name(self) -> dict[str, str]:
        paths = sorted(self._paths - {self._body.path}, reverse=True)
        return {posixpath.basename(path).lower(): path for path in paths}

    @cached_property
    def _roots(self) -> list[str]:
        """Returns the skill's folder, and the top of its repository, project or plugin."""
        # A SKILL.md that is a link was written for the folder in which it really lies.
        written_in = os.path.dirname(os.path.realpath(self._folder / self._body.path))
        roots = [str(self._folder), written_in]
        for start in {self._folder, Path(os.path.realpath(self._folder))}:
            for parent in start.parents:
                if parent.name == "skills":
                    is_agent_folder = parent.parent.name.startswith(".")
                    roots.append(str(parent.parent.parent if is_agent_folder else parent.parent))
                if self._lookups.exists(str(parent / ".git")):
                    roots.append(str(parent))
                    break
        return list(dict.fromkeys(roots))


class NamedFile(NamedTuple):
    start: int
    path: str


def named_files(document: MarkdownFile, known: Container[str]) -> Iterator[NamedFile]:
    """Yields the paths under scripts/, references/ and assets/ that are not `known`."""
    for match in islice(_PATH.finditer(document.text), _MOST_PATHS):
        path = match[0].rstrip(".")
        if path in known:
            continue
        start = _START.search(document.before(match.start())[-40:])
        if start and _SUFFIX.search(path) and local_path(path):
            yield NamedFile(match.start(), path)


def is_needed(document: MarkdownFile, named: NamedFile, *, is_fenced: bool) -> bool:
    """Returns whether the agent is told to run or read the file, not to make or imitate it."""
    before = document.before(named.start)
    start = _START.search(before)
    lead = before[: start.start("path")] if start else before
    line = document.around(named.start).replace(named.path, "")
    if before.endswith("](") or f"]({named.path}" in document.around(named.start):
        return False
    if not is_fenced:
        # Projects have scripts and assets too, so there the verb must lead to the path.
        words = line if named.path.startswith("references/") else lead.rpartition(". ")[2]
        is_read = _READING.search(words) or _READING_IN_ANY_ORDER.search(line)
        is_meant = _RUNNING.search(lead) or (lead.endswith("`") and is_read)
        return bool(is_meant) and not _NOT_BUNDLED.search(lead + line[len(before) :][:30])
    is_run = _RUNNING.search(lead) or (not lead.strip() and lead != before)
    return bool(is_run) and not _NOT_BUNDLED.search(_introduction(document, named.start))


def _introduction(document: MarkdownFile, offset: int) -> str:
    """Returns the last line before the code block that holds the offset."""
    above = document.text[max(offset - 2000, 0) : offset].rpartition("```")[0]
    return above.rstrip().rpartition("\n")[2]
