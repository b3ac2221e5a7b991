"""Has the worker rewrite the pages after the database changes."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from ....handlers.base.errors import WardenError
from ....handlers.base.files import write_atomically
from ....handlers.messages import message
from ....handlers.reports.html.freshness import DAEMON_SHEET, daemon_sheet
from ....handlers.reports.ownership import is_generated
from ....handlers.reports.paths import dashboard_index
from ...config.settings import Config
from ...loop.worker import in_worker
from ...store.concerns import ConcernKey
from ...store.records import verify
from ...store.state import reading
from ..context import Context
from ..lane import Lane

DRAWING_FAILED = ConcernKey("dashboard")
GATHER_SECONDS = 0.5
# Under a stream of verdicts, it rests this many times as long as it worked.
REST_RATIO = 4
LONGEST_REST_SECONDS = 30
# How long open pages believe that the daemon runs. It says so again when half of that is left.
PROMISE_SECONDS = 300


def redraw(cancel: threading.Event, config: Config) -> None:
    """Writes the dashboard from the database. The worker runs this job."""
    from ...services.dashboard import PublishedEvidence, write_dashboard

    with reading(config.state_dir) as database, database.view():
        write_dashboard(PublishedEvidence(config, config.library(), database), cancel)


class DashboardLane(Lane):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._database = context.database
        self._drawn_version: object = None
        # The sheet that tells open pages that they are kept current, and until when it says so.
        self._promise: tuple[Path, float] | None = None
        self._stays = not context.single_pass
        self._is_catching_up = True
        if self._stays:
            self._database.on_commit = self._wake_if_behind

    def configure(self) -> None:
        self._drawn_version = None
        self._database.on_commit()
        if self._stays and is_generated(dashboard_index(self.context.config.reports_dir)):
            self._make_promise()

    def rescan(self, *, thorough: bool) -> None:
        if thorough and not is_generated(dashboard_index(self.context.config.reports_dir)):
            self._drawn_version = None
        # Commands write to the database too.
        self._wake_if_behind()
        if self._promise and self._promise[1] - time.time() < PROMISE_SECONDS / 2:
            self._make_promise()

    async def stop(self) -> None:
        self._stays = False
        self._withdraw_promise()

    def wrap_up(self) -> None:
        self.wake()

    async def step(self) -> None:
        if self._is_catching_up and self._drawn_version is None:
            # Or a large library would be drawn whole after each lane's first step.
            await self.wait_for_readers()
        is_complete = not self.is_evidence_coming
        if self._database.version == self._drawn_version:
            self._note_progress(is_complete)
            return
        self._drawn_version, started = self._database.version, time.monotonic()
        attention = self.context.attention
        try:
            await in_worker(redraw, self.context.config)
        except WardenError as error:
            # The worker reads what the daemon never does, and only the daemon can rebuild.
            verify(self._database)
            title = message("daemon.dashboard_failed")
            attention.raise_trouble(DRAWING_FAILED, title, error.message)
            # Its own trouble is no reason to try again.
            self._drawn_version = self._database.version
            self._withdraw_promise()
        else:
            attention.clear(DRAWING_FAILED)
            if self._stays:
                self._make_promise()
                self._note_progress(is_complete)
        rest = min((time.monotonic() - started) * REST_RATIO, LONGEST_REST_SECONDS)
        self.debounce(rest + GATHER_SECONDS)

    def _note_progress(self, is_complete: bool) -> None:
        if self._is_catching_up and is_complete and self._promise:
            self._is_catching_up = False
            self._make_promise()

    def _wake_if_behind(self) -> None:
        if self._database.version != self._drawn_version or self._is_catching_up:
            self.wake_within(GATHER_SECONDS)

    def _make_promise(self) -> None:
        sheet, until = self.context.config.reports_dir / DAEMON_SHEET, time.time() + PROMISE_SECONDS
        self._promise = sheet, until
        # Without it, pages say that they may be out of date, which errs on the safe side.
        with suppress(OSError):
            write_atomically(sheet, daemon_sheet(until, is_catching_up=self._is_catching_up))

    def _withdraw_promise(self) -> None:
        if self._promise:
            with suppress(OSError):
                write_atomically(self._promise[0], daemon_sheet(0))
        self._promise = None
