"""Defines the loop that every part of the daemon runs: wait to be woken, then take one step."""

import asyncio
import time
from enum import Enum, auto
from typing import ClassVar

from ...handlers.base.errors import WardenError
from ...handlers.messages import Message
from ..store.concerns import ConcernKey
from .context import Context

FIRST_RETRY_SECONDS = 5.0
LONGEST_RETRY_SECONDS = 1800.0
# More skills than this at once are published together, after every lane has read them.
MANY_SKILLS = 50


class Step(Enum):
    """Names the kinds of step after which other lanes can ask to be woken."""

    CHECKED = auto()
    ESTIMATED = auto()
    TRANSCRIPTS_READ = auto()
    VERSIONS_KEPT = auto()


class Lane:
    """A subclass calls `wake` when there may be work, and does that work in `step`."""

    # The concern that stands for as long as `step` raises WardenError, and its title. A lane
    # without one lets the error end the daemon, which is better than running on with a dead part.
    trouble: ClassVar[tuple[ConcernKey, Message] | None] = None
    # The kind of step that this lane takes, and the kinds after which it is woken.
    announces: ClassVar[Step | None] = None
    follows: ClassVar[tuple[Step, ...]] = ()
    # For a lane that reads the files into the snapshot: how many seconds others may wait for it.
    awaited_for: ClassVar[float] = 0
    # How long `debounce` may put a step off while changes keep coming.
    longest_debounce: ClassVar[float] = float("inf")

    def __init__(self, context: Context) -> None:
        self.context = context
        self.followers: list[Lane] = []
        self.leaders: list[Lane] = []
        self.other_readers: list[Lane] = []
        self._woken = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._quiet_at = 0.0
        self._stepping = False
        self._retry_seconds = FIRST_RETRY_SECONDS

    async def step(self) -> None:
        """Does what is due. Each step cancels every earlier request to be woken."""

    def configure(self) -> None:
        """Applies the config, at the start and after each reload."""

    def rescan(self, *, thorough: bool) -> None:
        """Looks for what inotify may have missed. Only a thorough rescan may be costly."""

    def prune(self, oldest: float) -> None:
        """Deletes the records and files that [retention] no longer covers."""

    async def stop(self) -> None:
        """Cleans up when the daemon is asked to end, before the lanes are cancelled."""

    def wrap_up(self) -> None:
        """Lets the lane wake itself once more at the end of a single pass."""

    @property
    def busy(self) -> bool:
        """Whether the lane has work in hand, which `run --once` waits for."""
        return self._stepping or self._woken.is_set()

    @property
    def holds_summary(self) -> bool:
        """Whether a planned summary should wait for what this lane is about to find."""
        return False

    @property
    def is_evidence_coming(self) -> bool:
        return any(lane.busy for lane in self.other_readers)

    async def wait_for_readers(self) -> None:
        began = time.monotonic()
        while any(r.busy and time.monotonic() - began < r.awaited_for for r in self.other_readers):
            await asyncio.sleep(0.05)

    def wake(self) -> None:
        self._woken.set()

    def wake_within(self, seconds: float) -> None:
        """Wakes the lane after that long, unless an earlier request is pending."""
        loop = asyncio.get_running_loop()
        if self._timer is None or loop.time() + seconds < self._timer.when():
            self._cancel_timer()
            self._timer = loop.call_later(seconds, self.wake)

    def debounce(self, seconds: float) -> None:
        """Takes no step until that long from now. The last request wins."""
        self._quiet_at = time.monotonic() + seconds

    async def run(self) -> None:
        while True:
            await self._woken.wait()
            await self._wait_for_quiet()
            self._woken.clear()
            self._cancel_timer()
            self._stepping = True
            await self._try_step()
            for follower in self.followers:
                follower.wake()
            self._stepping = False
            self.context.attention.send_planned_summary()

    async def _try_step(self) -> None:
        if self.trouble is None:
            await self.step()
            return
        key, title = self.trouble
        try:
            await self.step()
        except WardenError as error:
            self.context.attention.raise_trouble(key, title, error.message)
            self.wake_within(self._retry_seconds)
            self._retry_seconds = min(self._retry_seconds * 2, LONGEST_RETRY_SECONDS)
        else:
            self.context.attention.clear(key)
            self._retry_seconds = FIRST_RETRY_SECONDS

    async def _wait_for_quiet(self) -> None:
        give_up = time.monotonic() + self.longest_debounce
        while (pause := min(self._quiet_at, give_up) - time.monotonic()) > 0:
            await asyncio.sleep(pause)

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
