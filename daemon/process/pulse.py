"""Proves that file events still arrive, and tells systemd so."""

import asyncio
from contextlib import suppress
from pathlib import Path

from ...handlers.base.errors import WardenError
from ...handlers.base.files import make_private_folder, open_private
from ...handlers.messages import message
from ...handlers.platform.service import Supervisor
from ..loop.watcher import Target, Watcher

BEAT_SECONDS = 20.0
_BEATS_MISSED = 3


async def keep_pulse(watcher: Watcher, state_dir: Path, supervisor: Supervisor) -> None:
    """Touches a file and waits for its event, as a live thread can still be a stuck one."""
    interval = min(supervisor.patience / 3, BEAT_SECONDS) or BEAT_SECONDS
    # The file needs a folder of its own, or every write to the database would raise an event.
    folder, heard, missed = state_dir / "pulse", asyncio.Event(), 0
    make_private_folder(folder)
    watcher.follow("pulse", [Target(folder / "beat", lambda _: heard.set())])
    while True:
        heard.clear()
        make_private_folder(folder)
        open(folder / "beat", "ab", opener=open_private).close()
        with suppress(TimeoutError):
            # Not wait_for, which swallows a cancellation that comes together with the event.
            async with asyncio.timeout(BEAT_SECONDS / 4):
                await heard.wait()
        # Without watches the daemon lives on rescans, and has said so.
        if heard.is_set() or (watcher.alive and watcher.out_of_watches):
            missed = 0
            supervisor.say("WATCHDOG=1")
            await asyncio.sleep(interval)
        elif (missed := missed + 1) >= _BEATS_MISSED:
            raise WardenError(message("daemon.watcher_died"))
