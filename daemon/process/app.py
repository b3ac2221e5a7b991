"""Starts the daemon on its state folder, for good or for one pass."""

import asyncio
import logging
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from msgspec import structs

from ...handlers.base.errors import WardenError
from ...handlers.messages import message
from ...handlers.notify.notice import Concern, trouble
from ...handlers.platform.service import Supervisor
from ..config.settings import Config, ConfigSource, Notify, Reports
from ..lanes.context import Mode
from ..lanes.dashboard.lane import DRAWING_FAILED
from ..loop.logs import configure_logging, log
from ..store.concerns import ConcernTable
from ..store.database import (
    Database,
    explain,
    is_damage,
    open_database,
    put_back,
    reading,
    set_aside,
)
from ..store.instance import InstanceLock
from ..store.placement import DisplacedError
from .daemon import Daemon


def serve(source: ConfigSource, config: Config, mode: Mode, supervisor: Supervisor) -> None:
    """Returns after a clean stop. Anything else raises."""
    lock = InstanceLock(config.state_dir, source.path)
    damaged: Path | None = None
    recovery: Concern | None = None

    async def run(database: Database) -> None:
        await Daemon(source, config, database, lock, supervisor, mode).run(recovery)

    while True:
        try:
            with closing(open_database(config.state_dir)) as database:
                try:
                    asyncio.run(run(database))
                except DisplacedError:
                    put_back(database, config.state_dir)
                    log.warning("database_put_back")
                    reason = message("daemon.put_back_reason", path=config.state_dir)
                    recovery = trouble(message("daemon.put_back"), reason)
                    continue
        except sqlite3.Error as error:
            if damaged or not is_damage(error):
                raise explain(error, config.state_dir) from error
            damaged = set_aside(config.state_dir)
            log.warning("database_set_aside", path=str(damaged), cause=str(error))
            reason = message("daemon.rebuilt_reason", path=damaged)
            recovery = trouble(message("daemon.rebuilt"), reason)
        else:
            log.info("stopped")
            return


def report_without_daemon(source: ConfigSource, config: Config) -> None:
    """One pass on a copy of the state, so that the daemon still has its news to tell."""
    configure_logging(logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="skillwarden-") as folder:
        with reading(config.state_dir) as database:
            database.copy_to(Path(folder))
        reports, silent = Reports(config.reports_dir), Notify(desktop=False)
        copy = structs.replace(
            config,
            state_dir=Path(folder),
            lasting_state_dir=config.state_dir,
            reports=reports,
            notify=silent,
        )
        serve(source, copy, Mode.REPORT, Supervisor())
        with reading(copy.state_dir) as database:
            if failure := ConcernTable(database).get(DRAWING_FAILED):
                raise WardenError(failure.reason)
