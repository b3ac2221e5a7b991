"""The daemon's process: start, reload, rescan and stop."""

import asyncio
import itertools
import signal
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from ..handlers.errors import WardenError
from ..handlers.messages import set_language, t
from ..handlers.notify.notice import Concern, Severity
from .attention import Attention
from .buttons import Buttons
from .config import Config, ConfigSource
from .context import Context, Part
from .feedback.lane import FeedbackLane
from .folders.lane import FolderLane
from .instance import InstanceLock
from .logs import log
from .outbox.command import CommandChannel
from .outbox.desktop import DesktopChannel
from .outbox.queue import Outbox
from .scheduler import Scheduler
from .store.database import Database, explain, is_damage, open_database, set_aside
from .store.state import State
from .suites.lane import SuiteLane
from .triggers.agent_lane import AgentTriggerLane
from .triggers.offline_lane import OfflineTriggerLane
from .watcher import Watcher

RESCAN_SECONDS = 5
THOROUGH_EVERY = 360  # rescans: half an hour


def serve(source: ConfigSource, config: Config, *, once: bool) -> None:
    """Returns after a clean stop. Anything else raises."""
    lock = InstanceLock(config.state_dir, source.path)
    damaged: Path | None = None
    while True:
        try:
            with closing(open_database(config.state_dir)) as database:
                asyncio.run(_serve(source, config, database, lock, damaged, once=once))
        except sqlite3.Error as error:
            if damaged or not is_damage(error):
                raise explain(error, config.state_dir) from error
            damaged = set_aside(config.state_dir)
            log.warning("database_set_aside", path=str(damaged), cause=str(error))
        else:
            log.info("stopped")
            return


async def _serve(
    source: ConfigSource,
    config: Config,
    database: Database,
    lock: InstanceLock,
    damaged: Path | None,
    *,
    once: bool,
) -> None:
    watcher = Watcher()
    try:
        await Daemon(source, config, database, watcher, lock, once=once).run(damaged)
    except BaseExceptionGroup as group:
        raise _first(group) from None
    finally:
        watcher.stop()


class Daemon:
    def __init__(
        self,
        source: ConfigSource,
        config: Config,
        database: Database,
        watcher: Watcher,
        lock: InstanceLock,
        *,
        once: bool,
    ) -> None:
        self._source = source
        self._lock = lock
        self._once = once
        self._ended = asyncio.get_running_loop().create_future()
        state = State(database)
        self._outbox = outbox = Outbox(database, config.notifications_file)
        self._context = context = Context(
            config, config.library(), state, watcher, Attention(state, outbox), Scheduler()
        )
        # The channels first, so that they get what the others post while catching up.
        self._parts: list[Part] = [
            DesktopChannel(context, outbox, None if once else Buttons(context)),
            CommandChannel(context, outbox),
            folders := FolderLane(context),
            OfflineTriggerLane(context, folders),
            AgentTriggerLane(context, folders),
            FeedbackLane(context),
            SuiteLane(context),
        ]

    async def run(self, damaged: Path | None) -> None:
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(self._callback_failed)
        loop.add_signal_handler(signal.SIGTERM, self._end)
        loop.add_signal_handler(signal.SIGINT, self._end)
        loop.add_signal_handler(signal.SIGHUP, self._reload)
        self._outbox.recover()
        self._configure()
        if damaged:
            title, reason = t("daemon.rebuilt"), t("daemon.rebuilt_reason", path=damaged)
            notice = Concern(kind="health", severity=Severity.WARNING, title=title, reason=reason)
            self._context.attention.tell(notice)
        homes = [str(home.path) for home in self._context.library.homes if home.path.is_dir()]
        log.info("ready", homes=homes, state_dir=str(self._context.config.state_dir))
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(part.run()) for part in self._parts]
            tasks.append(group.create_task(self._finish() if self._once else self._rescan()))
            await self._ended
            for task in tasks:
                task.cancel()

    def _configure(self) -> None:
        context = self._context
        context.attention.clear("", "config")
        context.attention.keep_scopes({str(home.path) for home in context.library.homes})
        for part in self._parts:
            part.configure()
        self._report_watch_limit()

    def _reload(self) -> None:
        context = self._context
        try:
            config = self._source.load()
            if config.state_dir != context.config.state_dir:
                raise WardenError(t("config.state_dir_moved", path=config.state_dir))
        except WardenError as error:
            log.error("reload_failed", cause=str(error))
            context.attention.raise_trouble("", "config", t("config.rejected"), str(error))
            return
        set_language(config.language)
        context.config, context.library = config, config.library()
        self._configure()
        log.info("reloaded")

    async def _rescan(self) -> None:
        for number in itertools.count(1):
            await asyncio.sleep(RESCAN_SECONDS)
            self._lock.verify()
            if not self._context.watcher.alive:
                raise WardenError(t("daemon.watcher_died"))
            self._context.watcher.refresh()
            self._report_watch_limit()
            self._context.scheduler.check_clock()
            for part in self._parts:
                part.rescan(thorough=number % THOROUGH_EVERY == 0)

    def _report_watch_limit(self) -> None:
        attention = self._context.attention
        if self._context.watcher.out_of_watches:
            attention.raise_trouble("", "watches", t("daemon.no_watches"), t("daemon.watches_fix"))
        else:
            attention.clear("", "watches")

    async def _finish(self) -> None:
        while any(part.busy for part in self._parts):
            await asyncio.sleep(0.02)
        self._end()

    def _end(self) -> None:
        if not self._ended.done():
            self._ended.set_result(None)

    def _callback_failed(self, _: asyncio.AbstractEventLoop, details: dict[str, Any]) -> None:
        # asyncio would only log it, and the daemon would live on with a part of it dead.
        if not self._ended.done():
            self._ended.set_exception(details.get("exception") or RuntimeError(details["message"]))


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
