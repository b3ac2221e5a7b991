"""Rules on the instructions after the frontmatter."""

import re
from collections.abc import Iterator
from itertools import islice

from ..finding import Hit
from ..links import local_path
from ..rule import SkillSource, rule

LINE_LIMIT = 500
NEAR_LINE_LIMIT = 450
TOKEN_LIMIT = 5000
COSTLY_TOKENS = 14_000
COSTLY_TOKENS_WHEN_SPLIT = 25_000

_BACKSLASH_PATH = re.compile(r"(?:scripts|references|assets)\\[A-Za-z0-9][\w.\\-]{0,200}+", re.A)
_WINDOWS = re.compile(
    r"windows|powershell|pwsh|\bcmd\b|```bat|\.(?:ps1|bat|exe)\b|\b[a-z]:\\|%\w+%"
)


def _tokens(skill: SkillSource) -> int:
    # Four bytes a token is near enough for English, and low for Japanese.
    return len(skill.body.text.encode()) // 4


def _is_costly(skill: SkillSource) -> bool:
    if skill.profile != "default" or (tokens := _tokens(skill)) <= COSTLY_TOKENS:
        return False
    # An author who already sends the agent to other pages has chosen what stays in the body.
    linked = (local_path(link.target) or "" for link in skill.body.possible_links)
    is_split = skill.cited or any(path.endswith(".md") for path in linked)
    return tokens > COSTLY_TOKENS_WHEN_SPLIT or not is_split


@rule("BODY_TOO_LONG", default="warning", strict="warning")
def too_long(skill: SkillSource) -> Iterator[Hit]:
    if _is_costly(skill):
        values = {"count": round(_tokens(skill), -2), "limit": TOKEN_LIMIT}
        yield Hit(skill.entry_name, values=values, variant="tokens")
    elif (count := skill.body.line_count) > LINE_LIMIT:
        values = {"count": count, "limit": LINE_LIMIT}
        yield Hit(skill.entry_name, values=values, severity=skill.lowered("info"))


@rule("BODY_NEAR_LIMIT", default="info", strict="warning")
def near_limit(skill: SkillSource) -> Iterator[Hit]:
    if NEAR_LINE_LIMIT <= (count := skill.body.line_count) <= LINE_LIMIT:
        yield Hit(skill.entry_name, values={"count": count, "limit": LINE_LIMIT})


@rule("BODY_TOO_MANY_TOKENS", default="info", strict="info")
def too_many_tokens(skill: SkillSource) -> Iterator[Hit]:
    estimate = _tokens(skill)
    is_too_long = skill.body.line_count > LINE_LIMIT or _is_costly(skill)
    if estimate > TOKEN_LIMIT and not is_too_long:
        yield Hit(skill.entry_name, values={"count": round(estimate, -2), "limit": TOKEN_LIMIT})


@rule("PATH_BACKSLASH", default="warning", strict="warning")
def backslash(skill: SkillSource) -> Iterator[Hit]:
    text = skill.body.text
    if "s\\" not in text:
        return
    for found in islice(_BACKSLASH_PATH.finditer(text), 200):
        path = found[0].rstrip(".")
        portable = path.replace("\\", "/")
        lead_in = text[max(found.start() - 400, 0) : found.start()].split("\n")[-6:]
        rest = text[found.start() : found.end() + 200].partition("\n")[0]
        is_escape = re.fullmatch(r"\w+\\[nrt][^.]*", path)
        # A Windows example, or the wrong form shown beside the right one.
        is_meant = _WINDOWS.search("\n".join([*lead_in, rest]).lower()) or portable in text
        is_foreign = lead_in[-1].endswith("\\") and portable not in skill.contents.paths
        if not (is_escape or is_meant or is_foreign):
            yield skill.body.hit(found.start(), path, path=path, replacement=portable)
