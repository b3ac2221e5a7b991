"""Decides which of the scripts, targets and recipes that a skill runs are gone."""

import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from typing import NamedTuple

from ..document import Document
from ..finding import Hit
from .context import SkillInProject
from .mentions import cue_at
from .tasks import (
    MANIFESTS,
    Runner,
    TaskMention,
    defined_tasks,
    included_files,
    package_field,
    task_mentions,
)

_MOST_MANIFESTS = 300
_MOST_INCLUDES = 30
_MOST_EDITS = 5
_MOST_MISSES = 100
# Advice that was written for any project names these.
_IN_ANY_GUIDE = re.compile(r"(?:test|lint|format):(?:coverage|watch|fix|check)")


class _Removal(NamedTuple):
    manifest: str
    # The last commit that had the task, and the tasks before and after it went.
    last: str
    before: dict[str, str]
    after: dict[str, str]


def gone_tasks(project: SkillInProject, documents: list[Document]) -> Iterator[Hit]:
    finder = _TaskFinder(project)
    mentions = [(d, each) for d in documents for each in task_mentions(d)]
    misses = [each for each in mentions if not finder.resolves(*each)]
    missed = {each.text for _, each in misses}
    # A lone `npm run build` may be meant for any project, but a lone `npm run db:seed` hardly is.
    is_particular = all(re.search(r"[:-]", name) for name in missed)
    is_about_project = len(missed) <= max(len(finder.found), is_particular)
    for document, mention in misses[:_MOST_MISSES]:
        if hit := finder.hit(document, mention, is_about_project):
            yield hit


