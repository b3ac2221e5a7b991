"""Rules on the files and the other skills that the instructions send the agent to."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from ...base.errors import WardenError
from ...base.files import MB, read_bytes
from ...skills.folders import SKILL_FILE
from ...skills.frontmatter import read_frontmatter
from ..finding import Hit, Level
from ..links import SPECIMEN, is_needed, local_path, named_files
from ..markdown import MarkdownFile
from ..rule import SkillSource, rule
from ..running.missing import in_another_case, missing_behind_prefix

CONTENTS_FROM_LINES = 100
WORD_LIMIT = 10_000
_LOOKUP_LIMIT = 2000
_SEARCHED_FILE_LIMIT = 200

_CONTENTS_HEADING = re.compile(
    r"^(?:#{1,6}|\*\*)[^\w\n]{0,8}+(?:contents?|table of contents|toc\b|目次)", re.I | re.M
)
# Their links were written for another tree, and the next import would undo a correction.
_VENDORED = re.compile(r"(?:upstream|vendor(?:ed)?|third[-_]party)/|/.+/README\.md$")
_MAKING = re.compile(
    r"\b(?:save|write|create|generate|output|add)s?\b(?:(?!\. ).)*$", re.IGNORECASE
)
# A stand-in for a file's name, or a notation such as [0,2](MON/WED) that only looks like a link.
_MADE_UP = re.compile(
    r"(?:^|/)(?:foo|baz|(?:my|your|some)[-_][\w-]+|(?:file|script|topic|skill)[-_]?name)[./]"
    r"|^[A-Z\d/]+$"
)
# A path in the user's project, or a page of a web site.
_NOT_IN_A_SKILL = re.compile(
    r"^(?:\./)?(?:\.\w[\w-]*|src)/|^(?!\W*(?:scripts|ref|assets|bin)).*/[^./]+$"
)
_PROJECT_COMMAND = re.compile(
    r"^[\W_]*(?:(?:python3? -m )?pytest|kubectl|cargo|npm (?:test|run)|make|docker build)\b", re.M
)
_OF_ANOTHER = re.compile(r"(?<!skill)['’]s `$")
_MAKES = re.compile(
    r"(?i)\b(?:save|write|create|generate|output)[sd]?\b"
    r"(?:(?!\b(?:see|read|per|from|using|follow\w*)\b|\. )[^\n,]){0,80}"
)
_MENTION_LIMIT = 500
_NAME = r"[a-z][a-z0-9]*+(?:-[a-z0-9]++)++"
# Only words that say it is a skill count: an arrow or "see" may point at anything.
# Apart, each begins with a literal, which `re` finds many times faster.
_SKILL_WORDS = [
    re.compile(word) for word in (r" skill(?<=[`*] skill)\b(?![-/.]\w)", "スキル", "に委譲")
]
_NAME_BEFORE_WORD = re.compile(rf"(?<![\w./:@-])({_NAME})[`*]{{0,3}} ?\Z", re.ASCII)
_NAME_AFTER_WORD = re.compile(rf"skill `({_NAME})`")
_MARKED_NAME = re.compile(r"(?:`|\*\*|→ ?|\.\./)([a-z][a-z0-9-]{1,63}+)(?![A-Za-z_]|\.\w)")
_STAND_IN = re.compile(r"(?:^|-)(?:my|your|foo|example|some|other|another|new|name|x+|[ab])(?:-|$)")
_EXAMPLE_OR_ELSEWHERE = re.compile(r"example|e\.g\.|such as|\ban? [`*]|例|plugin", re.IGNORECASE)


def _instructions(skill: SkillSource) -> list[MarkdownFile]:
    return [document for document in skill.cited if not SPECIMEN.search(document.path)]


@rule("REF_BROKEN", default="warning", strict="error")
def broken(skill: SkillSource) -> Iterator[Hit]:
    for hit in chain(_broken_links(skill), _missing_files(skill), missing_behind_prefix(skill)):
        is_made_up = skill.profile != "strict" and _MADE_UP.search(str(hit.values["path"]))
        yield replace(hit, severity="info", stops_working=False) if is_made_up else hit
    yield from in_another_case(skill)


def _missing_files(skill: SkillSource) -> Iterator[Hit]:
    body = skill.body
    seen = {local_path(link.target) for link in body.possible_links}
    for named in named_files(body, seen):
        if skill.links.exists(body, named.path) or skill.links.case_twin(named.path):
            continue
        if not is_needed(body, named, is_fenced=skill.is_fenced(named.start)):
            continue
        seen.add(named.path)
        folder = named.path.partition("/")[0]
        # Projects have scripts and assets too, so a skill that bundles none may mean the user's.
        is_own = any(path.startswith(f"{folder}/") for path in skill.contents.paths)
        is_own = is_own and not _is_among_project_commands(body, named.start)
        is_sure = (is_own or folder == "references") and not _OF_ANOTHER.search(
            body.before(named.start)
        )
        severity = None if is_sure else _doubtful(skill)
        hit = body.hit(named.start, named.path, "named", severity, path=named.path)
        yield replace(hit, stops_working=folder == "scripts" and is_own and is_sure)


def _is_among_project_commands(body: MarkdownFile, offset: int) -> bool:
    """Returns whether the lines above the offset build, test or deploy the user's project."""
    above = body.text[max(offset - 400, 0) : offset].rpartition("```")[2].rpartition("\n##")[2]
    return bool(_PROJECT_COMMAND.search(above))


