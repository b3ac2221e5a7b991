"""Checks the skills whose stored results no longer hold.

A result depends on the skill's entry and placement in the catalog, its files, the paths that the
rules looked for, the settings and the program's version. Its stamp is a digest of them all. It also
depends on the memory of where the skill's references have resolved.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import structs

from ...handlers.base.parallel import map_in_processes
from ...handlers.base.text import is_storable, short_path
from ...handlers.base.version import VERSION
from ...handlers.catalog.catalog import Catalog, Skill
from ...handlers.checks.concerns import project_fault, settings_fault
from ...handlers.checks.contents import Lookups, state_of
from ...handlers.checks.placement import Placement, Placements
from ...handlers.checks.settings import CheckSettings
from ...handlers.messages import Message, language, message
from ...handlers.notify.notice import Concern, Severity, trouble
from ...handlers.skills.content import (
    FolderTree,
    content_hash,
    digest_of_bytes,
    file_digests,
    folder_stamp,
    is_code,
    list_tree,
)
from ...handlers.skills.folders import SKILL_FILE
from ..store.checks import SETTINGS_FAULTS, UNLISTABLE, CheckRecord
from ..store.concerns import ConcernKey

EDITS_REMEMBERED = 200


class SkillChecker:
    def __init__(
        self,
        skill: Skill,
        placement: Placement,
        settings: CheckSettings,
        resolved: dict[str, str] | None = None,
    ) -> None:
        self.skill = skill
        self._resolved = resolved or {}
        self._placement = placement
        self._settings = settings
        # The stamp is taken first, so that an edit during the check leaves the result outdated.
        self._files_stamp = folder_stamp(skill.folder)
        rules = f"{VERSION} {language()} {msgspec.json.encode(settings)}"
        inputs = f"{rules} {skill!r} {placement!r} {self._files_stamp}"
        self._states = {"": digest_of_bytes(inputs.encode(errors="backslashreplace"))}

    def confirms(self, record: CheckRecord) -> bool:
        around = {path: state_of(path) for path in record.looked_for}
        is_same = content_hash(self._states | around) == record.stamp
        return is_same and record.resolved == self._resolved

    def check(self, before: CheckRecord | None) -> CheckRecord:
        from ...handlers.checks.checker import check_in_place
        from ...handlers.triggers.inputs import trigger_inputs

        folder, lookups, now = self.skill.folder, Lookups(self._resolved), time.time()
        tree = list_tree(folder, "all")
        times = _modification_times(tree)
        content = content_hash(file_digests(folder) if times else {})
        checked = check_in_place(self.skill, self._placement, self._settings, lookups)
        inputs, has_trigger_set = trigger_inputs(folder)
        edits = [*before.edits, *([now] if before.content != content else [])] if before else []
        code = (time for path, time in times.items() if path == SKILL_FILE or is_code(path))
        code_modified = max(code, default=0)
        if before and before.content == content:
            # A checkout or a sync may write the same bytes again, which mends nothing.
            code_modified = min(code_modified, before.code_modified)
        return CheckRecord(
            checked=checked,
            content=content,
            modified=max(times.values(), default=0),
            code_modified=code_modified,
            edits=edits[-EDITS_REMEMBERED:],
            stamp=content_hash(self._states | lookups.states),
            files_stamp=self._files_stamp,
            checked_at=now,
            looked_for=list(filter(is_storable, lookups.states)),
            watched={path: state for path, state in lookups.watched.items() if is_storable(path)},
            resolved=lookups.resolved,
            linked_folders=_linked_folders(folder, tree, times),
            trigger_inputs=inputs,
            has_trigger_set=has_trigger_set,
        )


def check_all(due: Sequence[tuple[SkillChecker, CheckRecord | None]]) -> Iterator[CheckRecord]:
    """Checks each skill, given its last record. A large library is spread over the cores."""
    if due:
        # The rules are loaded before the fork, or each process would load them again.
        from ...handlers.checks import checker  # noqa: F401
        from ...handlers.checks.project.tree import tree_at

        tree_at.cache_clear()
    return map_in_processes(SkillChecker.check, due)


def library_faults(catalog: Catalog, placements: Placements) -> dict[ConcernKey, Concern]:
    """Returns a concern for each skills folder and each settings file that cannot be read."""
    causes = [
        *((UNLISTABLE, root, error.message) for root, error in catalog.unlistable().items()),
        *((SETTINGS_FAULTS, link, cause) for link, cause in catalog.dead_links().items()),
        *((SETTINGS_FAULTS, path, project_fault(c)) for path, c in placements.faults.items()),
    ]
    faults = {topic.key(path): _unreadable(path, cause) for topic, path, cause in causes}
    for path, cause in catalog.faults.items():
        # No skill can be switched in such a file, so it blocks the remedies of other concerns.
        concern = _unreadable(path, settings_fault(cause))
        faults[SETTINGS_FAULTS.key(path)] = structs.replace(concern, severity=Severity.CRITICAL)
    return faults


def _unreadable(path: Path, cause: Message) -> Concern:
    return trouble(message("check.unlistable", path=short_path(path)), cause)


def _modification_times(tree: FolderTree) -> dict[str, float]:
    """Returns each file's time, or nothing if there are too many, which the check reports."""
    times = {}
    for path, entry in tree.files.items():
        with suppress(OSError):
            times[path] = entry.stat().st_mtime
    return {} if tree.is_cut_short else times


def _linked_folders(folder: Path, tree: FolderTree, files: Iterable[str]) -> list[str]:
    """Returns the folders where a skill's content really lies, if not under its watched root."""
    unlinked = Path(os.path.realpath(folder.parent), folder.name)
    real, entries = Path(tree.folders["."]), (tree.files[path] for path in files)
    # The walk has resolved the folders already.
    targets = (os.path.realpath(each) if each.is_symlink() else each.path for each in entries)
    parents = map(Path, set(map(os.path.dirname, targets)))
    outside = sorted(parent for parent in parents if not parent.is_relative_to(real))
    tops = [each for each in outside if not any(other in each.parents for other in outside)]
    # A file linked from beside the user's home must not put the whole home under watch.
    modest = [
        top for top in tops if not Path.home().is_relative_to(top) and top not in real.parents
    ]
    places = ([real] if real != unlinked else []) + modest[:8]
    return [str(path) for path in places if is_storable(path)]
