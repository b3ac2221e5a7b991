"""A SKILL.md as Claude Code reads it."""

import json
import re
from dataclasses import replace

from ...base.text import shorten
from ...skills.frontmatter import Frontmatter, parse_frontmatter
from ..listing import Visibility
from ..refusals import withheld
from ..skill_files import SkillFile

_FIRST_LINE_LIMIT = 100
_SPECIAL_VALUE = re.compile(
    r"^([a-zA-Z_-]++):[ \t]++(?=.*(?:[{}\[\]*&#!|>%@`]|: ))(.+)", re.MULTILINE
)
_TABS = re.compile(r"^\t+", re.MULTILINE)


def frontmatter(parsed: SkillFile) -> Frontmatter:
    """Parses with Claude Code's repairs. YAML that is still invalid loses every key."""
    front = _as_delimited(parsed)
    if not front.problem or front.problem.fault not in ("syntax", "tag"):
        return front
    source = parsed.text[: parsed.text.find("---", 3)]
    repaired = _SPECIAL_VALUE.sub(_quoted, _TABS.sub(lambda tabs: "  " * len(tabs[0]), source))
    second = parse_frontmatter(f"{repaired}\n---\n")
    is_lost = second.problem and second.problem.fault == "syntax"
    return replace(front, fields={} if is_lost else second.fields)


def _quoted(entry: re.Match[str]) -> str:
    key, value = entry.groups()
    is_list = value[0] == "[" and not parse_frontmatter(f"---\n{entry[0]}\n---\n").problem
    if is_list or (value[0] == value[-1] and value[0] in "'\""):
        return entry[0]
    return f"{key}: {json.dumps(value, ensure_ascii=False)}"


def _as_delimited(parsed: SkillFile) -> Frontmatter:
    """Returns the frontmatter up to the first `---`, even one inside a value."""
    if parsed.front.problem and parsed.front.problem.fault == "absent":
        return parsed.front
    end = parsed.text.find("---", 3)
    closing = len(parsed.text) - len(parsed.front.body)
    if end < 0 or parsed.text[end:closing].strip() == "---":
        return parsed.front
    return parse_frontmatter(f"{parsed.text[:end]}\n---\n{parsed.text[end + 3 :]}")


def description(front: Frontmatter, limit: int) -> str:
    parts = (front.text("description") or _first_line(front.body), front.text("when_to_use"))
    return shorten(" ".join(" - ".join(filter(None, parts)).split()), limit)


def declared_name(front: Frontmatter) -> str:
    items = front.fields["name"].items if "name" in front.fields else []
    return ",".join(each.text for each in items) or front.text("name")


def is_described(front: Frontmatter) -> bool:
    return bool(front.text("description") or front.text("when_to_use"))


def hidden(front: Frontmatter, *, in_plugin: bool) -> Visibility | None:
    if front.is_hidden_from_model:
        return withheld("hidden", "claude.manual", front.line("disable-model-invocation"))
    if in_plugin and not is_described(front):
        line = front.problem.line if front.problem else front.line("description")
        return withheld("refused", "claude.undescribed", line)
    if not in_plugin and _waits_for_paths(front):
        return withheld("hidden", "claude.paths", front.line("paths"))
    return None


def _waits_for_paths(front: Frontmatter) -> bool:
    if (value := front.fields.get("paths")) is None:
        return False
    texts = [each.text for each in (value, *value.items) if each.kind == "text"]
    return any(pattern.strip() not in ("", "**") for each in texts for pattern in each.split(","))


def _first_line(body: str) -> str:
    line = body.lstrip().partition("\n")[0].lstrip("# ").strip()
    return line if len(line) <= _FIRST_LINE_LIMIT else line[: _FIRST_LINE_LIMIT - 3] + "..."
