"""Fixes that put a hit's `replacement` in the place of its span."""

import re

from ..commands.surroundings import SKILL_VARIABLE
from ..finding import Hit
from ..overlay import Overlay
from ..rule import SkillSource
from ..running.at_load import dollar_argument
from .fix import Lines, UnsafeFixError

_NUMBERED = re.compile(r"(?<!\\)\$(?:ARGUMENTS\[)?(\d\d?)(?!\w|[.,]\d)")
_AWK = re.compile(r"\bawk\b[^'\n]*+'[^'\n]*+$")


def replaced(skill: SkillSource, hit: Hit) -> Overlay | None:
    if not hit.span or "replacement" not in hit.values:
        return None
    file, (start, end) = Lines(skill, hit.file), hit.span
    line = file.lines[hit.line - 1]
    file.lines[hit.line - 1] = f"{line[:start]}{hit.values['replacement']}{line[end:]}"
    return file.saved()


def variable_replaced(skill: SkillSource, hit: Hit) -> Overlay | None:
    is_filled = skill.surroundings.is_read_with("fills_variables")
    if is_filled and hit.values["variable"] == SKILL_VARIABLE:
        raise UnsafeFixError("works_in_claude", variable=SKILL_VARIABLE)
    return replaced(skill, hit)


def dollar_escaped(skill: SkillSource, hit: Hit) -> Overlay | None:
    if not (skill.page and hit.span):
        return None
    text, (start, end) = str(hit.values["text"]), hit.span
    lines = skill.page.text.split("\n")
    before, after = lines[hit.line - 1][:start], lines[hit.line - 1][end:]
    offset = sum(len(line) + 1 for line in lines[: hit.line - 1]) + start
    is_code = skill.page.fence_at(offset) or before.count("`") % 2
    # Markdown drops the backslash in prose, but an agent that runs the code would keep it.
    if is_code and not _is_for_claude_alone(skill):
        raise UnsafeFixError("others_keep_backslash", text=text)
    is_whole_string = before[-1:] == after[:1] and after[:1] in ('"', "'")
    is_rate = re.match(r"/(?:mo|yr|hr|\w{3,5})\b| (?:per|each)\b", after) and not is_code
    is_certain = _AWK.search(before) or (is_rate and not _uses_numbers(skill))
    if not is_certain and (is_whole_string or _may_be_argument(skill, int(text[1:]))):
        raise UnsafeFixError("may_be_argument", text=text)
    return replaced(skill, hit)


def _is_for_claude_alone(skill: SkillSource) -> bool:
    if not skill.placement.is_installed:
        return ".claude" in skill.folder.parts
    readers = set(skill.placement.having(None, "hidden")).intersection(skill.placement.used)
    return readers <= {"claude"}


def _uses_numbers(skill: SkillSource) -> bool:
    """Returns whether the instructions take some argument by its number."""
    numbered = len(_NUMBERED.findall(skill.front.body))
    return numbered > sum(1 for _ in dollar_argument.check(skill))


def _may_be_argument(skill: SkillSource, number: int) -> bool:
    hint = skill.front.fields.get("argument-hint")
    words = re.findall(r"<[^>]*>|\[[^]]*\]|\S+", hint.text) or hint.items if hint else []
    if words and number > len(words):
        return False
    # Without $ARGUMENTS, a number is the way in which the skill gets what was typed.
    return "$ARGUMENTS" not in skill.front.body or _uses_numbers(skill)
