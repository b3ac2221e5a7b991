"""Rules on what Claude Code does with a skill by itself: commands at load, hooks and arguments."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ...agents.claude.permissions import Permissions, settings_paths
from ...base.pattern import lazy
from ...skills.frontmatter import Value
from ..commands.mentions import SHELL_LABELS
from ..commands.shell import Command, split_commands
from ..commands.surroundings import SKILL_VARIABLE
from ..document import Document
from ..finding import Hit, Level
from ..rule import SkillSource, rule

_MOST = 200
# People seldom give a skill more words than this.
_MOST_WORDS = 6
_INLINE = re.compile(r"!(?<!\S!)`([^`\n]{1,2000})`")
_FENCED = re.compile(r"```!\s*\n(.{1,5000}?)\n?```", re.DOTALL)
_FILLED_IN = re.compile(r"\$\{CLAUDE_\w+\}|\$(?:ARGUMENTS|HOME|\d+)\b|\$\{HOME\}|'[^']*'|\\\$")
_EXPANSION = re.compile(r"\$(?:[(?]|\{?[A-Za-z_]\w*\}?)")
_READERS = ("cat", "ls", "head", "tail", "wc")
# Claude Code takes their exit status of 1 for an answer.
_HARMLESS = {
    "echo",
    "printf",
    "true",
    ":",
    "pwd",
    "date",
    "grep",
    "rg",
    "find",
    "diff",
    "test",
    "[",
}
_EXPECTS_FAILURE = lazy(
    r"(?i)\b(?:any (?:folder|directory)"
    r"|(?:not|outside|without)(?: of| in| inside)? an? (?:git )?repo"
    r"|if (?:[\w'`.-]+ ){0,6}(?:missing|absent|empty|blank|fails|not (?:exist|installed|found))"
    r"|if (?:there is )?(?:no|nothing|none)\b[^.\n]{0,40}(?:above|shown|listed|printed))"
)
_NUMBERED = re.compile(r"\$(?<!\\\$)(\d\d?)(?!\w|[.,]\d)")
_LEFT_ALONE = lazy(r"\$[A-Z]{1,3}$|awk[^']*'\{ *print[^}]*$")
_MONEY = lazy(
    r"(?i)\b(?:fines?|fees?|costs?|pric(?:e|es|ed|ing)|pa(?:y|ys|id)|charges?|budget|spend|refund"
    r"|tips?|discount|dollars?|USD|worth|bill(?:ed)?|deposit|credits?)\b(?:\W+\w+){0,4}\W*@@"
    r"|@@(?: ?(?:per|each|apiece|USD|off|million|billion|fee|fine"
    r"|an? (?:day|week|month|year|head))\b"
    r"|/(?:mo|month|year|yr|day|hour|hr|user|seat)\b| ?[-–] ?\$?\d)|[~≈]@@"
)
_OWN_PARAMETER = lazy(
    r"(?i)\b(?:awk|sed|perl|replace(?:All)?|rewrite|select|where|values|xargs|sh -c)\b.*@@"
)
_SAYS_ARGUMENT = lazy(r"(?i)= ?\"@@\".*(?:#|//).*\bargument")
_SCRIPT_START = lazy(r"(?m)^#!|^\s*(?:function \w+|[\w-]+ ?\(\)) *\{")


def _commands_at_load(skill: SkillSource) -> Iterator[tuple[Document, re.Match[str]]]:
    page = skill.page
    if not page or "!" not in page.text or not skill.surroundings.is_read_with("runs_commands"):
        return
    for pattern in (_INLINE, _FENCED):
        for found in islice(pattern.finditer(page.text, skill.body_start), _MOST):
            if pattern is _FENCED or is_meant_to_run(page, found.start()):
                yield page, found


def is_meant_to_run(page: Document, offset: int) -> bool:
    """Returns whether the !`command` at the offset is in prose, or is all that its block holds."""
    if fence := page.fence_at(offset):
        return bool(_INLINE.fullmatch(page.text[fence.start : fence.end].strip()))
    # An exclamation mark that ends a code span starts no command.
    return page.around(offset, offset)[0].count("`") % 2 == 0


@rule("RUN_PRELOAD_REFUSED", default="warning", strict="warning", stops_working=True)
def preload_refused(skill: SkillSource) -> Iterator[Hit]:
    if not (preloads := list(_commands_at_load(skill))):
        return
    tools = skill.front.fields.get("allowed-tools", Value("null", 1))
    settings = settings_paths(skill.surroundings.project)
    # A tree that is not installed must give the same result on every machine.
    settings = settings if skill.placement.is_installed else settings[1:]
    permissions = Permissions(
        [each.text for each in (tools, *tools.items)],
        [path for path in settings if skill.lookups.exists(str(path))],
    )
    for page, found in () if permissions.allows_all else preloads:
        if refusal := _refusal(skill, found[1], permissions):
            variant, part = refusal
            command = re.sub(r"(?m)^#.*\n", "", found[1])
            yield page.hit(*found.span(1), variant, command=command, part=part)


def _refusal(
    skill: SkillSource, line: str, permissions: Permissions
) -> tuple[str | None, str] | None:
    """Returns the variant of the message, and the part of the line that is refused."""
    arguments = skill.front.fields.get("arguments", Value("null", 1))
    named = " ".join(each.text for each in (arguments, *arguments.items)).split()
    for expansion in _EXPANSION.findall(_FILLED_IN.sub("", line)):
        if expansion[1:] not in named:
            return "variable", expansion.replace("(", "(…)")
    for command in split_commands(line):
        if not permissions.allows(command.text):
            return None, command.text
        if command.program in (*_READERS, "find") and not permissions.reaches_out:
            outside = ("~/", "$HOME/", *([] if skill.surroundings.project else [SKILL_VARIABLE]))
            if word := next((w for w in command.operands if w.text.startswith(outside)), None):
                return "outside", word.text
    return None


@rule("RUN_PRELOAD_FAILS", default="warning", strict="warning", stops_working=True)
def preload_fails(skill: SkillSource) -> Iterator[Hit]:
    for page, found in _commands_at_load(skill):
        expects = bool(_EXPECTS_FAILURE().search(page.text, found.end(), found.end() + 600))
        expects = expects or "any folder" in page.lower or "any directory" in page.lower
        for command in _deciding(split_commands(found[1])):
            if failure := _failure(skill, command, is_expected=expects):
                variant, severity, path = failure
                yield page.hit(*found.span(1), variant, severity, command=command.text, path=path)
                break


def _deciding(commands: list[Command]) -> list[Command]:
    """Returns the commands whose failure is the failure of the whole line."""
    deciding: list[Command] = []
    for command in commands:
        if command.joint == "|":
            deciding = deciding[:-1]
        deciding = [*deciding, command] if command.joint in ("&&", "|") else [command]
    return deciding


def _failure(
    skill: SkillSource, command: Command, *, is_expected: bool
) -> tuple[str | None, Level, str] | None:
    """Returns the variant, the severity and the file at fault, if the command is likely to fail."""
    around, program = skill.surroundings, command.program
    is_test = program in ("test", "[", "[[")
    # Whoever hides a command's errors, or says what to do without its output, expects it to fail.
    is_expected = is_expected or is_test or "/dev/null" in command.targets
    if command.joint == "|" or (program in _HARMLESS and not is_test):
        return None
    files = [command.script] if command.script else command.operands
    if command.script or program in _READERS or is_test:
        for path in (word.text for word in files if re.search(r"[./]\w", word.text)):
            place = around.on_disk(path)
            if place and skill.lookups.exists(place):
                continue
            if around.has(path):
                return "relative", "warning", path
            if place and not is_expected and (around.project or skill.placement.is_installed):
                return "missing", "warning", path
            if is_expected and not path.startswith("${CLAUDE_"):
                return None, "warning", path
        return None
    if program == "git":
        needs_more = re.search(r"describe|@\{u|origin|upstream|config", command.text)
        if around.project and not (needs_more and is_expected):
            return None
        return "git", "warning" if is_expected else "info", ""
    is_probe = program in ("which", "type") or command.text.startswith("command -v")
    return (None, "warning", "") if is_probe or (is_expected and program != "cd") else None


@rule("RUN_HOOK_BROKEN", default="warning", strict="warning", stops_working=True)
def broken_hook(skill: SkillSource) -> Iterator[Hit]:
    hooks = skill.front.fields.get("hooks")
    if not hooks or not skill.surroundings.is_read_with("runs_commands"):
        return
    for line, text in islice(_hook_commands(hooks), _MOST):
        commands = split_commands(text)
        # A hook that looks before it runs, or changes folder, decides for itself where to look.
        if any(each.program in ("test", "[", "[[", "cd", "command") for each in commands):
            continue
        for command in commands:
            if (script := command.script) and (fault := _hook_fault(skill, command, script.text)):
                variant, file = fault
                values = {"path": script.text, "script": file}
                yield Hit(skill.entry_name, line, values, variant=variant or None, subject=text)


def _hook_commands(value: Value) -> Iterator[tuple[int, str]]:
    if (command := value.entries.get("command")) and command.text:
        arguments = value.entries["args"].items if "args" in value.entries else []
        yield command.line, " ".join(each.text for each in (command, *arguments))
    for inner in (*value.entries.values(), *value.items):
        yield from _hook_commands(inner)


def _hook_fault(skill: SkillSource, command: Command, path: str) -> tuple[str, str] | None:
    """Returns the variant of the message and the script's place, if the hook cannot run it."""
    around = skill.surroundings
    if re.match(r"\$\{?CLAUDE_SKILL_DIR\}?/", path):
        return "variable", ""
    if root := re.match(r"\$\{?CLAUDE_PLUGIN_ROOT\}?/([^$*]*)$", path):
        # In a hook of a skill outside any plugin, this is the skill's own folder.
        places = [f"{base}/{root[1]}" for base in (skill.folder, *around.plugin_roots)]
    elif place := around.on_disk(path):
        is_known = skill.placement.is_installed or Path(place).is_relative_to(
            around.project or "\0"
        )
        places = [place] if is_known else []
    else:
        return ("relative", "") if around.has(path) else None
    if file := next(filter(skill.lookups.exists, places), None):
        is_direct = command.script is command.words[0]
        is_refused = is_direct and around.lacks_execute_bit(file)
        return ("not_executable", os.path.relpath(file, skill.folder)) if is_refused else None
    return ("relative" if around.has(path) else "", "") if places else None


