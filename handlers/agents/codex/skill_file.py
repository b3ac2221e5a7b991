"""What Codex makes of one skill's files: its name and description, or why it drops the skill."""

import re
from pathlib import Path

from ...skills.frontmatter import Frontmatter, parse_frontmatter
from ..listing import Visibility
from ..refusals import NAME_LIMIT, is_fatal, refused_by, unparsed, unreadable, withheld, wrong_type
from ..skill_files import SkillFile, SkillFiles
from . import AGENT

DESCRIPTION_LIMIT = 1024

_KEYS_READ = ("name", "description", "metadata", "short-description")
_MOST_REPEATS = 20
_PADDED_FENCE = re.compile(r"^[^\S\n]++---[^\S\n]*+$", re.MULTILINE)
_ENTRY = re.compile(r"([^:]*+:\s++)([^'\"#].*?)(\s#.*)?")


def read_skill(folder: Path, files: SkillFiles) -> tuple[str, str, Visibility | None]:
    """Returns the skill's name, its description as listed, and any refusal."""
    parsed = files.read(folder)
    front = _frontmatter(parsed)
    name = " ".join(front.text("name").split()) or files.real(folder).name
    description = " ".join(front.text("description").split())
    if len(description) > DESCRIPTION_LIMIT:
        description = description[: DESCRIPTION_LIMIT - 3] + "..."
    refusal = unreadable(AGENT, parsed) or refused_by(AGENT, _refusal(parsed, front, name))
    return name, description, refusal


def forbids_implicit_use(folder: Path, files: SkillFiles) -> bool:
    if "agents" not in files.entries(folder).folders:
        return False
    text = files.read(folder / "agents", "openai.yaml").text.removeprefix("---\n")
    content = parse_frontmatter(f"---\n{text}\n---\n")
    if content.problem or "policy" not in content.fields:
        return False
    allowed = content.fields["policy"].entries.get("allow_implicit_invocation")
    return allowed is not None and allowed.kind == "boolean" and allowed.text.lower() == "false"


def _refusal(parsed: SkillFile, front: Frontmatter, name: str) -> Visibility | None:
    if not parsed.is_utf8:
        line = parsed.text.partition("\ufffd")[0].count("\n") + 1
        return withheld("refused", "codex.not_utf8", line)
    if parsed.has_bom:
        return withheld("refused", "codex.bom")
    if front.problem and is_fatal(front.problem):
        return unparsed(front.problem)
    values = dict(front.fields)
    if metadata := values.get("metadata"):
        if metadata.kind not in ("mapping", "null"):
            return wrong_type("metadata", metadata, "mapping_value")
        if short := metadata.entries.get("short-description"):
            values["metadata.short-description"] = short
    for key in ("name", "description", "metadata.short-description"):
        if key in values and values[key].kind in ("list", "mapping"):
            return wrong_type(key, values[key], "text")
    if not front.text("description"):
        return withheld("refused", "codex.no_description", front.line("description"))
    if len(name) > NAME_LIMIT:
        return withheld("refused", "refusals.long_name", front.line("name"), limit=NAME_LIMIT)
    return None


def _frontmatter(parsed: SkillFile) -> Frontmatter:
    text, front = parsed.text, parsed.front
    if "---" in text and _PADDED_FENCE.search(text):
        text = _PADDED_FENCE.sub("---", text)
        front = parse_frontmatter(text)
    if not front.problem:
        return front
    lines = text.split("\n")
    if front.problem.fault == "syntax":
        lines[1 : front.body_line - 2] = _repaired(lines[1 : front.body_line - 2])
        front = parse_frontmatter("\n".join(lines))
    # Codex does not notice that a key is repeated unless it reads that key.
    for _ in range(_MOST_REPEATS):
        problem = front.problem
        if not problem or problem.fault != "duplicate" or problem.detail in _KEYS_READ:
            break
        before, key, after = lines[problem.line - 1].partition(problem.detail)
        lines[problem.line - 1] = f"{before}{key}-{problem.line}{after}"
        front = parse_frontmatter("\n".join(lines))
    return front


def _repaired(lines: list[str]) -> list[str]:
    """Quotes the one-line values that Codex quotes before it tries YAML a second time."""
    repaired: list[str] = []
    block_indent = None
    for line in lines:
        repaired.append(line)
        indent = len(line) - len(line.lstrip(" "))
        if block_indent is not None and (indent > block_indent or not line.strip()):
            continue
        block_indent = None
        if not (entry := _ENTRY.fullmatch(line)):
            continue
        value = entry[2].rstrip()
        if value.startswith(("|", ">")):
            block_indent = indent
        elif re.search(r":\s", value) or (value[0] in "[{@`" and not _is_yaml(value)):
            repaired[-1] = entry[1] + "'" + value.replace("'", "''") + "'"
    return repaired


def _is_yaml(value: str) -> bool:
    return parse_frontmatter(f"---\nkey: {value}\n---\n").problem is None
