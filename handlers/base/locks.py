"""Locks between processes. A lock lapses soon after the process that holds it ends."""

import fcntl
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

_STALE_SECONDS = 60


def acquire(file: IO[Any] | int, seconds: float, *, shared: bool = False) -> bool:
    """Locks an open file or folder until it is closed. Returns False if the wait runs out."""
    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    give_up = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(file, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= give_up:
                return False
            time.sleep(0.01)
        else:
            return True


class FolderLock:
    """The kind of lock that Node programs take: a folder, touched for as long as it is held."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._released = threading.Event()
        self._toucher = threading.Thread(target=self._keep_fresh, daemon=True)

    def acquire(self) -> bool:
        with suppress(OSError):
            if time.time() - self._path.stat().st_mtime > _STALE_SECONDS:
                self._path.rmdir()
        try:
            self._path.mkdir()
        except FileExistsError:
            return False
        self._toucher.start()
        return True

    def release(self) -> None:
        if self._toucher.is_alive():
            self._released.set()
            self._toucher.join()
            with suppress(OSError):
                self._path.rmdir()

    def _keep_fresh(self) -> None:
        while not self._released.wait(1):
            with suppress(OSError):
                os.utime(self._path)