def _outputs(skill: SkillSource) -> set[str]:
    """Returns the names of the files that the instructions say to make, or that a script uses."""
    texts = [*_MAKES.findall(skill.body.text), *(script.text for script in skill.scripts)]
    return {word.rstrip(".") for text in texts for word in re.findall(r"[\w.-]+", text)}


def _doubtful(skill: SkillSource) -> Level:
    return skill.lowered("info") or "warning"


def _broken_links(skill: SkillSource) -> Iterator[Hit]:
    outward = (
        (document, link, path)
        for document in (skill.body, *_instructions(skill))
        for link in document.possible_links
        if (path := local_path(link.target)) and not skill.links.bundled(document, path)
    )
    made: set[str] = set()
    outputs = cache(partial(_outputs, skill))
    for document, link, path in islice(outward, _LOOKUP_LIMIT):
        if document is skill.body and skill.is_fenced(link.start):
            continue
        if skill.links.exists(document, path) or not document.is_real(link):
            continue
        joined = posixpath.normpath(posixpath.join(posixpath.dirname(document.path), path))
        if _MAKING.search(document.before(link.start)) and not skill.links.namesake(path):
            made.add(path)
        # Pages that were copied from a web site keep its links.
        is_copied = document is not skill.body and not skill.links.namesake(path)
        is_output = "/" not in (name := path.removeprefix("./")) and name in outputs()
        is_elsewhere = path in made or is_output or _NOT_IN_A_SKILL.search(path)
        severity = _doubtful(skill) if is_elsewhere or is_copied else None
        if document is skill.body and skill.links.case_twin(path):
            continue
        if joined.startswith("../"):
            # It may well be there in the repository that the skill was installed from.
            yield document.hit(link.start, link.target, "outside", _doubtful(skill), path=path)
        elif namesake := skill.links.namesake(path):
            level = skill.lowered("info") if _VENDORED.search(document.path) else None
            values = {"path": path, "namesake": namesake}
            yield document.hit(link.start, link.target, "moved", level, **values)
        else:
            yield document.hit(link.start, link.target, None, severity, path=path)


@rule("REF_NESTED", default="info", strict="warning")
def nested(skill: SkillSource) -> Iterator[Hit]:
    known = {skill.entry_name, *skill.links.cited}
    for document in _instructions(skill):
        for link in document.possible_links:
            path = local_path(link.target) if ".md" in link.target else None
            target = path and skill.links.bundled(document, path)
            if not target or target in known or not target.endswith(".md"):
                continue
            if posixpath.basename(target) in skill.body.text:
                known.add(target)
            elif document.is_real(link):
                yield document.hit(link.start, link.target, path=target)
                break


