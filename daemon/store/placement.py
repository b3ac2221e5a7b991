"""Notices a database whose files were deleted or replaced while the daemon had them open."""

import os
import time
from pathlib import Path

from ...handlers.base.errors import WardenError
from ...handlers.base.files import signature
from ...handlers.messages import message
from .instance import running_daemon

DATABASE_FILE = "state.db"
# The main file comes last, so that it is never there without the others that belong to it.
SUFFIXES = ("-wal", "-shm", "")
# The daemon looks every 5 s.
_PATIENCE_SECONDS = 15


class DisplacedError(Exception):
    """What the daemon writes no longer reaches the files that others read."""


def inodes_in(state_dir: Path) -> list[int]:
    found = (signature(state_dir / (DATABASE_FILE + suffix)) for suffix in SUFFIXES)
    return [each[0] if each else 0 for each in found]


def wait_until_in_place(state_dir: Path) -> None:
    """Waits for a running daemon to put its database back, as a missing one reads as all well."""
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while (daemon := running_daemon(state_dir)) and daemon.pid != os.getpid():
        if not daemon.database or daemon.database == inodes_in(state_dir):
            return
        if time.monotonic() > give_up:
            raise WardenError(message("daemon.database_gone", path=state_dir / DATABASE_FILE))
        time.sleep(0.1)
