"""Keeps the present version of each changed skill, and prunes the store, in the worker."""

import threading

from ....handlers.base.files import MB
from ....handlers.catalog.catalog import SkillId
from ....handlers.versions.retention import prune_by_age, prune_by_size
from ....handlers.versions.store import VersionStore
from ...config.settings import Config
from ...services.versions import KeptVersions, keep_versions
from ...store.checks import CheckRecords
from ...store.state import updating
from ...store.versions import VersionRecords


def keep_and_prune(
    cancel: threading.Event, config: Config, patient: set[SkillId], oldest: float | None
) -> KeptVersions:
    """Keeps the new versions and prunes by size, and also by age if `oldest` is given."""
    with updating(config.state_dir) as database:
        checks, store = CheckRecords(database), VersionStore(config.versions_dir)
        skills = list(checks.catalog.within().values())
        kept = keep_versions(config, database, skills, checks.by_daemon.all(), patient, cancel)
        ids = {skill.path: skill.id for skill in skills}
        with store.locked():
            if oldest is not None:
                prune_by_age(store, ids, oldest)
            if prune_by_size(store, ids, config.retention.versions_mb * MB) or oldest is not None:
                timelines = {each.timeline.path: each.timeline for each in store.archives()}
                with database.transaction():
                    for path, skill in ids.items():
                        VersionRecords(database).timelines.put(skill, timelines.get(path))
    return kept
