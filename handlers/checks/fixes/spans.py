"""Fixes that put a hit's `replacement` in the place of its span."""

import re
from pathlib import Path

from ...agents.registry import AGENTS, PROJECT_FOLDERS, agents_with
from ...messages import Message, message
from ...skills.folders import SKILL_FILE
from ..commands.surroundings import SKILL_VARIABLE
from ..finding import Hit
from ..overlay import Overlay
from ..rule import SkillSource
from ..running.at_load import dollar_argument
from .fix import Lines, UnsafeFixError

_NUMBERED = re.compile(r"(?<!\\)\$(?:ARGUMENTS\[)?(\d\d?)(?!\w|[.,]\d)")
_OWN_ROOT = re.compile(r"\W+(?:(?:CLAUDE_)?(?:SKILL|PLUGIN)_(?:DIR|ROOT|PATH|HOME)|baseDir)\W?")
_CONDITION = re.compile(
    r"(?i)\b(?:if|unless|otherwise|local|overrid\w+|fall\w* ?back)\b[^.]*$|\|\|"
)
_RELATIVE_ARGUMENT = re.compile(r" \.?[\w.-]*/")
_AT_LOAD = re.compile(r"!`[^`]*$")
_OWN_LOCATION = re.compile(r"__file__|BASH_SOURCE|\$\{?0\b|import\.meta|__dirname|PSScriptRoot")
_CLIMB = re.compile(r"""\.parents\b(?!\[[01]\])|(?:\.parent){3}|\.\.(?:[/\\]|["'], *["'])\.\.""")
_AWK = re.compile(r"\bawk\b[^'\n]*+'[^'\n]*+$")


def replaced(skill: SkillSource, hit: Hit) -> Overlay | None:
    if not hit.span or "replacement" not in hit.values:
        return None
    file, (start, end) = Lines(skill, hit.file), hit.span
    line = file.lines[hit.line - 1]
    file.lines[hit.line - 1] = f"{line[:start]}{hit.values['replacement']}{line[end:]}"
    return file.saved()


def pointed_at_bundled(skill: SkillSource, hit: Hit) -> Overlay | None:
    """Replaces a path that leads nowhere by the bundled file in which it ends."""
    if not (skill.page and hit.span and "replacement" in hit.values):
        return None
    path, new = str(hit.values["path"]), str(hit.values["replacement"]).removesuffix('"')
    bundled, variable = str(hit.values.get("bundled", "")), str(hit.values.get("variable"))
    if variable == SKILL_VARIABLE and skill.surroundings.is_read_with("fills_variables"):
        raise UnsafeFixError("works_in_claude", variable=variable)
    if not bundled:
        # Only the braces of another variable were missing.
        return replaced(skill, hit)
    line = skill.page.text.split("\n")[hit.line - 1]
    before = line[: hit.span[0]]
    names = {skill.folder.name, skill.front.text("name")} - {""}
    is_own = names.intersection(re.split(r"[/\\]", path)) or (
        _OWN_ROOT.fullmatch(variable) and path == f"{variable}/{bundled}"
    )
    # Many skills have a run.py. A SKILL.md elsewhere is what this one is a pointer to.
    is_certain = bundled != SKILL_FILE and (is_own or re.search(r"\w[-_]\w", Path(bundled).stem))
    if not is_certain or _CONDITION.search(before):
        raise UnsafeFixError("other_file", path=path, file=bundled)
    # A relative path says less than a variable does, and misleads in a command run from elsewhere.
    is_vaguer = "variable" in hit.values or path.startswith(".") or "/" not in new
    is_vaguer |= bool(_RELATIVE_ARGUMENT.search(line[hit.span[1] :].partition("`")[0]))
    is_vaguer |= skill.placement.is_installed and bool(hit.values["is_in_command"])
    if new == bundled and (is_vaguer or _AT_LOAD.search(before)):
        raise UnsafeFixError("no_common_path", file=bundled)
    if _is_approved_by_path(skill, path):
        raise UnsafeFixError("approved_path", path=path)
    if new.startswith(SKILL_VARIABLE) and (agent := _other_agent_in(line)):
        raise UnsafeFixError("line_for_other", agent=agent, variable=SKILL_VARIABLE)
    if path.startswith(".") and (script := _script_that_climbs_out(skill)):
        raise UnsafeFixError("needs_its_place", script=script)
    return replaced(skill, hit)


def half_mended(after: SkillSource, hit: Hit) -> Message | None:
    """Returns an objection if the file still names the folder that the hit's fix replaced."""
    path, bundled = str(hit.values["path"]), str(hit.values.get("bundled", ""))
    if not (after.page and bundled):
        return None
    folder = re.sub(rf"(?:[/\\]+[^/\\]+){{{bundled.count('/') + 1}}}$", "", path)
    found = re.search(
        rf"(?<!~/)(?<!\$HOME/){re.escape(folder.removeprefix('./'))}(?![\w-])", after.page.text
    )
    return found and message("fix.half_mended", folder=folder)


def _is_approved_by_path(skill: SkillSource, path: str) -> bool:
    field = skill.front.fields.get("allowed-tools")
    tools = " ".join([field.text, *map(str, field.items)]) if field else ""
    starts = re.findall(r"[^\s(),:*]*/[^\s(),:*]*", tools.replace('"', ""))
    return any(start.strip("./") and start in path for start in starts)


def _other_agent_in(line: str) -> str | None:
    others = (e.title for name, e in AGENTS.items() if name not in agents_with("fills_variables"))
    return next((title for title in others if title.split()[0] in line), None)


def _script_that_climbs_out(skill: SkillSource) -> str | None:
    """Returns a script that looks for its repository above the folder in which it lies."""
    located = (each for each in skill.scripts if _OWN_LOCATION.search(each.text))
    return next((each.path for each in located if _CLIMB.search(each.text)), None)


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
        # Outside every agent's folder, nothing says who will read it.
        is_placed = skill.folder.parent.parent.name in PROJECT_FOLDERS
        return is_placed and skill.surroundings.is_read_with("fills_variables")
    readers = skill.placement.readers.intersection(skill.placement.used)
    return readers.union(skill.placement.copy_readers).issubset(agents_with("fills_variables"))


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
