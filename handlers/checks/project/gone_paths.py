"""Decides which of the paths that a skill names are gone, and which never were meant to exist."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ..document import Document
from ..finding import Hit
from .context import SkillInProject
from .mentions import Cue, PathMention, path_mentions

_MOST_MISSES = 200
# Skills describe the files that editors and agents would read here, whether or not they exist.
_TOOL_FOLDER = re.compile(r"\.[\w-]+")


class _Miss(NamedTuple):
    mention: PathMention
    # Where the path would be, from each folder that it may be written from.
    places: dict[str, str]


def gone_paths(project: SkillInProject, documents: list[Document]) -> Iterator[Hit]:
    found: set[str] = set()
    misses: list[_Miss] = []
    for mention in chain.from_iterable(map(path_mentions, documents)):
        if not (places := _places(project, mention)):
            continue
        if not (place := _resolve(project, mention, places)):
            misses.append(_Miss(mention, places))
        elif place in project.tree.paths:
            project.lookups.resolved[_reference(mention, mention.cue)] = place
            found |= set() if _is_bundled(project, place) else {place}
    missed = {each.mention.text for each in misses if _is_plain_file(each.mention)}
    # A skill in which most paths miss is about another repository, or teaches by example.
    is_about_project = len(missed) <= max(len(found), 1)
    # What was seen to resolve comes first, so that a crowd of samples cannot hide it.
    misses.sort(key=lambda each: project.seen_places.isdisjoint(each.places.values()))
    misses = misses[:_MOST_MISSES]
    made = {mention.text for mention, _ in misses if mention.cue == "made"}
    for miss in misses:
        # A file that the skill makes on one line is no stale reference on the next.
        cue = "made" if miss.mention.text in made else miss.mention.cue
        place = _proven_place(project, miss, cue)
        if place := place or (not cue and _likely_place(project, miss, is_about_project)):
            yield _hit(project, miss, place)


def _reference(mention: PathMention, cue: Cue) -> str:
    # A line that comes to say "formerly" makes another reference, which was never seen to resolve.
    return f"path {mention.text} {cue}".strip()


def _is_bundled(project: SkillInProject, place: str) -> bool:
    return f"{place}/".startswith(f"{project.folder}/")


def _is_plain_file(mention: PathMention) -> bool:
    is_path = mention.is_file and "/" in mention.text.removeprefix("./")
    return is_path and mention.setting != "sample" and not mention.is_stand_in


def _places(project: SkillInProject, mention: PathMention) -> dict[str, str]:
    document = mention.document
    own = [posixpath.dirname(f"{project.folder}/{document.path}"), project.folder, project.link]
    is_from_skill = mention.text.startswith("../")
    bases = dict.fromkeys([*own, *project.bases] if is_from_skill else [*project.bases, *own])
    places = {base: posixpath.normpath(f"{base}/{mention.text}") for base in bases}
    is_wordlike = mention.text.count("/") < (1 if mention.is_file else 2)
    if is_wordlike and mention.text[-1] != "/" and document.text[mention.start - 1] not in "`(":
        # Words like `self.name` and `and/or` count only as the names of known paths.
        known = (project.tree.paths, project.seen_places)
        places = {base: p for base, p in places.items() if any(p in each for each in known)}
    return {base: place for base, place in places.items() if not f"{place}/".startswith("../")}


def _tail(mention: PathMention) -> str:
    return posixpath.normpath(mention.text).replace("../", "")


def _resolve(project: SkillInProject, mention: PathMention, places: dict[str, str]) -> str | None:
    if place := next(filter(project.has, places.values()), None):
        return place
    if "/" not in mention.text.rstrip("/"):
        return None
    # A namesake in another package does not stand in for the file that was seen at the very path.
    if not project.seen_places.isdisjoint(places.values()):
        return None
    return next(filter(project.has, project.tree.ending_in(_tail(mention))), None)


def _proven_place(project: SkillInProject, miss: _Miss, cue: Cue) -> str | None:
    """Returns where the path led while the skill named it, by the memory or by git."""
    mention, places = miss
    document, tree = mention.document, project.tree
    place = project.lookups.resolved.get(_reference(mention, mention.cue))
    if not place and cue != "past" and not mention.is_stand_in:
        place, last = _deleted_place(project, miss)
        # Samples use ordinary names, which a large project may have had by chance.
        is_sample = mention.setting == "sample" or cue == "example"
        if is_sample and (place not in places.values() or not mention.is_file):
            return None
        if not (place and project.said_at(last, document, mention.start, mention.text, cue)):
            return None
    if not place or tree.has(place) or tree.is_kept_out(place):
        return None
    # What the skill makes may be absent, but should not be made in a place that was left.
    if cue != "made":
        return place
    # A file that moved into the skill is one that the skill now installs.
    successor = tree.successor(place)
    return place if successor and not _is_bundled(project, successor) else None


def _deleted_place(project: SkillInProject, miss: _Miss) -> tuple[str | None, str]:
    """Returns the deleted path that the mention fits, and the last commit that had that path."""
    tree, tail = project.tree, _tail(miss.mention)
    if "/" not in tail and not (miss.mention.setting == "link" or "/" in miss.mention.text[:2]):
        return None, ""
    project.depend_on_git("logs/HEAD", "shallow")
    unstaged = dict.fromkeys(tree.ending_in(tail), "HEAD")
    last = {each: project.history.deleted[each] for each in tree.deleted_ending_in(tail)} | unstaged
    exact = [place for place in miss.places.values() if place in last]
    # Other skills have files of their own under the same names.
    by_tail = [place for place in last if "/" in tail and "skills/" not in place[: -len(tail)]]
    place = next(iter(exact or by_tail), None)
    return (place, last[place]) if place and not _is_bundled(project, place) else (None, "")


def _likely_place(project: SkillInProject, miss: _Miss, is_about_project: bool) -> str | None:
    """Returns where a file would be, if the project shows that the skill means a real one."""
    mention, places = miss
    is_file = _is_plain_file(mention)
    is_marked = mention.setting != "sample" and mention.document.text[mention.start - 1] in "`("
    is_folder = is_marked and "/" in _tail(mention) and not mention.is_stand_in
    if not (is_file or is_folder):
        return None
    place, _ = _deleted_place(project, miss)
    if place not in places.values() and not is_about_project:
        return None
    # Any repository may have `scripts/build.sh`, so a short path must be run or linked to count.
    is_particular = _tail(mention).count("/") > 1 or mention.setting != "prose"
    if is_file and not place and (is_particular or not project.history.is_complete):
        outside = [each for each in places.values() if not _is_bundled(project, each)]
        place = next((each for each in outside if _has_context(project, each)), None)
    return place if place and not project.tree.is_kept_out(place) else None


def _has_context(project: SkillInProject, place: str) -> bool:
    """Returns whether the project has the file's folder, or a twin of the file close by."""
    folder = posixpath.dirname(place)
    if not folder or _TOOL_FOLDER.fullmatch(folder):
        return False
    if folder in ("scripts", "references", "assets") and project.has(f"{project.folder}/{folder}"):
        return False
    if project.has(folder):
        return True
    grandparent = posixpath.dirname(folder)
    return bool(grandparent) and project.has(grandparent) and len(project.tree.twins(place)) == 1


def _hit(project: SkillInProject, miss: _Miss, place: str) -> Hit:
    mention = miss.mention
    where = (mention.document, mention.start, mention.text, _reference(mention, mention.cue))
    # Its return is what clears the finding.
    project.has(place)
    if successor := project.tree.successor(place):
        project.has(successor)
        replacement = _as_written(miss, place, successor)
        return project.hit(*where, "moved", place=successor, replacement=replacement)
    if len(twins := project.tree.twins(place)) == 1 and project.has(twins[0]):
        return project.hit(*where, "twin", place=twins[0])
    return project.hit(*where, None)


def _as_written(miss: _Miss, old: str, new: str) -> str:
    """Returns the new path, written from the folder that the old one was written from."""
    text = miss.mention.text
    if base := next((base for base, place in miss.places.items() if place == old), None):
        new = posixpath.relpath(f"/{new}", f"/{base}")
    else:
        new = new.removeprefix(old.removesuffix(_tail(miss.mention)))
    lead = "./" if text.startswith("./") and not new.startswith("../") else ""
    return lead + new + ("/" if text.endswith("/") else "")
