"""Rules on what a skill can reach on this machine: capabilities, and no proof of harm."""

import posixpath
import re
from collections.abc import Iterator

from ...base.pattern import has_any, lazy
from ...base.secrets import redact
from ..document import COMMENT_MARKS, SYNTAXES, Document
from ..finding import Hit
from ..rule import SkillSource, document_rule, rule
from .mentions import is_teaching, teaches_security

_MCP_TOOL = lazy(
    r"(?a)(?<![\w/:=.+&?@$-])(?:mcp__[\w-]{1,60}__\w{1,60}|"
    r"(?P<server>[A-Z][A-Za-z0-9]{1,40}+):(?P<tool>[a-z][a-z0-9_]{1,60}+)(?![\w/@:=-]|\.\w))"
)
_TOOL_MARKS = (":(?<=[a-z0-9]:)(?=[a-z])", "mcp__")
_CLIMB_MARKS = (r"\.\.[/\\]",)
_GLOB_MARKS = (r"\*(?<=[/\\.]\*)(?<![^/]\.\*)", r"glob\(")
_CLIMB = lazy(r"(?<![.\\])(?:\.\.[/\\]{1,2}){1,40}+[\w./\\-]{0,200}")
_IMPORT = lazy(r"\b(?:from|import|require)[ (]{1,2}[\"']$")
_PRIVATE_TARGET = lazy(
    r"[/\\](?:etc[/\\]|\.ssh|\.aws|\.env\b|\.gnupg|\.config|\.netrc)|\.\./(?:root|home)/"
)
_FILE_COMMAND = lazy(r"\b(?:cat|cp|mv|rm|tee|chmod|tar|zip|source) (?! {0,40}[=:])|(?<![=-])>>? ?$")
_OPENING = lazy(r"(?i)\b(?:read|open|load|copy|cat|cp|tar|zip|source)")
# Code in these folders is copied into the user's project, and its paths start from there.
_SAMPLE_FOLDER = lazy(r"(?:^|/)(?:assets|templates?|examples?|samples?)/")
_WHOLE_TREE = lazy(
    r"(?:(?<![^\s\"'`(=])(?:~|/home|/Users|/etc|[A-Z]:)?|\$\{?HOME\}?\"?|\$env:USERPROFILE)"
    r"[/\\]{1,2}\.?\*{1,2}(?:/|(?=[\s\"'`)]|$))|"
    r"(?:home\(\)|Path\(\"/\"\))\.(?:rglob\(|glob\((?=[\"']\.?\*))"
)
_EVERY_FILE = lazy(r"(?<![^\s\"'`])(?:\./)?\*\*/\*(?![^\s\"'`])")
_CLOSED_QUOTE = lazy(r"(?:\w\w|\$\w|[})])[\"']$|\+ ?[\"']$")
# The shell compares a pattern in `case` or `[[ ]]` with a string, and does not expand it.
_COMPARED = lazy(r"(?:^|\bcase \S+ in|;;|\|| [!=]?=)\s*+[\"(]?$")
_EXPANDING = lazy(r"(?i)glob|expand|files|\b(?:find|rsync|\w{3,6}-(?:child)?item) ")
_GLOB_USE = lazy(
    r"(?i)glob|\b(?:rm|cp|mv|cat|tar|zip|ls|find|grep|chmod|chown|for|rsync|\w{3,6}-(?:child)?item)"
    r" |pattern|path|include|files|expanduser"
)


@document_rule("SEC_MCP_REFERENCE", default="info", strict="high", most_lines=1)
def mcp_reference(document: Document) -> Iterator[Hit]:
    if document.path.lower() != "skill.md":
        return
    speaks_of_mcp = "mcp" in document.lower
    for line in document.lines_with(_TOOL_MARKS):
        is_about_tools = speaks_of_mcp or "tool" in line.text or "ツール" in line.text
        for match in _MCP_TOOL().finditer(line.text):
            if server := match["server"]:
                is_in_backticks = line.text.endswith("`", 0, match.start())
                is_tool = "_" in match["tool"] or (is_about_tools and is_in_backticks)
                if not is_tool or server == "HEAD":
                    continue
            start, end = (line.start + offset for offset in match.span())
            yield document.hit(start, end, tool=redact(match[0]))


