"""Rules on files that a merge, an edit or a checkout has damaged."""

import os
import posixpath
import re
from collections.abc import Iterator

from ...skills.folders import link_target_in
from ..document import SYNTAXES, Document
from ..finding import Hit
from ..rule import SkillSource, rule

_CONFLICT = re.compile(r"^<{7} (?!SEARCH).*", re.MULTILINE)
_FENCE = re.compile(r"[ \t]*(?:[-*] |\d+\. )?(`{3,}+|~{3,}+) *([^`\s]*)[^`]*$")
# A wrapped sentence that speaks of a code block.
_SENTENCE = re.compile(r"(?: [a-z]+){4}")
# A comment in code seldom stands alone between blank lines with two hashes or more.
_INSTRUCTIONS = re.compile(r"\n\n(?:#{2,4} \S.*\n\n|(?:\d\. |- )?\**[A-Z][a-z]+ .*\w[.:]\n)")


@rule("RUN_CONFLICT_MARKERS", default="warning", strict="warning", stops_working=True)
def conflict_markers(skill: SkillSource) -> Iterator[Hit]:
    for document in skill.documents:
        if "<<<<<<< " not in document.text or document.is_test:
            continue
        is_about_merges = re.search(r"conflict|marker|競合|コンフリクト|冲突", document.lower)
        for found in _CONFLICT.finditer(document.text):
            middle = document.text.find("\n=======\n", found.end())
            end = document.text.find("\n>>>>>>> ", max(middle, 0))
            if middle < 0 or end < 0:
                break
            is_quoted = document.fence_at(found.start()) or not document.is_prose
            if not (is_quoted and is_about_merges) and not _is_specimen(document):
                yield document.hit(*found.span(), file=document.path)
                break


def _is_specimen(document: Document) -> bool:
    return bool(re.search(r"example|sample|conflict", document.path))


@rule("RUN_OPEN_FENCE", default="warning", strict="warning", stops_working=True)
def open_fence(skill: SkillSource) -> Iterator[Hit]:
    if not (page := skill.page):
        return
    # Authors nest blocks of one length in a sample of Markdown, and a model reads that as meant.
    opened: list[tuple[int, int, str, str]] = []
    for line in page.lines_with(("```", "~~~")):
        if not (fence := _FENCE.match(line.text)):
            continue
        marks, label = fence[1], fence[2].lower()
        if _SENTENCE.match(line.text, fence.end(2)):
            continue
        if not opened:
            opened.append((line.start, line.end, marks, label))
            continue
        start, end, outer_marks, outer_label = opened[-1]
        if not marks.startswith(outer_marks):
            continue
        inside = page.text[end : line.start]
        if not label:
            opened.pop()
        elif outer_label in SYNTAXES and not re.search(r"<<|\"\"\"|'''|`\n|\"\n\n", inside):
            if _INSTRUCTIONS.search(inside):
                yield page.hit(start, end)
            opened[-1] = (line.start, line.end, marks, label)
        else:
            opened.append((line.start, line.end, marks, label))
    if opened:
        start, end, _, label = opened[0]
        rest = page.text[end:] + "\n"
        # A block that runs to the end of the file, and swallows no instructions, does no harm.
        swallows = _INSTRUCTIONS.search(rest) and page.fence_at(len(page.text) - 1)
        yield page.hit(start, end, severity=None if swallows else "info")


@rule("RUN_LINK_AS_TEXT", default="warning", strict="warning", stops_working=True)
def link_as_text(skill: SkillSource) -> Iterator[Hit]:
    for file in skill.files:
        if not (target := link_target_in(file.text)):
            continue
        place = os.path.join(skill.folder, posixpath.dirname(file.path), target)
        is_namesake = posixpath.basename(target) == posixpath.basename(file.path)
        is_likely = is_namesake or file.path.endswith((".md", ".py", ".sh", ".js"))
        is_itself = posixpath.normpath(target) == posixpath.basename(file.path)
        if is_likely and not is_itself and skill.lookups.exists(place):
            yield Hit(file.path, values={"file": file.path, "target": target})
