"""Checks one skill, and tells whether a stored result still holds.

A result depends on the skill's entry and placement in the catalog, its files, the paths that the
rules looked for, the settings and the program's version. Its stamp is a digest of them all.
"""

import os
import time
from importlib.metadata import version
from pathlib import Path

import msgspec

from ....handlers.base.errors import WardenError
from ....handlers.base.text import is_storable
from ....handlers.catalog.catalog import Skill
from ....handlers.checks.checker import check_in_place
from ....handlers.checks.lookups import Lookups, state_of
from ....handlers.checks.placement import Placement
from ....handlers.checks.reading import folder_states
from ....handlers.checks.settings import CheckSettings
from ....handlers.messages import language
from ....handlers.skills.content import Snapshot, content_hash, snapshot, walk
from ....handlers.triggers.roster import roster_of
from ....handlers.triggers.trigger_set import NoLabelsError, read_trigger_set, trigger_set_files
from ...store.checks import FolderRecord, TriggerStamp

EDITS_REMEMBERED = 200
_VERSION = version("skillwarden")


class Examiner:
    def __init__(self, skill: Skill, placement: Placement, settings: CheckSettings) -> None:
        self._skill = skill
        self._placement = placement
        self._settings = settings
        self._rules = f"{_VERSION} {language()} {msgspec.json.encode(settings)}"
        # Taken before the check, so that an edit during it shows at the next look.
        self._states = folder_states(skill.folder) | {"": f"{self._rules} {skill!r} {placement!r}"}

    def confirms(self, record: FolderRecord) -> bool:
        around = {path: state_of(path) for path in record.looked_for}
        return content_hash(self._states | around) == record.stamp

    def examine(self, before: FolderRecord | None) -> FolderRecord:
        folder, lookups = self._skill.folder, Lookups()
        files = _files(folder)
        content = snapshot(folder) if files else {}
        checked = check_in_place(self._skill, self._placement, self._settings, lookups)
        known = before.trigger_stamp if before else None
        record = FolderRecord(
            stamp=content_hash(self._states | lookups.states),
            looked_for=list(filter(is_storable, lookups.states)),
            content=content_hash(content),
            checked=checked,
            checked_at=time.time(),
            linked_folders=_linked_folders(folder, files),
            trigger_stamp=_trigger_stamp(folder, content, self._rules, known),
            edits=before.edits if before else [],
        )
        if before and before.content != record.content:
            record.edits = [*record.edits, record.checked_at][-EDITS_REMEMBERED:]
        return record


def _trigger_stamp(
    folder: Path, content: Snapshot, rules: str, known: TriggerStamp | None
) -> TriggerStamp:
    """Its `inputs` change only with the description or a trigger set, since that spends quota."""
    listed = repr(roster_of([folder]).listed)

    def digest(paths: list[Path]) -> str:
        names = [str(path.relative_to(folder)) for path in paths]
        return content_hash({name: content.get(name, "") for name in names} | {"": listed})

    paths = trigger_set_files(folder)
    current = digest([path for path in paths if not _holds_tasks(path)])
    # Release 0.1.0 counted task evals too. Its value stands until the true inputs change.
    if known and (known.true_inputs == current or known.inputs == digest(paths)):
        return TriggerStamp(known.inputs, content_hash({"": rules}), current)
    return TriggerStamp(current, content_hash({"": rules}), current)


def _holds_tasks(path: Path) -> bool:
    """Whether it is a set of task evals, which has one of the usual names of a trigger set."""
    try:
        read_trigger_set(path)
    except WardenError as error:
        return isinstance(error, NoLabelsError) and path.stem.lower() in ("eval", "evals")
    return False


def _files(folder: Path) -> list[Path]:
    try:
        return list(walk(folder))
    except WardenError:
        # Too many. The check says so.
        return []


def _linked_folders(folder: Path, files: list[Path]) -> list[str]:
    """Where its content really lies, if that is not under the watched root."""
    unlinked = Path(os.path.realpath(folder.parent), folder.name)
    real = Path(os.path.realpath(folder))
    parents = {Path(os.path.realpath(path)).parent for path in files}
    outside = sorted(parent for parent in parents if not parent.is_relative_to(real))
    tops = [each for each in outside if not any(other in each.parents for other in outside)]
    # A file linked from beside the user's home must not put the whole home under watch.
    modest = [
        top for top in tops if not Path.home().is_relative_to(top) and top not in real.parents
    ]
    places = ([real] if real != unlinked else []) + modest[:8]
    return [str(path) for path in places if is_storable(path)]
