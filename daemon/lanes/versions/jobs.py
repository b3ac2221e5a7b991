"""The worker's job: keeps the present version of some skills, and prunes the store."""

import os
import threading
import time
from pathlib import Path

from ....handlers.base.errors import WardenError
from ....handlers.base.files import MB
from ....handlers.skills.content import is_source
from ....handlers.versions.capture import StillChangingError, read_folder
from ....handlers.versions.content import Capture
from ....handlers.versions.pruning import prune_by_age, prune_by_size
from ....handlers.versions.store import VersionStore
from ...config.settings import Config
from ...store.checks import CheckRecords, key_of
from ...store.database import reading
from ...store.versions import Kept

QUIET_SECONDS = 1.0


def keep_versions(
    cancel: threading.Event,
    config: Config,
    due: set[Path],
    overdue: set[Path],
    oldest: float | None,
) -> Kept:
    """The `overdue` are kept even if they have just changed. `oldest` asks to prune by age."""
    with reading(config.state_dir) as database:
        records = CheckRecords(database)
        skills = records.catalog.all()
        checked = {s.path: records.folders.get(*key_of(s.folder)) for s in skills if s.path in due}
    store, kept = VersionStore(config.versions_dir), Kept()
    with store.locked():
        store.follow_updates(skills)
    for skill in skills:
        record = checked.get(skill.path)
        # The catalog also has dead links and lone files, so that the checks can tell of them.
        if cancel.is_set() or not (record and os.path.isdir(skill.path)):
            continue
        # It is read under the lock, or what `restore` has just replaced could become the latest.
        with store.locked():
            try:
                present = read_folder(skill.path)
            except StillChangingError:
                kept.unsettled.append(skill.path)
                continue
            except WardenError as error:
                kept.failures[skill.path] = str(error)
                continue
            if skill.path in overdue or _has_settled(present):
                findings = record.checked.findings
                kept.timelines[skill.path] = store.keep(skill, present, findings=findings).timeline
            else:
                kept.unsettled.append(skill.path)
    paths = {skill.path for skill in skills}
    with store.locked():
        if oldest is not None:
            prune_by_age(store, paths, oldest)
        if prune_by_size(store, paths, config.retention.versions_mb * MB) or oldest is not None:
            kept.timelines = dict.fromkeys(paths.difference(kept.unsettled))
            kept.timelines |= {a.timeline.path: a.timeline for a in store.archives()}
    return kept


def _has_settled(present: Capture) -> bool:
    sources = list(filter(is_source, present.content.files))
    return abs(time.time() - present.last_change(sources)) >= QUIET_SECONDS
