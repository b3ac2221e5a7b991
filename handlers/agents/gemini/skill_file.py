"""What Gemini CLI makes of one SKILL.md: its name and description, or why it drops the skill."""

import re
from pathlib import Path

from ..listing import Visibility
from ..refusals import refused_by, unparsed, unreadable, withheld
from ..skill_files import SkillFile, SkillFiles
from . import AGENT

_KEYS = ("name", "description")
_NOT_IN_NAMES = re.compile(r'[:\\/<>*?"|]')
_KEY_LINE = re.compile(r"([ \t]*+)([A-Za-z0-9_-]++)[ \t]*+:(.*)")
_BLOCK_SIGN = re.compile(r"[>|][-+]?")


def read_skill(folder: Path, files: SkillFiles) -> tuple[str, str, Visibility | None]:
    """Returns the skill's name, its description as listed, and any refusal."""
    parsed = files.read(folder)
    parsed = parsed.as_utf16 or parsed
    problem, values = parsed.front.problem, _values(parsed)
    refusal = None
    if problem and problem.fault in ("absent", "unclosed"):
        refusal = unparsed(problem)
    elif missing := [key for key in _KEYS if key not in values]:
        refusal = withheld("refused", "refusals.missing", field=missing[0])
    name = _NOT_IN_NAMES.sub("-", values.get("name", folder.name))
    refusal = unreadable(AGENT, parsed) or refused_by(AGENT, refusal)
    return name, values.get("description", ""), refusal


def _values(parsed: SkillFile) -> dict[str, str]:
    """Returns the two keys as YAML has them, or as plain lines unless both are YAML text."""
    front = parsed.front
    values = {k: v.text for k, v in front.fields.items() if k in _KEYS and v.kind == "text"}
    if len(values) == len(_KEYS) and not front.problem:
        return values
    return _plain_values(parsed.text.split("\n")[1 : max(front.body_line - 2, 0)])


def _plain_values(lines: list[str]) -> dict[str, str]:
    parts: dict[str, list[str]] = {}
    description_indent = None  # while the description may go on
    for line in lines:
        entry = _KEY_LINE.match(line)
        if entry and (key := entry[2].lower()) in _KEYS:
            value, is_description = entry[3].strip(), key == "description"
            parts[key] = [] if is_description and _BLOCK_SIGN.fullmatch(value) else [value]
            description_indent = len(entry[1]) if is_description else None
        elif description_indent is not None:
            is_next_key = entry and len(entry[1]) <= description_indent
            if is_next_key or line.strip()[:1] in ("", "#"):
                description_indent = None
            else:
                parts["description"].append(line.strip())
    return {key: _unquoted(" ".join(filter(None, each))) for key, each in parts.items()}


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] in "\"'" else text
