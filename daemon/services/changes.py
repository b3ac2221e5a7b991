"""Applies a change for a command or a button, and keeps the versions on both sides of it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...handlers.base.errors import WardenError
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.change import Change
from ...handlers.changes.journal import Journal
from ...handlers.changes.receipt import Receipt
from ...handlers.versions.capture import read_folder
from ...handlers.versions.store import VersionStore
from ...handlers.versions.timeline import Cause
from ..config.settings import Config


def apply_change(
    config: Config, change: Change, skills: Sequence[Skill] = (), cause: Cause = "edit"
) -> str | None:
    """Returns the change's id, or None if it has no edit. `skills` are those that it edits."""
    if not change:
        return None
    journal, store = Journal(config.journal_dir), VersionStore(config.versions_dir)
    journal.require_writable()
    # Under this lock, the daemon keeps no version that has one half of the change.
    with store.locked():
        _keep(store, skills, "edit")
        change_id = journal.apply(change, (skill.path for skill in skills))
        _keep(store, skills, cause, change_id)
        _record_choices(config, store, change)
    return change_id


def undo_change(config: Config, receipt: Receipt, reversal: Change | None = None) -> Receipt:
    """Takes back a change that `Journal.find` returned. `reversal` is the plan that was shown."""
    journal, store = Journal(config.journal_dir), VersionStore(config.versions_dir)
    journal.require_writable()
    with store.locked():
        reversal = receipt.reversal() if reversal is None else reversal
        above = {folder for edit in reversal.edits for folder in edit.path.parents}
        above |= {Path(os.fsdecode(each)) for each in receipt.skills}
        folders = sorted(each for each in above if store.file_of(each).exists())
        skills = config.library().catalog.at(folders) if folders else []
        _keep(store, skills, "edit")
        undone = journal.undo(receipt, reversal)
        _keep(store, skills, "undo", receipt.id)
        _record_choices(config, store, reversal)
    return undone


def _record_choices(config: Config, store: VersionStore, change: Change) -> None:
    if change.choices:
        # Most changes have none, and need not load the database.
        from .choices import record_choices

        record_choices(config, store, change.choices)


def _keep(
    store: VersionStore, skills: Sequence[Skill], cause: Cause, change: str | None = None
) -> None:
    for skill in skills:
        # The journal can undo the change even of a skill that can have no version.
        with suppress(WardenError, OSError):
            if os.path.isdir(skill.path) and not skill.path.is_symlink():
                store.keep(skill, read_folder(skill.path), cause, change=change)