class _TaskFinder:
    def __init__(self, project: SkillInProject) -> None:
        self._project = project
        self._tasks = cache(self._read_tasks)
        self._meant = cache(self._manifests_meant)
        self.found: set[str] = set()

    def resolves(self, document: Document, mention: TaskMention) -> bool:
        manifests = self._meant(mention.runner, mention.place)
        manifest = next((each for each in manifests if self._defines(each, mention)), None)
        if manifest:
            self._project.lookups.resolved[_reference(document, mention)] = manifest
            self.found.add(mention.text)
        return bool(manifest)

    def hit(self, document: Document, mention: TaskMention, is_about_project: bool) -> Hit | None:
        project, runner, name = self._project, mention.runner, mention.text
        reference, cue = _reference(document, mention), cue_at(document, mention.start, name)
        seen_in, meant = project.lookups.resolved.get(reference), self._meant(runner, mention.place)
        manifests = [seen_in] if seen_in else meant
        if not manifests or (cue == "past" and not seen_in) or self._may_run(manifests, mention):
            return None
        # The text around a command that names no package may say where to run it.
        others = [each for each in self._all(runner) if self._defines(each, mention)]
        searched = manifests if seen_in or others or mention.place else self._all(runner)
        removal = self._removal(searched, mention)
        manifest = removal.manifest if removal else manifests[0]
        tasks = self._tasks(runner, manifest) or {}
        was_said = removal and project.said_at(removal.last, document, mention.start, name, cue)
        if not (seen_in or was_said):
            if others and not mention.place:
                project.lookups.resolved[reference] = others[0]
                return None
            is_certain = mention.must_be_task and not re.search("[$%]", "".join(tasks))
            is_own = is_about_project and not _IN_ANY_GUIDE.fullmatch(name)
            is_likely = is_certain and len(meant) == 1 and (_twins(name, tasks) or is_own)
            if cue or not (removal or is_likely):
                return None
        variant, values = _whereabouts(name, tasks, removal, others)
        return project.hit(
            document, mention.start, name, reference, variant, file=manifest, **values
        )

    def _all(self, runner: Runner) -> list[str]:
        found = (path for name in MANIFESTS[runner] for path in self._project.tree.ending_in(name))
        return sorted(found, key=lambda path: path.count("/"))[:_MOST_MANIFESTS]

    def _manifests_meant(self, runner: Runner, place: str | None) -> list[str]:
        """Returns the files in which the command looks, or all if the command does not tell."""
        project = self._project
        for base in project.bases:
            folder = posixpath.normpath(f"{base}/{place or '.'}")
            paths = [posixpath.normpath(f"{folder}/{name}") for name in MANIFESTS[runner]]
            if not folder.startswith("..") and (nearest := next(filter(project.has, paths), None)):
                return [nearest]
        manifests = self._all(runner)
        if not place:
            return manifests
        named = [each for each in manifests if self._is_called(each, place)]
        is_inside = place == "*" or project.tree.ending_in(posixpath.normpath(place))
        return named or (manifests if is_inside else [])

    def _is_called(self, manifest: str, place: str) -> bool:
        name = str(package_field(self._project.tree.text(manifest), "name"))
        return place in (name, name.rpartition("/")[2], manifest)

    def _read_tasks(self, runner: Runner, manifest: str) -> dict[str, str] | None:
        tasks: dict[str, str] = {}
        files = [manifest]
        for path in files:
            if (own := defined_tasks(runner, text := self._project.text(path))) is None:
                return None
            tasks = own | tasks
            for included in included_files(path, text)[: _MOST_INCLUDES - len(files)]:
                # An include with a variable or a wildcard may define any target.
                tasks |= {"%": ""} if re.search(r"[$*]|^\.\.", included) else {}
                files += [] if "%" in tasks or included in files else [included]
        return tasks

    def _defines(self, manifest: str, mention: TaskMention) -> bool:
        tasks, name = self._tasks(mention.runner, manifest) or {}, mention.text
        if name in tasks or mention.runner != "make":
            return name in tasks
        patterns = (each.replace("%", "*") for each in tasks if "%" in each and each != "%")
        is_file = "." in name or "/" in name
        return is_file or any(fnmatchcase(name, pattern) for pattern in patterns)

    def _may_run(self, manifests: list[str], mention: TaskMention) -> bool:
        """Returns whether the name is a task or a program after all, or may be one."""
        for manifest in filter(self._project.has, manifests):
            # A file that does not parse is being edited, or has a conflict.
            if self._tasks(mention.runner, manifest) is None or self._defines(manifest, mention):
                return True
            text = "" if mention.must_be_task else self._project.tree.text(manifest)
            listed = (package_field(text, key) for key in ("dependencies", "devDependencies"))
            if any(isinstance(each, dict) and mention.text in each for each in listed):
                return True
        return False

    def _removal(self, manifests: list[str], mention: TaskMention) -> _Removal | None:
        project, runner, history = self._project, mention.runner, self._project.history
        project.depend_on_git("logs/HEAD", "shallow")

        def tasks_at(commit: str, manifest: str) -> dict[str, str]:
            return defined_tasks(runner, history.text_at(commit, manifest)) or {}

        for manifest in manifests[:1]:
            if mention.text in (before := tasks_at("HEAD", manifest)):
                return _Removal(manifest, "HEAD", before, self._tasks(runner, manifest) or {})
        word = f'"{mention.text}"' if runner == "package" else mention.text
        for commit, manifest in islice(history.edits(manifests, word), _MOST_EDITS):
            before, after = tasks_at(f"{commit}^", manifest), tasks_at(commit, manifest)
            if mention.text in before.keys() - after.keys():
                return _Removal(manifest, f"{commit}^", before, after)
        return None


def _whereabouts(
    name: str, tasks: dict[str, str], removal: _Removal | None, others: list[str]
) -> tuple[str | None, dict[str, str]]:
    """Returns the message's variant and values, which say what has become of the task."""
    if removal and (successor := _successor(name, removal)) and successor in tasks:
        return "renamed", {"replacement": successor}
    if len(others) == 1:
        return "moved", {"place": others[0]}
    added = [each for each in removal.after if each not in removal.before] if removal else []
    twins = _twins(name, tasks) or [each for each in added if each in tasks and len(added) == 1]
    return ("twin", {"twin": twins[0]}) if twins else (None, {})


def _reference(document: Document, mention: TaskMention) -> str:
    is_past = cue_at(document, mention.start, mention.text) == "past"
    return f"{mention.runner} {mention.text} {mention.place or '.'}{' past' * is_past}"


def _successor(name: str, removal: _Removal) -> str | None:
    """Returns the one task that came as this one went, and that does the same."""
    body = removal.before[name]
    added = {new: text for new, text in removal.after.items() if new not in removal.before}
    same = [new for new, text in added.items() if text in (body, body.replace(name, new))]
    return same[0] if len(same) == 1 else None


def _twins(name: str, tasks: dict[str, str]) -> list[str]:
    def words(text: str) -> list[str]:
        return sorted(re.split(r"[:_-]", text.lower()))

    reordered = [each for each in tasks if words(each) == words(name)]
    return reordered or get_close_matches(name, tasks, n=1, cutoff=0.85)
