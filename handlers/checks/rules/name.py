"""Rules on the skill's name."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from ..finding import Hit
from ..rule import SkillSource, rule

LENGTH_LIMIT = 64
_VAGUE_WORDS = {
    *("helper", "utils", "tools", "documents", "data", "files", "misc", "common", "general"),
    *("utility", "support"),
}


def _name(skill: SkillSource) -> str:
    name = skill.front.text("name")
    # Normalising a long run of combining marks takes quadratic time.
    return normalize("NFC", name) if len(name) < 1000 else name


def _is_well_formed(name: str) -> bool:
    return name == name.lower() and bool(re.fullmatch(r"[^\W_]++(?:-[^\W_]++)*+", name))


@rule("NAME_MISSING", default="error", strict="error")
def missing(skill: SkillSource) -> Iterator[Hit]:
    if skill.front.problem is None and not _name(skill):
        yield skill.hit_at("name", folder=skill.folder.name)


@rule("NAME_FORMAT", default="error", strict="error")
def badly_formed(skill: SkillSource) -> Iterator[Hit]:
    if not (name := _name(skill)):
        return
    if not _is_well_formed(name):
        folder = skill.folder.name
        variant = "folder" if folder.isascii() and _is_well_formed(folder) else None
        yield skill.hit_at("name", variant, name=name, folder=folder)
    elif not name.isascii():
        yield skill.hit_at("name", "not_ascii", skill.lowered("warning"), name=name)
    elif skill.front.fields["name"].kind != "text":
        yield skill.hit_at("name", "unquoted", "warning", name=name)


@rule("NAME_TOO_LONG", default="error", strict="error")
def too_long(skill: SkillSource) -> Iterator[Hit]:
    if (length := len(_name(skill))) > LENGTH_LIMIT:
        yield skill.hit_at("name", length=length, limit=LENGTH_LIMIT)


@rule("NAME_DIR_MISMATCH", default="error", strict="error")
def unlike_folder(skill: SkillSource) -> Iterator[Hit]:
    # A badly formed name has to change anyway, and NAME_FORMAT says to what.
    name = _name(skill)
    if _is_well_formed(name) and name != normalize("NFC", skill.folder.name):
        yield skill.hit_at("name", name=name, folder=skill.folder.name)


@rule("NAME_RESERVED_WORD", default="info", strict="error")
def reserved_word(skill: SkillSource) -> Iterator[Hit]:
    if "anthropic" in _name(skill).lower():
        yield skill.hit_at("name")


@rule("NAME_AMBIGUOUS", default="info", strict="warning")
def ambiguous(skill: SkillSource) -> Iterator[Hit]:
    if _VAGUE_WORDS.issuperset(_name(skill).lower().split("-")):
        yield skill.hit_at("name", name=_name(skill))
