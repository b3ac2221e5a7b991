"""What OpenCode makes of one SKILL.md: its name and description, or why it drops the skill."""

import re
from dataclasses import replace
from pathlib import Path

from ...skills.frontmatter import Frontmatter, parse_frontmatter
from ..listing import Visibility
from ..refusals import refused_by, unparsed, unreadable, withheld, wrong_type
from ..skill_files import SkillFile, SkillFiles
from . import AGENT

_VALUE_WITH_COLON = re.compile(r"([A-Za-z_]\w*+)\s*+:\s*+(?![\"'])(.*:.*)", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)


def read_skill(folder: Path, files: SkillFiles) -> tuple[str, str | None, Visibility | None]:
    """Returns the skill's name, its description if it has that key, and any refusal."""
    parsed = files.read(folder)
    front = _frontmatter(parsed)
    name, description = front.fields.get("name"), front.fields.get("description")
    refusal = unreadable(AGENT, parsed) or refused_by(AGENT, _refusal(front))
    return name.text if name else folder.name, description.text if description else None, refusal


def _refusal(front: Frontmatter) -> Visibility | None:
    if front.problem:
        return unparsed(front.problem)
    if "name" not in front.fields:
        return withheld("refused", "refusals.missing", field="name")
    for key in ("name", "description"):
        if value := front.fields.get(key):
            if value.kind != "text":
                return wrong_type(key, value, "text")
            if not value.style and _DATE.fullmatch(value.text):
                return withheld("refused", "opencode.date", value.line, field=key)
    return None


def _frontmatter(parsed: SkillFile) -> Frontmatter:
    """Parses as OpenCode does: a tab is no indent, and a second try takes `a: b` for text."""
    front = parsed.front
    if not front.problem or front.problem.fault in ("absent", "unclosed"):
        return front
    lines = [line.lstrip("\t") for line in parsed.text.split("\n")[: front.body_line - 1]]
    front = parse_frontmatter("\n".join(lines))
    if not front.problem:
        return front
    numbered: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        entry = _VALUE_WITH_COLON.fullmatch(line.rstrip())
        parts = (f"{entry[1]}: |-", f"  {entry[2]}") if entry else (line,)
        numbered += [(number, part) for part in parts]
    front = parse_frontmatter("\n".join(line for _, line in numbered))
    # The repair adds lines, and a refusal must name the line of the person's file.
    for each in filter(None, [front.problem, *front.fields.values()]):
        each.line = numbered[min(each.line, len(numbered)) - 1][0]
    if front.problem and parsed.front.problem:
        return replace(
            front,
            problem=replace(
                front.problem, missing_fence_line=parsed.front.problem.missing_fence_line
            ),
        )
    return front
