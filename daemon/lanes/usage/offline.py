"""Lets a command catch up on the transcripts when no daemon has."""

import threading

from ....handlers.usage.sources import sources_in
from ...config.settings import Config
from ...store.database import reading, updating
from ...store.instance import running_daemon
from ...store.usage import UsageRecords
from .filing import Filer
from .jobs import read_batch


def catch_up(config: Config) -> None:
    if not config.usage.enabled or _is_current(config):
        return
    backlog = None
    with updating(config.state_dir) as database:
        while backlog is None or backlog.files:
            batch = read_batch(threading.Event(), config, backlog)
            backlog = batch.backlog
            for _ in Filer(database).file_batch(batch, config):
                pass


def _is_current(config: Config) -> bool:
    roots = {str(each.root) for each in sources_in(config.library().homes) if each.exists()}
    if not roots or not running_daemon(config.state_dir):
        return not roots
    with reading(config.state_dir) as database:
        return roots.issubset(UsageRecords(database).progress().backfilled)
