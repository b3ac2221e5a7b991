"""Puts quotes around the values that were meant as text, and are not valid YAML without them."""

import re
from itertools import pairwise

from ...skills.frontmatter import parse_frontmatter
from ..finding import Hit
from ..overlay import Overlay
from ..rule import SkillSource
from .fix import Lines, UnsafeFixError

TEXT_KEYS = ("name", "description", "when_to_use", "argument-hint", "compatibility", "license")
_MAPPING_KEYS = ("metadata", "hooks")
_ENTRY = re.compile(r"(?P<indent> *+)(?P<key>[\w-]++) *+:(?:[ \t]++|$)")
# Capitalised, these are still more likely a key that slipped to the right than a sentence.
_USUAL_KEYS = (*TEXT_KEYS, *_MAPPING_KEYS, "author", "version", "model", "tools", "tags")
# After two spaces or a sentence's end, "# " begins a comment. "issue #12" is text.
_COMMENT = re.compile(r"(?:\s{2,}+|(?<=[.。])\s)# .*")
_DOUBTFUL_HASH = re.compile(r"\s#(?:\s|#|$)|\s\s#")
# An anchor, an alias, a tag, a block, a list or a comment.
_STRUCTURE = re.compile(r"[&!|>#]|\*[\w-]++$|[-?](?:\s|$)")


def quoted(text: str) -> str:
    """Returns the text in the quotes that need the fewest escapes. Line breaks fold as before."""
    if '"' in text or "\\" in text:
        return "'" + text.replace("'", "''") + "'"
    return f'"{text}"'


def values_quoted(skill: SkillSource, hit: Hit) -> Overlay | None:
    problem = skill.front.problem
    if not problem or problem.missing_fence_line or problem.fault not in ("syntax", "tag"):
        return None
    file, end = Lines(skill, hit.file), skill.front.body_line - 2
    file.lines[1:end] = _mended(file.lines[1:end], is_top=True)
    # Where the parser stops after the quotes, something else is wrong as well.
    return None if parse_frontmatter("\n".join(file.lines)).problem else file.saved()


def _mended(lines: list[str], *, is_top: bool) -> list[str]:
    """Returns the lines of a mapping, with the values quoted that do not parse."""
    entries = [(number, found) for number, e in enumerate(lines) if (found := _ENTRY.match(e))]
    depth = 0 if is_top else min((len(found["indent"]) for _, found in entries), default=0)
    heads = [(number, found) for number, found in entries if len(found["indent"]) == depth]
    lines = list(lines)
    for index, (start, head) in enumerate(heads):
        end = heads[index + 1][0] if heads[index + 1 :] else len(lines)
        while lines[end - 1].strip()[:1] in ("", "#"):
            end -= 1
        if parse_frontmatter("\n".join(["---", *lines[start:end], "---"])).problem:
            lines[start:end] = _entry_mended(head, lines[start:end])
    return lines


def _entry_mended(head: re.Match[str], lines: list[str]) -> list[str]:
    key, depth = head["key"], len(head["indent"])
    is_text = key in TEXT_KEYS or key == "short-description"
    if not is_text and lines[0][head.end() :][:1] in ("", "#"):
        return [lines[0], *_mended(lines[1:], is_top=False)]
    rest = "\n".join(lines)[head.end() :]
    value = rest.strip()
    is_indented = all(not line[: depth + 1].strip() for line in lines[1:])
    if key in _MAPPING_KEYS or not is_indented or not _is_plain(value, is_text=is_text):
        return lines
    for above, line in pairwise(lines):
        if not is_text or not _goes_on(above, line):
            raise UnsafeFixError("key_or_text", key=key, line=line.strip())
    if (comment := _COMMENT.search(value)) and comment.end() == len(value):
        value = value[: comment.start()]
    if _DOUBTFUL_HASH.search(value):
        raise UnsafeFixError("comment_or_text", key=key)
    return (head[0] + rest.replace(value, quoted(value), 1)).split("\n")


def _is_plain(value: str, *, is_text: bool) -> bool:
    """Returns whether the value is bare text, and no YAML that its author left unfinished."""
    if not value or _STRUCTURE.match(value):
        return False
    if value[0] in "\"'":
        return is_text and value[0] in value[1:] and not re.search(rf"{value[0]}\s*(#.*)?$", value)
    return is_text or value[0] not in "[{"


def _goes_on(above: str, line: str) -> bool:
    """Returns whether an indented line continues the text above it."""
    if not (entry := _ENTRY.match(line)):
        return not line.lstrip().startswith("#")
    key, words = entry["key"], line[entry.end() :].split()
    if key.lower() in _USUAL_KEYS or re.search("[-_]", key):
        return False
    if key[0].islower():
        return len(words) > 2 and not above.rstrip().endswith((".", "。", ":"))
    return len(words) != 1
