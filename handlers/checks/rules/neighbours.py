"""Mentions of other skills."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ...base.errors import WardenError
from ...base.files import MB, read_bytes
from ...skills.folders import SKILL_FILE
from ...skills.frontmatter import read_frontmatter
from ..finding import Hit
from ..rule import rule
from ..source import SkillSource

_MENTION_LIMIT = 500
_NAME = r"[a-z][a-z0-9]*+(?:-[a-z0-9]++)++"
# Only words that say it is a skill count: an arrow or "see" may point at anything.
# Apart, each begins with a literal, which `re` finds many times faster.
_SKILL_WORDS = [
    re.compile(word) for word in (r" skill(?<=[`*] skill)\b(?![-/.]\w)", "スキル", "に委譲")
]
_NAME_BEFORE_WORD = re.compile(rf"(?<![\w./:@-])({_NAME})[`*]{{0,3}} ?\Z", re.ASCII)
_NAME_AFTER_WORD = re.compile(rf"skill `({_NAME})`")
_MARKED_NAME = re.compile(r"(?:`|\*\*|→ ?|\.\./)([a-z][a-z0-9-]{1,63}+)(?![A-Za-z_]|\.\w)")
_STAND_IN = re.compile(r"(?:^|-)(?:my|your|foo|example|some|other|another|new|name|x+|[ab])(?:-|$)")
_EXAMPLE_OR_ELSEWHERE = re.compile(r"example|e\.g\.|such as|\ban? [`*]|例|plugin", re.IGNORECASE)


def _called_skills(text: str) -> dict[str, int]:
    """The names that the text calls skills, each with its first offset."""
    names: dict[str, int] = {}
    words = [word for each in _SKILL_WORDS for word in islice(each.finditer(text), _MENTION_LIMIT)]
    for word in words:
        if not text[max(word.start() - 2, 0) : word.start()].strip().isascii():
            continue
        if found := _NAME_BEFORE_WORD.search(text, max(word.start() - 70, 0), word.start()):
            names.setdefault(found[1], found.start(1))
    for found in islice(_NAME_AFTER_WORD.finditer(text), _MENTION_LIMIT):
        names.setdefault(found[1], found.start(1))
    return names


def _libraries(skill: SkillSource) -> set[str]:
    """The folder that holds the skill and, for a link, the one that holds its target."""
    real = os.path.realpath(skill.folder) if skill.folder.is_symlink() else skill.folder
    return {os.path.dirname(skill.folder), os.path.dirname(real)}


@rule("XREF_BROKEN", default="info", strict="warning")
def broken(skill: SkillSource) -> Iterator[Hit]:
    for name, start in _called_skills(skill.body.text).items():
        if name == skill.front.text("name") or _STAND_IN.search(name):
            continue
        if any(skill.lookups.is_folder(f"{library}/{name}") for library in _libraries(skill)):
            continue
        if _EXAMPLE_OR_ELSEWHERE.search(skill.body.around(start)):
            continue
        is_bundled = any(name in path for path in skill.contents.paths)
        if not is_bundled and skill.body.is_prose(start):
            yield skill.body.hit(start, name, name=name)


@rule("XREF_DEPRECATED", default="info", strict="info")
def deprecated(skill: SkillSource) -> Iterator[Hit]:
    names = _called_skills(skill.body.text)
    for found in islice(_MARKED_NAME.finditer(skill.body.text), 4 * _MENTION_LIMIT):
        names.setdefault(found[1], found.start(1))
    names.pop(skill.folder.name, None)
    libraries = _libraries(skill) if names else ()
    for name, start in names.items():
        if any(_is_deprecated(skill, f"{library}/{name}/{SKILL_FILE}") for library in libraries):
            yield skill.body.hit(start, name, name=name)


def _is_deprecated(skill: SkillSource, entry: str) -> bool:
    try:
        if not skill.lookups.exists(entry) or b"deprecated" not in read_bytes(Path(entry), MB):
            return False
        front = read_frontmatter(Path(entry).parent)
    except (OSError, WardenError):
        return False
    return "deprecated" in (front.metadata("tier"), front.text("tier"))
