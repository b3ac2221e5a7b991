"""Removes the runs, reports and notifications that [retention] no longer covers."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ...handlers.notify.file import trim_notices
from ...handlers.reports.ownership import is_foreign, is_generated, stored_in
from ..lanes.context import Context
from ..lanes.lane import Lane
from ..store.placement import DATABASE_FILE

DAY_SECONDS = 86400


def prune(context: Context, lanes: Sequence[Lane]) -> None:
    config = context.config
    oldest = time.time() - config.retention.days * DAY_SECONDS
    with suppress(OSError):
        if not is_foreign(config.notifications_file):
            trim_notices(config.notifications_file, oldest, config.retention.notifications)
    with context.database.transaction():
        context.attention.outbox.trim(config.retention.notifications)
        for lane in lanes:
            lane.prune(oldest)
    _delete_older(config.state_dir.glob(f"{DATABASE_FILE}.damaged-*"), oldest)
    _delete_older(stored_in(config.answers_dir), oldest)
    _delete_older(stored_in(config.baselines_dir), oldest)
    _delete_older(_spent_reports(context), oldest)


def _delete_older(paths: Iterable[Path], oldest: float) -> None:
    for path in paths:
        # A file that cannot be removed costs only its space.
        with suppress(OSError):
            if path.stat().st_mtime < oldest:
                path.unlink()


def _spent_reports(context: Context) -> list[Path]:
    """Returns the briefs, and the reports of homes that are no longer watched."""
    reports = context.config.reports_dir
    watched = {home.label for home in context.library.homes}
    former = [path for path in reports.glob("skills/*/*.md") if path.parent.name not in watched]
    # The reports folder may be one in which a person keeps other files.
    return [path for path in (*former, *reports.glob("briefs/*/*.md")) if is_generated(path)]
