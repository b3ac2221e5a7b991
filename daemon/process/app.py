"""Starts the daemon on its state folder, to run until stopped or for a single pass."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

from ...handlers.messages import message
from ...handlers.notify.notice import Concern, trouble
from ...handlers.platform.service import Supervisor
from ..config.settings import Config, ConfigSource
from ..loop.logs import log
from ..store.database import Database
from ..store.instance import InstanceLock
from ..store.placement import DisplacedError
from ..store.state import explain, is_damage, open_database, put_back, set_aside
from .daemon import Daemon


def serve(
    source: ConfigSource, config: Config, supervisor: Supervisor, *, single_pass: bool
) -> None:
    """Runs the daemon until it stops, and starts it again if its database had to be replaced."""
    lock = InstanceLock(config.state_dir, source.path)
    damaged: Path | None = None
    recovery: Concern | None = None

    async def run(database: Database) -> None:
        await Daemon(source, config, database, lock, supervisor, single_pass).run(recovery)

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