@rule("RUN_DOLLAR_ARGUMENT", default="warning", strict="warning", stops_working=True)
def dollar_argument(skill: SkillSource) -> Iterator[Hit]:
    page, front = skill.page, skill.front
    if not page or not skill.surroundings.is_read_with("fills_variables"):
        return
    takes_arguments = "$ARGUMENTS" in front.body or {"argument-hint", "arguments"} & {*front.fields}
    for found in islice(_NUMBERED.finditer(page.text, skill.body_start), _MOST):
        before, after = page.around(*found.span())
        if _LEFT_ALONE().search(before) or not _is_literal(
            page, found.start(), f"{before}@@{after}"
        ):
            continue
        # The text stays as it is unless the skill is given that many words.
        if takes_arguments or len(found[1]) == 1:
            severity = None if takes_arguments and int(found[1]) < _MOST_WORDS else "info"
            values = {"text": found[0], "replacement": f"\\{found[0]}"}
            yield page.hit(*found.span(), None, severity, **values)


def _is_literal(page: Document, offset: int, line: str) -> bool:
    """Returns whether the `$1` that stands at @@ in the line is a price or a program's own."""
    fence = page.fence_at(offset)
    if _MONEY().search(line):
        return True
    if fence is None:
        spans = line.split("`")[1::2]
        return any(map(_OWN_PARAMETER().search, spans))
    if _SAYS_ARGUMENT().search(line):
        return False
    if fence.label not in {*SHELL_LABELS, "text", "markdown", "md", "json", "yaml"}:
        return True
    return bool(
        _OWN_PARAMETER().search(line) or _SCRIPT_START().search(page.text, fence.start, offset)
    )