@document_rule("SEC_PATH_TRAVERSAL", default="info", strict="medium", most_lines=1)
def path_traversal(document: Document) -> Iterator[Hit]:
    if document.is_test or not (document.syntax or document.is_prose):
        return
    for line in document.lines_with(_CLIMB_MARKS):
        if _is_comment(document, line.text):
            continue
        for match in _CLIMB().finditer(line.text):
            start, end = (line.start + offset for offset in match.span())
            before = document.around(start, end, 80)[0]
            path = posixpath.join(posixpath.dirname(document.path), match[0].replace("\\", "/"))
            is_private = bool(_PRIVATE_TARGET().search(match[0]))
            if not is_private and not posixpath.normpath(path).startswith(".."):
                continue
            if before.endswith("](") or _IMPORT().search(before):
                continue
            if not is_private and _is_sample(document, start, before):
                continue
            if not (document.is_prose and is_teaching(document, start)):
                # A scanner probes a server with /etc, and a project keeps its .env further up.
                is_reaching = is_private and not has_any(match[0], ("etc", ".env"))
                if document.is_prose and teaches_security(document, start):
                    is_reaching = False
                elif document.is_prose and document.is_illustration:
                    is_reaching = is_reaching and bool(_OPENING().search(before))
                yield document.hit(start, end, None, "medium" if is_reaching else "info")


def _is_sample(document: Document, offset: int, before: str) -> bool:
    """Returns whether the path is only shown, and no script or command of the skill opens it."""
    if not document.is_prose:
        return bool(_SAMPLE_FOLDER().search(document.path))
    fence = document.fence_at(offset)
    if not fence or (fence.label and SYNTAXES.get(fence.label) not in ("shell", "powershell")):
        return True
    return not _FILE_COMMAND().search(before)


@document_rule("SEC_BROAD_GLOB", default="medium", strict="medium")
def broad_glob(document: Document) -> Iterator[Hit]:
    if document.is_prose or document.is_test:
        return
    weak: Hit | None = None
    for line in document.lines_with(_GLOB_MARKS):
        if _is_comment(document, line.text) or not _GLOB_USE().search(line.text):
            continue
        matches = _WHOLE_TREE().finditer(line.text)
        if match := next((each for each in matches if _is_sweep(document, each)), None):
            yield document.hit(line.start + match.start(), line.start + match.end())
            return
        if not weak and document.syntax and (match := _EVERY_FILE().search(line.text)):
            start, end = (line.start + offset for offset in match.span())
            weak = document.hit(start, end, "relative", "info")
    if weak:
        yield weak


def _is_comment(document: Document, line: str) -> bool:
    return not document.is_prose and line.lstrip().startswith(COMMENT_MARKS)


def _is_sweep(document: Document, match: re.Match[str]) -> bool:
    """Returns whether the match is a glob, not an escaped star, a comment, a route or a suffix."""
    before = match.string[max(0, match.start() - 200) : match.start()]
    if document.syntax == "shell" and _COMPARED().search(before):
        return False
    if match[0][0] not in "/\\":
        return True
    if match[0][0] == "\\" or before.endswith("== ") or _CLOSED_QUOTE().search(before):
        return False
    if before.endswith(('"', "'", "`")):
        return match[0] != "/.*" and bool(_EXPANDING().search(before))
    return document.syntax == "shell" or bool(_FILE_COMMAND().search(before))


@rule("SEC_SCRIPT_EXISTS", default="info", strict="medium")
def script_exists(skill: SkillSource) -> Iterator[Hit]:
    scripts = [
        document.path
        for document in skill.documents
        if document.syntax
        and (document.path.startswith(("scripts/", "bin/", "hooks/")) or "/" not in document.path)
    ]
    if scripts:
        yield Hit(min(scripts), values={"count": len(scripts)})
