"""Rules on the other skills to which the instructions hand work."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from pathlib import Path

from ...agents.registry import AGENTS
from ...base.errors import WardenError
from ...base.files import signature
from ...base.git import git
from ...base.pattern import lazy
from ...skills.folders import SKILL_FILE, repository_of, skills_in
from ...skills.frontmatter import is_hidden_from_model
from ..document import Document
from ..file_changes import changes
from ..finding import Hit
from ..rule import SkillSource, rule

_MOST = 200
_MOST_IN_A_LINE = 10
_NAME = r"[a-z][a-z0-9-]{1,63}+"
_VERB = (
    r"(?:use|invoke|call|run|load|apply|activate|trigger|follow|(?:delegate|hand\w*)[\w ]{0,20} to)"
)
_HANDOFF = lazy(
    rf"\b{_VERB} (?:the )?(?:[`*\"]*+/?({_NAME})[`*\"]* skill\b|skill:? [`*\"]++/?({_NAME})"
    rf"|[`*]*+[/$]({_NAME})(?![/\w]|\.\w))"
    rf"|\bskill(?:\((?:skill[=:] ?)?[\"']?"
    rf"| tool (?:with|to \w+|for) (?:the |skill[=:] ?)?[`\"]/?)({_NAME})"
)
_RETIRED = lazy(r"(?i)(?:archived?|deprecated|legacy|retired|fixtures)/")
_NOT_THE_MODEL = lazy(
    r"(?i)\b(?:ask|tell|suggest|recommend|remind|offer|point|prompt)\w*\b(?<!to ask)(?<!out asking)"
    r"|\b(?:users?|they|them|person|human|yourself|themselves|manually|never|not|don't|cannot|can"
    r"|may|formerly|previously|example|e\.g|instead|if (?:it is |it's )?(?:installed|available))\b"
)


def _handoffs(skill: SkillSource) -> Iterator[tuple[Document, re.Match[str], str]]:
    if not (page := skill.page):
        return
    for line in islice(page.lines_with(("skill", " /[a-z]", "`[/$]", r" \$[a-z]")), _MOST):
        start = max(line.start, skill.body_start)
        for found in islice(_HANDOFF().finditer(page.lower, start, line.end), _MOST_IN_A_LINE):
            name, fence = found[found.lastindex or 0], page.fence_at(found.start())
            if name != skill.folder.name and (fence is None or "skill(" in found[0]):
                yield page, found, name


def _libraries(skill: SkillSource) -> list[Path]:
    """Returns the folders whose skills the skill can call, its own first."""
    beside = [skill.folder.parent, skill.real_folder.parent]
    readers = skill.placement.having(None, "hidden") if skill.placement.is_installed else ()
    return list(dict.fromkeys([*beside, *(AGENTS[a].current_home() / "skills" for a in readers)]))


def _called(skill: SkillSource, name: str) -> Path | None:
    folders = (library / name for library in _libraries(skill))
    return next((each for each in folders if skill.lookups.exists(f"{each}/{SKILL_FILE}")), None)


def _sentence(page: Document, found: re.Match[str]) -> str:
    before, after = page.around(*found.span())
    return f"{before.rpartition('. ')[2]} {re.split(r'[.,;] | and | then ', after)[0]}"


@rule("RUN_SKILL_MANUAL", default="warning", strict="warning", stops_working=True)
def manual_only(skill: SkillSource) -> Iterator[Hit]:
    if not skill.surroundings.is_read_with("refuses_manual_calls"):
        return
    seen: set[str] = set()
    for page, found, name in _handoffs(skill):
        if name in seen or not (folder := _called(skill, name)) or not _is_manual(folder):
            continue
        if _NOT_THE_MODEL().search(_sentence(page, found)):
            continue
        # A slash command alone may be a line for the person, unless it is a step of the work.
        is_step = re.match(
            r"\s*(?:\d+\.|[-*])? *(?:then,? )?$", page.around(*found.span())[0], re.I
        )
        if "skill" in found[0].replace(name, "") or is_step:
            seen.add(name)
            yield page.hit(*found.span(found.lastindex or 0), name=name)


def _is_manual(folder: Path) -> bool:
    try:
        return is_hidden_from_model(folder)
    except WardenError:
        return False


@rule("RUN_SKILL_RENAMED", default="warning", strict="warning", stops_working=True)
def renamed(skill: SkillSource) -> Iterator[Hit]:
    for page, found, name in _handoffs(skill):
        if _called(skill, name) or re.search(
            r"(?i)former|previous|never|not\b", _sentence(page, found)
        ):
            continue
        library = skill.real_folder.parent
        # A command of that name answers the call as well as a skill does.
        if skill.lookups.exists(f"{library.parent}/commands/{name}.md"):
            continue
        names, departed = _skills_and_departures(library, signature(library))
        span, hit = found.span(found.lastindex or 0), None
        if successor := departed.get(name):
            hit = page.hit(*span, name=name, replacement=successor)
        elif name in departed:
            hit = page.hit(*span, "removed", name=name)
        elif "skill" in found[0].replace(name, "") and "-" in name:
            others = [each for each in names if each not in (name, skill.folder.name)]
            for twin in get_close_matches(name, others, 1, 0.88):
                hit = page.hit(*span, "twin", name=name, twin=twin)
        if hit and not _is_published_beside(skill, library, name):
            yield hit


def _is_published_beside(skill: SkillSource, library: Path, name: str) -> bool:
    """Returns whether the author's repository has the skill in another plugin or category."""
    if not (skill.surroundings.is_in_source_tree or skill.placement.lies_in_plugin):
        return False
    top = repository_of(library)
    listed = (top and git(top, "ls-files", "-z")) or ""
    paths = (path for path in listed.split("\0") if f"/{path}".endswith(f"/{name}/{SKILL_FILE}"))
    return any(skill.lookups.exists(f"{top}/{p}") for p in paths if not _RETIRED().search(p))


@lru_cache(maxsize=16)
def _skills_and_departures(library: Path, _: object) -> tuple[list[str], dict[str, str | None]]:
    """Reads a library once for all its skills, and again when its signature changes."""
    names = [each.name for each in skills_in(library)]
    return names, _departed(library, names)


def _departed(library: Path, names: list[str]) -> dict[str, str | None]:
    """Returns the skills that git knew in the library, with the present name of a renamed one."""
    moves: dict[str, str] = {}
    known: set[str] = set()
    for change in changes(library, "."):
        old, new = (re.fullmatch(rf"([^/]+)/{SKILL_FILE}", p) for p in (change.source, change.path))
        known.update(each[1] for each in (old, new) if each)
        if old and new and old[1] != new[1]:
            moves.setdefault(old[1], new[1])
    gone, uncommitted = known.difference(names), set(names) - known
    successors: dict[str, str | None] = {}
    for name in gone:
        latest = name
        for _ in moves:
            latest = latest if latest in names else moves.get(latest, latest)
        if latest not in names and len(uncommitted) == len(gone - moves.keys()) == 1:
            [latest] = uncommitted
        successors[name] = latest if latest in names else None
    return successors
