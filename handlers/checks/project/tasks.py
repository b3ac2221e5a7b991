"""The commands that run a project's tasks, and the files that define those tasks."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from ...base.json_values import load_json
from ..document import Document

Runner = Literal["package", "make", "just"]

MANIFESTS: dict[Runner, tuple[str, ...]] = {
    "package": ("package.json",),
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
}
_MOST_COMMANDS = 500
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "fish", "powershell")
_COMMAND = re.compile(r"(npm|pnpm|yarn|bun|make|just) +([^\n`;&|#)]{1,200}+)")
_COMMAND_START = re.compile(r"(?:^|[`;&|($!]|\b(?:time|sudo|then|do))\s*+(?:\w+=\S*+ +)*+$")
_WORD = re.compile(r"\S+")
_NAME = re.compile(r"[A-Za-z_][\w:./-]*(?<![:./-])")
_CHANGE_OF_FOLDER = re.compile(r"\b(?:cd|pushd) +([^\s;&`)]+)")
_PLACE_OPTIONS = (
    *("-w", "--workspace", "workspace", "--prefix", "-F", "--filter", "-C", "--dir", "--cwd"),
    *("--directory", "-f", "--file", "--justfile"),
)
_EVERYWHERE = ("-r", "--recursive", "--workspaces", "-ws")
# What pnpm, yarn and bun do themselves, whether or not a script has that name.
_BUILT_IN_WORDS = """add audit bin cache ci config create dedupe deploy dlx exec fetch global i
import info init install link list login ls outdated pack patch prune publish rebuild remove rm
setup store uninstall unlink up update upgrade version why workspaces x"""
_BUILT_IN = frozenset(_BUILT_IN_WORDS.split())
_RULES: dict[Runner, re.Pattern[str]] = {
    "make": re.compile(r"^(?![\s#.])([^:=\n]+)::?(?![:=])(.*(?:\n\t.*)*)", re.M),
    "just": re.compile(r"^(?:alias +|mod\?? +|@)?([\w-]+)(.*(?:\n[ \t].*)*)", re.M),
}
_INCLUDE = re.compile(r"^(?:[-s]?include|import\??) +(.+)", re.M)


class TaskMention(NamedTuple):
    start: int
    text: str
    runner: Runner
    # The folder or package that the command names, "*" for any, or None.
    place: str | None
    # False for `pnpm NAME` and the like, where the name may also be an installed program's.
    must_be_task: bool


def task_mentions(document: Document) -> Iterator[TaskMention]:
    for match in islice(_COMMAND.finditer(document.text), _MOST_COMMANDS):
        before = document.around(match.start(), match.end())[0]
        fence = document.fence_at(match.start())
        is_code = fence.label in _SHELLS if fence else before.count("`") % 2
        is_command = is_code and _COMMAND_START.search(before)
        if not (is_command or (match[2].startswith("run ") and before[-1:] in " " and not fence)):
            continue
        above = document.text[fence.start : match.start()][-2000:] if fence else before
        # A subshell's change of folder ends with the subshell.
        folders = _CHANGE_OF_FOLDER.findall(re.sub(r"\(cd [^()]*\)", "", above))
        if "--if-present" not in match[2]:
            yield from _tasks_in(match, folders[-1] if folders else None)


def _tasks_in(command: re.Match[str], place: str | None) -> Iterator[TaskMention]:
    program, names = command[1], []
    words = _WORD.finditer(command.string, *command.span(2))
    for word in words:
        option, _, value = word[0].partition("=")
        if option == "--":
            break
        if option in _EVERYWHERE:
            place = "*"
        elif (program, option) == ("pnpm", "-w"):
            place = None
        elif option in _PLACE_OPTIONS and (program == "npm" or not names or program == "make"):
            place = (value or next((each[0] for each in words), "*")).strip("\"'")
        elif not (option.startswith("-") or "=" in word[0]):
            names.append(word)
    is_run = bool(names) and names[0][0] in ("run", "run-script")
    runner: Runner = "make" if program == "make" else "just" if program == "just" else "package"
    if runner == "package" and is_run:
        names = names[1:]
    elif runner == "package" and names:
        own = {"npm": names[0][0] != "test", "bun": names[0][0] in ("test", "build")}
        if own.get(program) or names[0][0] in _BUILT_IN:
            return
    for word in names if runner == "make" else names[:1]:
        name = word[0].rstrip(".,\"'")
        if _NAME.fullmatch(name) and not re.search(r"/|\.[cm]?[jt]sx?$", name):
            must_be_task = program in ("npm", "make", "just") or (program == "pnpm" and is_run)
            yield TaskMention(word.start(), name.partition("::")[0], runner, place, must_be_task)


def defined_tasks(runner: Runner, text: str) -> dict[str, str] | None:
    """Returns each task's body by its name, or None if the file does not parse."""
    if runner == "package":
        scripts = package_field(text, "scripts", {})
        return {k: str(v) for k, v in scripts.items()} if isinstance(scripts, dict) else None
    rules = _RULES[runner].findall(text.replace("\r\n", "\n").replace("\\\n", " "))
    return {name: body for names, body in rules for name in names.split()}


def package_field(text: str, key: str, default: object = None) -> object:
    package = _parsed_package(text)
    return package.get(key, default) if isinstance(package, dict) else None


@lru_cache(maxsize=512)  # all the skills of a project ask about the same files
def _parsed_package(text: str) -> object:
    try:
        return load_json(text)
    except ValueError:
        return None


def included_files(path: str, text: str) -> list[str]:
    names = (name.strip("\"'") for line in _INCLUDE.findall(text) for name in line.split())
    return [posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names]
