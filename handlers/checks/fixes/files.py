"""Fixes of a file's encoding, line ends, mode, name and kind."""

import codecs
import os
import re
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ...agents.registry import PROJECT_FOLDERS
from ...base.errors import WardenError
from ...base.files import MB, read_bytes, real_path
from ...base.text import short_path
from ...skills.folders import SKILL_FILE, is_repository, is_skill, skills_in, up_to_repository
from ..contents import has_cr_only
from ..finding import Hit
from ..links import local_path
from ..overlay import Overlay
from ..rule import SkillSource
from .fix import BOM, UnsafeFixError, content_of, with_content

# The mark of UTF-32 begins with that of UTF-16.
_WIDE = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_LINK_TARGET = re.compile(r"\]\(<?([^)\s>]++)")
_PAGES_THAT_POINT = ("*.md", "*/SKILL.md", "../*.md", "../*/*.md", "../../*.md")


def without_bom(skill: SkillSource, hit: Hit) -> Overlay:
    return with_content(
        skill, hit.file, re.sub(rb"\A(?:\xef\xbb\xbf)+", b"", content_of(skill, hit.file))
    )


def as_utf8(skill: SkillSource, hit: Hit) -> Overlay | None:
    if hit.file.endswith(".ps1"):
        return None
    content = content_of(skill, hit.file)
    for encoding, marks in _WIDE.items():
        with suppress(UnicodeDecodeError):
            if content.startswith(marks):
                return with_content(skill, hit.file, content.decode(encoding).lstrip(BOM).encode())
    raise UnsafeFixError("not_utf8", file=hit.file)


def with_lf(skill: SkillSource, hit: Hit) -> Overlay | None:
    content = content_of(skill, hit.file)
    # A script that unpacks itself carries an archive, whose bytes are no line ends.
    if b"\0" in content:
        return None
    # Among lines that end in LF, a CR by itself is the script's own data.
    line_end = rb"\r\n?" if has_cr_only(content) else rb"\r++\n"
    return with_content(skill, hit.file, re.sub(line_end, b"\n", content))


def executable(skill: SkillSource, hit: Hit) -> Overlay | None:
    script = str(hit.values["script"])
    if hit.variant not in (None, "not_executable") or script not in skill.by_path:
        return None
    return replace(skill.overlay, executable=skill.overlay.executable | {script})


def entry_renamed(skill: SkillSource, hit: Hit) -> Overlay:
    name = re.compile(rf"""["'/ ]{re.escape(hit.file)}(?![\w.])""")
    for file in skill.documents:
        is_linked = any(Path(each).name == hit.file for each in _LINK_TARGET.findall(file.text))
        # A script or an index opens the file by that name, unless it knows the right one too.
        is_opened = not file.is_prose and SKILL_FILE not in file.text and name.search(file.text)
        if is_linked or is_opened:
            raise UnsafeFixError("pointed_to", page=file.path)
    old = skill.overlay
    rewritten = {SKILL_FILE if p == hit.file else p: each for p, each in old.rewritten.items()}
    return replace(old, entry_from=old.on_disk(skill.folder, hit.file), rewritten=rewritten)


def linked(skill: SkillSource, hit: Hit) -> Overlay:
    target = str(hit.values["target"])
    _refuse_far_target(skill.overlay.on_disk(skill.folder, hit.file), target)
    rewritten = {path: each for path, each in skill.overlay.rewritten.items() if path != hit.file}
    links = {**skill.overlay.links, hit.file: target}
    return replace(skill.overlay, links=links, rewritten=rewritten)


def put_in_place(skill: SkillSource, hit: Hit) -> Overlay | None:
    """Mends a file that lies where a skill's folder, or a whole skills folder, should."""
    if hit.variant == "flat_file":
        return _in_own_folder(skill)
    if hit.variant != "text_link":
        return None
    target = read_bytes(skill.folder, MB).decode(errors="replace").strip(f"{BOM}\r\n")
    place = skill.folder.parent / target
    if not (skill.lookups.is_folder(str(place)) and (is_skill(place) or skills_in(place))):
        raise UnsafeFixError("no_skill_there", target=target)
    _refuse_far_target(skill.folder, target)
    return Overlay(links={".": target})


def _in_own_folder(skill: SkillSource) -> Overlay | None:
    file = skill.folder
    if file.name.lower() == "skill.md" or file.is_symlink():
        return None
    if skill.lookups.exists(str(folder := file.with_suffix(""))) or folder.is_symlink():
        raise UnsafeFixError("in_the_way", path=short_path(folder))
    for target in _LINK_TARGET.findall(read_bytes(file, MB).decode(errors="replace")):
        if (path := local_path(target)) and os.path.exists(file.parent / path):
            raise UnsafeFixError("points_out", target=target)
    for page in (page for pattern in _PAGES_THAT_POINT for page in file.parent.glob(pattern)):
        if _points_to(page, file):
            # Its edit may allow the move.
            skill.lookups.exists(str(page))
            raise UnsafeFixError("pointed_to", page=short_path(os.path.normpath(page)))
    return Overlay(entry_from=file)


def _points_to(page: Path, file: Path) -> bool:
    if real_path(page) == real_path(file):
        return page.is_symlink()
    with suppress(WardenError):
        name = re.escape(os.fsencode(file.name))
        return bool(re.search(rb"(?:skills/|\.\./|\]\((?:\./)?)" + name, read_bytes(page, MB)))
    return False


def _refuse_far_target(link: Path, target: str) -> None:
    """Refuses a link that would let a fetched skill read what it was never given."""
    folder, place = real_path(link.parent), real_path(link.parent / target)
    top = next(filter(is_repository, up_to_repository(folder)), Path("/"))
    steps = Path(os.path.relpath(place, folder)).parts
    is_hidden = any(each[0] == "." and each not in ("..", *PROJECT_FOLDERS) for each in steps)
    if os.path.isabs(target) or is_hidden or not place.is_relative_to(top) or set(steps) <= {".."}:
        raise UnsafeFixError("far_target", target=target)
