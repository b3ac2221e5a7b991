"""Allows only one daemon for each state folder, and finds or stops the one that runs."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from ...handlers.base.errors import WardenError
from ...handlers.base.files import make_private_folder, open_private, signature
from ...handlers.base.locks import acquire
from ...handlers.base.times import local_time
from ...handlers.messages import message

LOCK_FILE = "daemon.lock"
# `status` holds the lock for an instant when it finds it free.
_PATIENCE_SECONDS = 0.5
_STOP_SECONDS = 30


class Holder(msgspec.Struct, frozen=True):
    pid: int = 0
    started: float = 0
    config: str = ""
    # The inodes of the database's files, as the daemon has them open.
    database: list[int] = []


class InstanceLock:
    def __init__(self, state_dir: Path, config_path: Path) -> None:
        make_private_folder(state_dir)
        self._path = state_dir / LOCK_FILE
        self._file = open(self._path, "ab", buffering=0, opener=open_private)  # noqa: SIM115
        if not acquire(self._file, _PATIENCE_SECONDS):
            self.close()
            other = running_daemon(state_dir) or Holder()
            since = local_time(other.started)
            raise WardenError(
                message("daemon.already_running", pid=other.pid, since=since, path=state_dir)
            )
        self._holder = Holder(os.getpid(), time.time(), str(config_path))
        self.note_database([])

    def note_database(self, inodes: list[int]) -> None:
        holder = msgspec.structs.replace(self._holder, database=inodes)
        self._file.truncate(0)
        self._file.write(msgspec.json.encode(holder))

    def close(self) -> None:
        self._file.close()

    def verify(self) -> None:
        """Raises if the state folder was removed, as nobody could read what the daemon writes."""
        found = signature(self._path)
        if not found or found[0] != os.fstat(self._file.fileno()).st_ino:
            raise WardenError(message("daemon.state_gone", path=self._path.parent))


def running_daemon(state_dir: Path) -> Holder | None:
    try:
        file = (state_dir / LOCK_FILE).open("rb")
    except (FileNotFoundError, NotADirectoryError):
        return None
    with file:
        if acquire(file, 0, shared=True):
            return None
        return msgspec.json.decode(file.read() or b"{}", type=Holder)


def stop_daemon(state_dir: Path) -> int | None:
    """Asks the daemon to end and waits until it has. Returns its pid, if one was running."""
    pid, deadline = None, time.monotonic() + _STOP_SECONDS
    while holder := running_daemon(state_dir):
        # The pid is 0 while the daemon is writing it down.
        if holder.pid and holder.pid != pid:
            pid = holder.pid
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
        if time.monotonic() > deadline:
            raise WardenError(message("uninstall.does_not_stop", pid=pid, seconds=_STOP_SECONDS))
        time.sleep(0.05)
    return pid
