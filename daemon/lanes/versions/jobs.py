"""Keeps the present version of each changed skill, and prunes the store, in the worker."""

import threading

from ....handlers.base.files import MB
from ....handlers.catalog.catalog import Skill, SkillId
from ....handlers.feedback.files import FilesOnDisk
from ....handlers.versions.retention import prune_by_age, prune_by_size
from ....handlers.versions.store import VersionStore
from ...config.settings import Config
from ...services.copies import Namesakes
from ...services.ledger import open_ledger
from ...services.versions import KeptVersions, keep_versions, store_timeline
from ...store.checks import CheckRecords
from ...store.database import Database
from ...store.skills import SkillRecords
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
        _compare(config, database, skills, kept)
        ids = {skill.path: skill.id for skill in skills}
        with store.locked():
            if oldest is not None:
                prune_by_age(store, ids, oldest)
            if prune_by_size(store, ids, config.retention.versions_mb * MB) or oldest is not None:
                timelines = {each.timeline.path: each.timeline for each in store.archives()}
                with database.transaction():
                    for path, skill in ids.items():
                        store_timeline(database, skill, timelines.get(path))
    return kept


def _compare(config: Config, database: Database, skills: list[Skill], kept: KeptVersions) -> None:
    accounts = open_ledger(config.library(), database, FilesOnDisk()).accounts()
    namesakes, records = Namesakes(config, database, skills, accounts), VersionRecords(database)
    stamps = {SkillId(key): stamp for key, stamp in records.stamps.within().items()}
    stored = records.compared_by_daemon.all()
    for skill in skills:
        if any(each.id in kept.unsettled for each in namesakes.of(skill)):
            continue
        if (found := namesakes.compare(skill, stamps)) != stored.get(skill.id):
            with database.transaction():
                records.compared_by_daemon.put(skill.id, found)
                SkillRecords(database).mark_outdated([skill.id])
