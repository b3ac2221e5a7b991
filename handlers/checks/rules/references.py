"""The files that the instructions send the agent to."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from ..finding import Hit
from ..links import is_needed, local_path, named_files
from ..markdown import MarkdownFile
from ..rule import rule
from ..source import SkillSource

CONTENTS_FROM_LINES = 100
WORD_LIMIT = 10_000
_LOOKUP_LIMIT = 2000
_SEARCHED_FILE_LIMIT = 200

_CONTENTS_HEADING = re.compile(
    r"^(?:#{1,6}|\*\*)[^\w\n]{0,8}+(?:contents?|table of contents|toc\b|目次)", re.I | re.M
)
# Their links are meant for the document that is made from them.
_SPECIMEN = re.compile(r"template|example|sample|fixture|(?:^|/)assets/", re.IGNORECASE)


def _instructions(skill: SkillSource) -> list[MarkdownFile]:
    return [document for document in skill.cited if not _SPECIMEN.search(document.path)]


@rule("REF_BROKEN", default="warning", strict="error")
def broken(skill: SkillSource) -> Iterator[Hit]:
    yield from _broken_links(skill)
    yield from _missing_files(skill)


def _missing_files(skill: SkillSource) -> Iterator[Hit]:
    body = skill.body
    seen = {local_path(link.target) for link in body.possible_links}
    for named in named_files(body):
        if named.path in seen or skill.links.exists(body, named.path):
            continue
        if not is_needed(body, named):
            continue
        seen.add(named.path)
        hit = body.hit(named.start, named.path, "named", path=named.path)
        folder = named.path.partition("/")[0]
        # Projects have scripts and assets too, so a skill that bundles none may mean the user's.
        is_own = named.is_rooted or folder == "references"
        if is_own or any(path.startswith(f"{folder}/") for path in skill.contents.paths):
            yield hit
        else:
            yield replace(hit, severity="warning" if skill.profile == "strict" else "info")


def _broken_links(skill: SkillSource) -> Iterator[Hit]:
    outward = (
        (document, link, path)
        for document in (skill.body, *_instructions(skill))
        for link in document.possible_links
        if (path := local_path(link.target)) and not skill.links.bundled(document, path)
    )
    for document, link, path in islice(outward, _LOOKUP_LIMIT):
        if skill.links.exists(document, path) or not document.is_real(link):
            continue
        joined = posixpath.normpath(posixpath.join(posixpath.dirname(document.path), path))
        if joined.startswith("../"):
            # It may well be there in the repository that the skill was installed from.
            hit = document.hit(link.start, link.target, "outside", path=path)
            yield replace(hit, severity="warning" if skill.profile == "strict" else "info")
        elif namesake := skill.links.namesake(path):
            yield document.hit(link.start, link.target, "moved", path=path, namesake=namesake)
        else:
            yield document.hit(link.start, link.target, path=path)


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
