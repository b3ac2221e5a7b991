"""What Copilot CLI makes of one SKILL.md: its name and description, or why it drops the skill."""

import re
from itertools import islice
from pathlib import Path

from ...skills.frontmatter import Frontmatter, Value
from ..listing import Visibility
from ..refusals import NAME_LIMIT, is_fatal, refused_by, unparsed, unreadable, withheld, wrong_type
from ..skill_files import SkillFile, SkillFiles
from . import AGENT

DESCRIPTION_LIMIT = 1024

_BODY_LINES = 3  # that stand in for a missing description
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9 ._:-]*")


def read_skill(folder: Path, files: SkillFiles) -> tuple[str, str, Visibility | None]:
    """Returns the skill's name, its description as listed, and any refusal."""
    parsed = files.read(folder)
    front = parsed.front
    name = front.text("name") if "name" in front.fields else folder.name
    shown = "-".join(name.split()) or folder.name
    refusal = unreadable(AGENT, parsed) or refused_by(AGENT, _refusal(parsed, name))
    return shown, _description(front), refusal


def is_manual(front: Frontmatter) -> bool:
    return front.text("disable-model-invocation").lower() == "true"


def length(text: str) -> int:
    """Returns the length in UTF-16 units, as JavaScript counts it."""
    return len(text.encode("utf-16-le", errors="replace")) // 2


def _description(front: Frontmatter) -> str:
    if "description" in front.fields:
        return front.text("description")
    lines = (line.strip() for line in front.body.split("\n"))
    prose = (line for line in lines if line and not line.startswith("#"))
    return " ".join(islice(prose, _BODY_LINES))[:DESCRIPTION_LIMIT]


def _refusal(parsed: SkillFile, name: str) -> Visibility | None:
    front = parsed.front
    if front.problem and is_fatal(front.problem):
        return unparsed(front.problem)
    for key, value in front.fields.items():
        if wanted := _wanted_instead(key, value):
            return wrong_type(key, value, wanted)
    if len(name) > NAME_LIMIT:
        return withheld("refused", "refusals.long_name", front.line("name"), limit=NAME_LIMIT)
    if not _NAME.fullmatch(name):
        return withheld("refused", "copilot.bad_name", front.line("name"), name=name)
    if (size := length(front.text("description"))) > DESCRIPTION_LIMIT:
        line = front.line("description")
        return withheld(
            "refused", "copilot.long_description", line, size=size, limit=DESCRIPTION_LIMIT
        )
    return None


def _wanted_instead(key: str, value: Value) -> str | None:
    match key:
        case "name" | "description" if value.kind != "text":
            return "text"
        case "argument-hint" if value.kind not in ("text", "null"):
            return "text"
        case "allowed-tools" if any(each.kind != "text" for each in _items(value)):
            return "texts"
        case "disable-model-invocation" | "user-invocable" if value.kind != "boolean":
            return "boolean"
    return None


def _items(value: Value) -> list[Value]:
    return value.items if value.kind == "list" else [value]
