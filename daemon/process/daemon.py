"""Starts the lanes, has them rescan periodically, and stops them."""

import asyncio
import itertools
import signal
from typing import Any

from ...handlers.base.errors import WardenError
from ...handlers.base.files import signature
from ...handlers.messages import message
from ...handlers.notify.notice import Concern
from ...handlers.platform.memory import release_freed_memory
from ...handlers.platform.service import Supervisor
from ..attention.concerns import Attention
from ..attention.outbox import Outbox
from ..config.settings import Config, ConfigSource
from ..lanes.channels.bursts import Bursts
from ..lanes.channels.command import CommandChannel
from ..lanes.channels.desktop import DesktopChannel
from ..lanes.channels.digest import Digest
from ..lanes.checks.lane import CheckLane
from ..lanes.context import Context
from ..lanes.dashboard.lane import DashboardLane
from ..lanes.feedback.lane import FeedbackLane
from ..lanes.lane import Lane
from ..lanes.questions.lane import QuestionLane
from ..lanes.snapshot.lane import SnapshotLane
from ..lanes.suites.lane import SuiteLane
from ..lanes.triggers.lane import EstimateLane, ProbeLane
from ..lanes.usage.lane import UsageLane
from ..lanes.versions.lane import VersionLane
from ..loop.logs import log
from ..loop.scheduler import Scheduler
from ..loop.watcher import Watcher
from ..store.database import Database
from ..store.instance import InstanceLock
from ..store.placement import DATABASE_FILE, DisplacedError, inodes_in
from ..store.process import OUT_OF_WATCHES
from ..store.state import verify_on_disk
from .pulse import keep_pulse
from .reloader import Reloader
from .retention import prune

RESCAN_SECONDS = 5
THOROUGH_EVERY = 360  # rescans: half an hour
# The channels come first, so that they get what the other lanes post while catching up.
_LANES = (
    DesktopChannel,
    CommandChannel,
    CheckLane,
    EstimateLane,
    ProbeLane,
    FeedbackLane,
    SuiteLane,
    UsageLane,
    VersionLane,
    SnapshotLane,
    QuestionLane,
    DashboardLane,
    Digest,
    Bursts,
)


class Daemon:
    def __init__(
        self,
        source: ConfigSource,
        config: Config,
        database: Database,
        lock: InstanceLock,
        supervisor: Supervisor,
        single_pass: bool,
    ) -> None:
        self._lock = lock
        self._inodes = inodes_in(config.state_dir)
        lock.note_database(self._inodes)
        self._database_file = config.state_dir / DATABASE_FILE
        self._verified = signature(self._database_file)
        self._supervisor = supervisor
        self._ended = asyncio.get_running_loop().create_future()
        attention = Attention(database, Outbox(database, config.notifications_file))
        self._context = context = Context(
            single_pass, config, config.library(), database, Watcher(), attention, Scheduler()
        )
        self._lanes: list[Lane] = [each(context) for each in _LANES]
        self._reloader = Reloader(context, source, self._configure)
        self._lanes.append(self._reloader)
        for lane in self._lanes:
            lane.followers = [other for other in self._lanes if lane.announces in other.follows]
            lane.leaders = [other for other in self._lanes if other.announces in lane.follows]
            lane.other_readers = [each for each in self._lanes if each.awaited_for and each != lane]
        attention.summary_is_held = lambda: any(lane.holds_summary for lane in self._lanes)

    async def run(self, recovery: Concern | None) -> None:
        try:
            self._start(recovery)
            await self._work()
        except BaseExceptionGroup as group:
            raise _first(group) from None
        finally:
            self._context.watcher.stop()

    def _start(self, recovery: Concern | None) -> None:
        context, loop = self._context, asyncio.get_running_loop()
        loop.set_exception_handler(self._callback_failed)
        loop.add_signal_handler(signal.SIGTERM, self._end)
        loop.add_signal_handler(signal.SIGINT, self._end)
        loop.add_signal_handler(signal.SIGHUP, self._reload)
        context.attention.outbox.recover()
        self._configure()
        if recovery:
            context.attention.notify(recovery)
        homes = [str(home.path) for home in context.library.homes if home.path.is_dir()]
        log.info("ready", homes=homes, state_dir=str(context.config.state_dir))
        self._supervisor.say("READY=1")

    async def _work(self) -> None:
        watcher, state_dir = self._context.watcher, self._context.config.state_dir
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(lane.run()) for lane in self._lanes]
            if self._context.single_pass:
                tasks.append(group.create_task(self._finish()))
            else:
                tasks.append(group.create_task(self._rescan()))
                tasks.append(group.create_task(keep_pulse(watcher, state_dir, self._supervisor)))
            await self._ended
            self._supervisor.say("STOPPING=1")
            # The channels stop last, so that the other lanes still see which popups are open.
            for lane in reversed(self._lanes):
                await lane.stop()
            for task in tasks:
                task.cancel()

    def _configure(self) -> None:
        context = self._context
        context.library = context.config.library()
        context.attention.keep_homes({str(home.path) for home in context.library.homes})
        for lane in self._lanes:
            lane.configure()
        prune(context, self._lanes)
        self._report_watch_limit()

    def _reload(self) -> None:
        self._supervisor.say("RELOADING=1")
        self._reloader.reload(force=True)
        self._supervisor.say("READY=1")

    async def _rescan(self) -> None:
        context = self._context
        for number in itertools.count(1):
            await asyncio.sleep(RESCAN_SECONDS)
            await self._verify_state()
            if not context.watcher.alive:
                raise WardenError(message("daemon.watcher_died"))
            context.watcher.refresh()
            self._report_watch_limit()
            context.scheduler.check_clock()
            release_freed_memory()
            thorough = number % THOROUGH_EVERY == 0
            for lane in self._lanes:
                lane.rescan(thorough=thorough)
            if thorough:
                prune(context, self._lanes)

    async def _verify_state(self) -> None:
        state_dir = self._database_file.parent
        self._lock.verify()
        if inodes_in(state_dir) != self._inodes:
            raise DisplacedError
        # SQLite itself changes the main file only at a checkpoint, which is seldom.
        if (found := signature(self._database_file)) != self._verified:
            self._verified = found
            await asyncio.to_thread(verify_on_disk, state_dir)

    def _report_watch_limit(self) -> None:
        attention = self._context.attention
        if self._context.watcher.out_of_watches:
            title, fix = message("daemon.no_watches"), message("daemon.watches_fix")
            attention.raise_trouble(OUT_OF_WATCHES.key(), title, fix)
        else:
            attention.clear(OUT_OF_WATCHES.key())

    async def _finish(self) -> None:
        await self._until_idle()
        for lane in self._lanes:
            lane.wrap_up()
        await self._until_idle()
        self._end()

    async def _until_idle(self) -> None:
        while any(lane.busy for lane in self._lanes):
            await asyncio.sleep(0.02)

    def _end(self) -> None:
        if not self._ended.done():
            self._ended.set_result(None)

    def _callback_failed(self, _: asyncio.AbstractEventLoop, details: dict[str, Any]) -> None:
        # asyncio would only log it, and the daemon would live on with a part of it dead.
        if not self._ended.done():
            self._ended.set_exception(details.get("exception") or RuntimeError(details["message"]))


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