@rule("REF_NO_TOC", default="info", strict="warning")
def no_contents(skill: SkillSource) -> Iterator[Hit]:
    for document in _instructions(skill):
        if document.line_count >= CONTENTS_FROM_LINES:
            top = "\n".join(document.text.split("\n", 20)[:20])
            if not _CONTENTS_HEADING.search(top) and top.count("](#") < 3:
                yield Hit(document.path, values={"count": document.line_count})


@rule("REF_LARGE_NO_GREP", default="info", strict="warning")
def large_without_search(skill: SkillSource) -> Iterator[Hit]:
    for document in skill.cited:
        count = len(document.text.split()) if len(document.text) > 2 * WORD_LIMIT else 0
        if count > WORD_LIMIT and "grep" not in skill.body.text.lower():
            yield Hit(document.path, values={"count": count})


@rule("REF_UNREFERENCED", default="info", strict="warning")
def unreferenced(skill: SkillSource) -> Iterator[Hit]:
    if skill.entry is None or skill.entry_name in skill.contents.undecodable:
        return
    paths = [path for path in skill.contents.paths if posixpath.dirname(path) == "references"]
    for path in paths[:_SEARCHED_FILE_LIMIT]:
        name = posixpath.basename(path)
        if name.startswith(".") or path in skill.links.cited:
            continue
        if not any(name in file.text for file in skill.files if file.path != path):
            yield Hit(path, values={"path": path})


def _called_skills(text: str) -> dict[str, int]:
    """Returns the names that the text calls skills, each with its first offset."""
    names: dict[str, int] = {}
    words = [word for each in _SKILL_WORDS for word in islice(each.finditer(text), _MENTION_LIMIT)]
    for word in words:
        if not text[max(word.start() - 2, 0) : word.start()].strip().isascii():
            continue
        if found := _NAME_BEFORE_WORD.search(text, max(word.start() - 70, 0), word.start()):
            names.setdefault(found[1], found.start(1))
    for found in islice(_NAME_AFTER_WORD.finditer(text), _MENTION_LIMIT):
        names.setdefault(found[1], found.start(1))
    return names


def _libraries(skill: SkillSource) -> set[str]:
    """Returns the folder that holds the skill and, for a link, the one that holds its target."""
    real = os.path.realpath(skill.folder) if skill.folder.is_symlink() else skill.folder
    return {os.path.dirname(skill.folder), os.path.dirname(real)}


@rule("XREF_BROKEN", default="info", strict="warning")
def unknown_skill(skill: SkillSource) -> Iterator[Hit]:
    for name, start in _called_skills(skill.body.text).items():
        if name == skill.front.text("name") or _STAND_IN.search(name):
            continue
        if any(skill.lookups.is_folder(f"{library}/{name}") for library in _libraries(skill)):
            continue
        if _EXAMPLE_OR_ELSEWHERE.search(skill.body.around(start)):
            continue
        is_bundled = any(name in path for path in skill.contents.paths)
        if not is_bundled and not skill.is_fenced(start):
            yield skill.body.hit(start, name, name=name)


@rule("XREF_DEPRECATED", default="info", strict="info")
def deprecated_skill(skill: SkillSource) -> Iterator[Hit]:
    names = _called_skills(skill.body.text)
    for found in islice(_MARKED_NAME.finditer(skill.body.text), 4 * _MENTION_LIMIT):
        names.setdefault(found[1], found.start(1))
    names.pop(skill.folder.name, None)
    libraries = _libraries(skill) if names else ()
    for name, start in names.items():
        if any(_is_deprecated(skill, f"{library}/{name}/{SKILL_FILE}") for library in libraries):
            yield skill.body.hit(start, name, name=name)


def _is_deprecated(skill: SkillSource, entry: str) -> bool:
    try:
        if not skill.lookups.exists(entry) or b"deprecated" not in read_bytes(Path(entry), MB):
            return False
        front = read_frontmatter(Path(entry).parent)
    except (OSError, WardenError):
        return False
    return "deprecated" in (front.metadata("tier"), front.text("tier"))
