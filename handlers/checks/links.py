"""Where a skill's links lead."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from .lookups import Lookups
from .markdown import MarkdownFile

SKILL_ROOT = re.compile(
    r"(?:\$?\{{1,2}|[$<])\w{0,20}?(?:base|skill)[_-]?(?:dir|root|path)(?:\}{1,2}|>)?/", re.I
)
_NOT_A_FILE = re.compile(r"[A-Za-z][\w+.-]*+:|[/~#@]|www\.|[\w.-]+\.(?:com|org|net|io|dev)(?:/|$)")
_PLACEHOLDER = re.compile(
    r"""[{}<>$*|\[\]"'`…%\\]|\.\.\.|path/to/|(?i:xxx|yyyy|nnn)|^[A-Z]++_[A-Z_]++/"""
)
_FILE_LIKE = re.compile(r"/|\.[A-Za-z]\w{0,9}$")
_LINE_SUFFIX = re.compile(r":\d{1,6}(?:[-:]\d{1,6})?$")
_MARKDOWN_SUFFIX = re.compile(r"\.md(?![A-Za-z0-9])")
_MOST_PATHS = 500
_PATH = re.compile(r"(?:scripts|references|assets)/[\w./-]{1,120}+(?![*{<\[$])")
_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,4}$")
_START = re.compile(rf"(?:^|[\s`\"(])(?P<path>(?P<root>{SKILL_ROOT.pattern})|\./|)$", re.I)
_RUNNING = re.compile(
    r"(?:^|[`;&|$] ?)\s*+(?:(?:python[\d.]*|node|(?:ba|z)?sh|pwsh|ruby|bun|tsx|uv run|cat) \"?)+$"
)
_READING = re.compile(
    r"\b(?:see|read|run|load|open|consult|follow|use|execute|refer to)\b|参照|読|実行|参见|运行",
    re.I,
)
_NOT_BUNDLED = re.compile(
    r"\b(?:creat|writ|generat|sav|add|output)(?:e|es|ed|s|ing)?\b|\bexamples?(?::|,| of)|e\.g\.|"
    r"\b(?:such as|for instance|for example|if (?:it|there|present)|exists?|your|user's|project|"
    r"repo|repository|never|not)\b|(?<!this )(?<!the )\bskills?\b(?![_.-])|"
    r"作成|生成|保存|例[:：え]",
    re.I,
)


def local_path(target: str) -> str | None:
    """The file that a link names; None for an address, an anchor or a placeholder."""
    path = _LINE_SUFFIX.sub("", unquote(target.partition("#")[0].partition("?")[0]))
    if root := SKILL_ROOT.match(path):
        path = path[root.end() :]
    if _NOT_A_FILE.match(path) or _PLACEHOLDER.search(path) or not _FILE_LIKE.search(path):
        return None
    return path


class LinkMap:
    def __init__(
        self, folder: Path, paths: list[str], body: MarkdownFile, lookups: Lookups
    ) -> None:
        self._folder = folder
        self._paths = set(paths)
        self._body = body
        self._lookups = lookups

    def bundled(self, document: MarkdownFile, path: str) -> str | None:
        """The bundled file at that path, from the document or from the skill's root."""
        for base in (posixpath.dirname(document.path), ""):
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
        """A bundled file of the same name, in another case or folder."""
        return self._by_name.get(posixpath.basename(path).lower())

    @cached_property
    def cited(self) -> set[str]:
        """The Markdown files that the body links to or names by their path."""
        text = self._body.text
        targets = (local_path(link.target) for link in self._body.possible_links)
        linked = {self.bundled(self._body, path) for path in targets if path}
        named: set[str | None] = set()
        lengths = {len(path) for path in self._paths if path.endswith(".md")}
        for suffix in _MARKDOWN_SUFFIX.finditer(text):
            for length in lengths:
                start = suffix.end() - length
                if (path := text[max(start, 0) : suffix.end()]) in self._paths:
                    # A bare README.md is more often the user's own.
                    is_whole = not text[start - 1 : start].isalnum()
                    if is_whole and "/" in path:
                        named.add(path)
        return {path for path in linked | named if path and path.lower().endswith(".md")}

    @cached_property
    def _by_name(self) -> dict[str, str]:
        paths = sorted(self._paths - {self._body.path}, reverse=True)
        return {posixpath.basename(path).lower(): path for path in paths}

    @cached_property
    def _roots(self) -> list[str]:
        """The skill's folder, and the top of the repository, project or plugin around it."""
        roots = [str(self._folder)]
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
    # It is written from the skill's own folder, so it cannot be a file of the user's project.
    is_rooted: bool


def named_files(document: MarkdownFile) -> Iterator[NamedFile]:
    """Each path under a skill's usual folders. `is_needed` tells which of them are meant."""
    for match in islice(_PATH.finditer(document.text), _MOST_PATHS):
        path = match[0].rstrip(".")
        start = _START.search(_line_before(document, match.start())[-40:])
        if start and _SUFFIX.search(path) and local_path(path):
            yield NamedFile(match.start(), path, bool(start["root"]))


def is_needed(document: MarkdownFile, named: NamedFile) -> bool:
    """Whether the agent is told to run or read it, and not to make it or take it as an example."""
    before = _line_before(document, named.start)
    start = _START.search(before)
    lead = before[: start.start("path")] if start else before
    line = document.around(named.start).replace(named.path, "")
    if before.endswith("](") or f"]({named.path}" in document.around(named.start):
        return False
    if document.is_prose(named.start):
        is_meant = _RUNNING.search(lead) or (lead.endswith("`") and _READING.search(line))
        return bool(is_meant) and not _NOT_BUNDLED.search(lead + line[len(before) :][:30])
    is_run = _RUNNING.search(lead) or (not lead.strip() and lead != before)
    return bool(is_run) and not _NOT_BUNDLED.search(_introduction(document, named.start))


def _line_before(document: MarkdownFile, offset: int) -> str:
    return document.text[max(offset - 200, 0) : offset].rpartition("\n")[2]


def _introduction(document: MarkdownFile, offset: int) -> str:
    """The last line before the code block that holds the offset."""
    above = document.text[max(offset - 2000, 0) : offset].rpartition("```")[0]
    return above.rstrip().rpartition("\n")[2]
