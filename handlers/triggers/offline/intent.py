"""Detects a request that names a skill outright, or that only asks for an explanation."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

_QUESTION = re.compile(
    r"^\W{0,9}(?:what (?:is|are|does|do)\b|what['’]s|explain\b|why\b|tell me about)"
    r"|とは(?:[何?。]|なん|$)|って(?:何|なに)|の違い|什[么麼]是|是什[么麼]|区别|區別",
    re.IGNORECASE,
)
_COMMAND = re.compile(r"\s*[/$](\S+)")
# Dots and slashes are taken in, so that a file or a path is not read as a skill's name.
_NAME = re.compile(r"[/$]?\w+(?:[-:./]\w+)*", re.ASCII)
_CALLED_SKILL = re.compile(r"[`'\"」]?\s?(?:skill(?![a-z])|の?スキル|技能)", re.IGNORECASE)
_SKILL_CALLED = re.compile(r"(?:skill:?\s|スキル|技能)[`'\"「]$", re.IGNORECASE)
_DECLINED_BEFORE = re.compile(
    r"(?:\b(?:not|don['’]t|never|without|instead of)\s(?:us(?:e|ing)\s)?(?:the\s)?"
    r"|(?:不要?|别|別)使?用\s?)[`'\"]?$",
    re.IGNORECASE,
)
_DECLINED_AFTER = re.compile(r"[`」]?\s?(?:スキル)?[はを]?(?:使わ|使用しない|ではなく|なしで)")
_CONTEXT = 30


class SkillMention(NamedTuple):
    name: str
    spelling: str
    kind: Literal["command", "named", "declined"]


def asks_for_explanation(query: str) -> bool:
    return _QUESTION.search(query) is not None


def mentions(query: str, names: Mapping[str, Sequence[str]]) -> Iterator[SkillMention]:
    """Yields the skills that a normalised query names. `names` is keyed by case-folded name."""
    if (command := _COMMAND.match(query)) and command[1].casefold() in names:
        for name in names[command[1].casefold()]:
            yield SkillMention(name, command[0].strip(), "command")
        return
    opening = len(query) - len(query.lstrip())
    for token in _NAME.finditer(query):
        bare = token[0].lstrip("/$").casefold()
        # A plugin's skill is called as plugin:name.
        for name in names.get(bare) or names.get(bare.rpartition(":")[2], ()):
            prefixed = token[0][0] in "/$"
            before = query[max(token.start() - _CONTEXT, 0) : token.start()]
            if prefixed and token.start() == opening:
                yield SkillMention(name, token[0], "command")
            elif _DECLINED_BEFORE.search(before) or _DECLINED_AFTER.match(query, token.end()):
                yield SkillMention(name, token[0], "declined")
            # A name such as "docs" is also just a word, so it needs marking as a name.
            elif (
                prefixed
                or "-" in bare
                or _CALLED_SKILL.match(query, token.end())
                or _SKILL_CALLED.search(before)
            ):
                yield SkillMention(name, token[0], "named")
