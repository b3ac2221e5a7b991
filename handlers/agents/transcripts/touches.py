"""Finds the skill that a path or a text is a sign of.

A skill is given as its folder, or as its name where the folder cannot be told.
"""

import glob
import os
import re
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from ...base.errors import WardenError
from ...base.files import MB, Signature, read_bytes, signature

_IN_SKILL = re.compile(r"/skills/(\w[\w.-]{0,63})/(?:SKILL\.md$|scripts/|references/)")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_PLACEHOLDER = re.compile(r"/(?:\$\w+|\$?\{\w*\}|%s)/")
_PATH_JOIN = re.compile(r"""['"]\)?\s*[,/]\s*f?['"]""")
_MENTION = re.compile(r'(?<!\w)@(?:"([^"\n]+)"|([\w~./@-]+\w))')
_DECLARED_NAME = re.compile(r"(?m)---\r?\n(?:\w.*\n){0,8}?name: *['\"]?([\w:.-]{1,64})")
_FRONTMATTER = re.compile(r"(?s)\A---.*?\n---")
_NAMED = re.compile(rb"/skills/(\w[\w.-]{0,63})|/(\w[\w.-]{0,63})/SKILL\.md")
_PLUGINS = ("plugins/cache/*/*/*", "installed-plugins/*/*")
_MOST_EXPANSIONS = 64
_OPENING_LINES = 12
_INDEX_SECONDS = 60


def may_lead_to_skill(line: bytes) -> bool:
    return b"skills" in line or b"SKILL.md" in line or b"scripts/" in line


def skill_holding(path: str) -> str | None:
    if "\0" in path or not may_lead_to_skill(path.encode(errors="replace")):
        return None
    folder = path
    while len(folder) > 1 and not folder.endswith("/skills"):
        if os.path.isfile(f"{folder}/SKILL.md"):
            return folder
        folder = os.path.dirname(folder)
    # The folder may be gone, or lie behind a variable.
    named = _IN_SKILL.search(path)
    return named[1] if named else None


def expanded(paths: Iterable[str], command: str) -> list[str]:
    """Returns the files that braces, patterns and loop variables in a command's paths stand for."""
    found, waiting = [], list(paths)[::-1]
    spare = _MOST_EXPANSIONS
    while waiting:
        path = waiting.pop()
        if spare > 0 and (braces := _BRACES.search(path)):
            spare -= 1
            before, after = path[: braces.start()], path[braces.end() :]
            waiting += [before + each + after for each in braces[1].split(",")]
        elif "\0" in path or not may_lead_to_skill(path.encode(errors="replace")):
            found.append(path)
        elif (slot := _PLACEHOLDER.search(path)) and slot.start():
            parent, words = path[: slot.start()], set(re.findall(r"[\w.-]+", command))
            names = words.intersection(glob.glob("*", root_dir=parent))
            found += [f"{parent}/{name}/{path[slot.end() :]}" for name in sorted(names)] or [path]
        elif 0 < path.count("*") < 3 and not re.search(r"skills/\*+(/|$)|\*\*|^/\*", path):
            found += glob.glob(path)[:_MOST_EXPANSIONS]
        else:
            found.append(path)
    return list(map(os.path.normpath, found))


def paths_in_code(code: str) -> Iterator[str]:
    """Yields the paths into skills that a short program spells out, in one piece or in several."""
    for word in dict.fromkeys(re.findall(r"[\w~$./{}%@-]+", f"{code} {_PATH_JOIN.sub('/', code)}")):
        path = word.rstrip("/")
        if path.endswith("/skills") and "SKILL.md" in code:
            path += "/{}/SKILL.md"
        if "/skills/" in path or path.endswith("SKILL.md"):
            yield path
            if re.match(r"/?\.\w", path):
                yield f"~/{path}"  # The program may have put the home before it.


def mentioned_paths(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _MENTION.findall(text)] if "@" in text else []


def names_in(line: bytes) -> set[str]:
    """Returns the skills that a line of unknown form names by a path, outside Codex's listing."""
    found = _NAMED.findall(re.sub(rb"\(file: [^)]*\)", b"", line))
    return {(folder or holder).decode() for folder, holder in found}


def skills_quoted(text: str, homes: tuple[str, ...]) -> set[str]:
    """Returns the skills whose instructions the text holds. `homes` have a `skills` folder each."""
    lines = {line.strip() for line in text.splitlines()}
    period = int(time.monotonic() // _INDEX_SECONDS)
    found = {
        skill
        for home in homes
        for longest, openings in (_index(home, period),)
        for line in lines & longest.keys()
        for skill in longest[line]
        if len(openings[skill] & lines) > len(openings[skill]) / 2
    }
    declared = set(_DECLARED_NAME.findall(text)) if "name:" in text else set()
    # Several skills may open alike, and one may have been rewritten since.
    named = {skill for skill in found if re.split("[/:]", skill)[-1] in declared}
    return named or found or declared


@lru_cache(maxsize=1024)
def _index(home: str, period: int) -> tuple[dict[str, list[str]], dict[str, frozenset[str]]]:
    """Returns the skills by the longest of their opening lines, and each skill's opening lines."""
    longest: dict[str, list[str]] = {}
    openings = {}
    for place in (".", *_PLUGINS):
        for file in glob.glob(f"{place}/skills/*/SKILL.md", root_dir=home):
            path = Path(home, file)
            # The agent may load a plugin from another copy than this one.
            skill = str(path.parent)
            if place != ".":
                skill = f"{file.split('/')[2 + (place == _PLUGINS[0])]}:{path.parent.name}"
            if opening := _opening(path, signature(path)):
                openings[skill] = opening
                longest.setdefault(max(sorted(opening), key=len), []).append(skill)
    return longest, openings


@lru_cache(maxsize=2048)
def _opening(file: Path, version: Signature | None) -> frozenset[str]:
    try:
        body = _FRONTMATTER.sub("", read_bytes(file, MB).decode("utf-8-sig", "replace"))
    except (WardenError, OSError):
        return frozenset()
    lines = [line for line in map(str.strip, body.splitlines()) if len(line) > 10]
    return frozenset(lines[:_OPENING_LINES])
