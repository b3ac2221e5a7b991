"""Rules on whether the skill's files can be found and read."""

import errno
import re
from collections.abc import Iterator

from ...base.files import MB
from ...skills.folders import SKILL_FILE
from ..contents import ENTRY_LIMIT, FILE_SIZE_LIMIT, TOTAL_SIZE_LIMIT
from ..finding import Hit, Level
from ..rule import SkillSource, rule

_EXTRA_DOC = re.compile(
    r"(readme|install(ation)?([-_ ]?guide)?|contributing|authors?|history|(release[-_])?notes?)"
    r"(\.(md|txt|rst))?",
    re.IGNORECASE,
)


def _level(skill: SkillSource, path: str) -> Level | None:
    """Returns a lower severity for any file but SKILL.md, since the skill still loads."""
    return None if path in (skill.entry_name, ".") else "warning"


@rule("NO_SKILL_MD", default="error", strict="error")
def no_entry(skill: SkillSource) -> Iterator[Hit]:
    if skill.contents.entry_name is None and "." not in skill.contents.unreadable:
        yield Hit()


@rule("FILE_NAME_CASE", default="error", strict="error")
def wrong_case(skill: SkillSource) -> Iterator[Hit]:
    if skill.entry_name != SKILL_FILE:
        yield Hit(skill.entry_name, values={"name": skill.entry_name, "target": SKILL_FILE})


@rule("FILE_ENCODING", default="error", strict="error")
def not_utf8(skill: SkillSource) -> Iterator[Hit]:
    for path, line in skill.contents.undecodable.items():
        # Windows PowerShell saves its scripts as UTF-16, and reads them so.
        is_usual = path.endswith(".ps1") and skill.lowered("info")
        yield Hit(path, line, severity=is_usual or _level(skill, path))


@rule("FILE_UNREADABLE", default="error", strict="error")
def unreadable(skill: SkillSource) -> Iterator[Hit]:
    for path, error in skill.contents.unreadable.items():
        variant = {errno.ELOOP: "loop", errno.ENOENT: "dangling"}.get(error.errno or 0)
        values = {"cause": error.strerror}
        yield Hit(path, values=values, variant=variant, severity=_level(skill, path))
    for path in skill.contents.not_regular:
        yield Hit(path, variant="special", severity=_level(skill, path))
    for path in skill.contents.loops:
        yield Hit(path, variant="loop", severity="warning")


@rule("FILE_TOO_LARGE", default="error", strict="error")
def too_large(skill: SkillSource) -> Iterator[Hit]:
    for path in skill.contents.too_large:
        is_read_whole = path == skill.entry_name or path in skill.links.cited
        severity = (None if is_read_whole else skill.lowered("info")) or _level(skill, path)
        yield Hit(path, values={"limit": FILE_SIZE_LIMIT // MB}, severity=severity)


@rule("FILE_TOO_MANY", default="warning", strict="warning")
def too_many(skill: SkillSource) -> Iterator[Hit]:
    if skill.contents.is_cut_short:
        yield Hit(skill.entry_name, values={"limit": ENTRY_LIMIT, "size": TOTAL_SIZE_LIMIT // MB})


@rule("EXTRA_DOC", default="info", strict="warning")
def extra_doc(skill: SkillSource) -> Iterator[Hit]:
    for path in skill.contents.paths:
        if _EXTRA_DOC.fullmatch(path) and path not in skill.links.cited:
            yield Hit(path, values={"name": path})
