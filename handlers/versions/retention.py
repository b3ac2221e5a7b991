"""Keeps the stored versions within their limits of age and size."""

import time
from collections.abc import Collection
from pathlib import Path

from ..base.temporary import abandoned_in
from .archive import Archive
from .store import VersionStore


def prune_by_age(store: VersionStore, present: Collection[Path], oldest: float) -> None:
    """Drops the versions that were replaced, and the skills that went, before `oldest`."""
    for archive in store.archives():
        timeline, periods = archive.timeline, archive.timeline.periods
        stored = timeline.gone_at, len(periods)
        timeline.gone_at = None if timeline.path in present else timeline.gone_at or time.time()
        while (spare := archive.spare_positions()) and periods[spare[0] + 1].since < oldest:
            archive.drop(spare[0])
        if timeline.gone_at and timeline.gone_at < oldest:
            archive.file.unlink()
        elif (timeline.gone_at, len(periods)) != stored:
            archive.save()
    with abandoned_in(store.folder) as leftovers:
        damaged = [
            each
            for each in store.folder.glob("*.versions.damaged-*")
            if each.stat().st_ctime < oldest
        ]
        for file in (*leftovers, *damaged):
            file.unlink()


def prune_by_size(store: VersionStore, present: Collection[Path], limit: float) -> bool:
    """Drops the oldest versions, then the largest skills. Returns False if everything fitted."""
    excess = sum(file.stat().st_size for file in store.files()) - limit
    if excess <= 0:
        return False
    # One entry for each period, so that only one archive is in memory at a time.
    order = sorted(entry for each in store.archives() for entry in _by_worth(each, present))
    for *_, file in order:
        archive, size = Archive.load(file), file.stat().st_size
        if len(archive.timeline.periods) > 1:
            archive.drop(next(iter(archive.spare_positions()), 0))
            archive.save()
            excess -= size - file.stat().st_size
        else:
            file.unlink()
            excess -= size
        if excess <= 0:
            break
    return True


def _by_worth(archive: Archive, present: Collection[Path]) -> list[tuple[bool, float, Path]]:
    timeline, file = archive.timeline, archive.file
    replaced = [(False, period.since, file) for period in timeline.periods[1:]]
    if timeline.path in present:
        return [*replaced, (True, -archive.size, file)]
    return [*replaced, (False, timeline.gone_at or time.time(), file)]
