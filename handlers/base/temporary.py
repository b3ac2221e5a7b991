"""Temporary paths, and a way to find the ones that a killed process left behind."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .locks import acquire

# How long a writer waits for a clearing to end. Another program may lock the folder for ever.
_CLEARING_SECONDS = 0.2


def temporary_name() -> str:
    return f".skillwarden-{os.urandom(6).hex()}.tmp"


@contextmanager
def temporary_in(folder: Path) -> Iterator[Path]:
    """Yields an unused path in the folder, where nothing counts as abandoned meanwhile."""
    with _locking(folder, _CLEARING_SECONDS, shared=True):
        yield folder / temporary_name()


@contextmanager
def abandoned_in(folder: Path) -> Iterator[list[Path]]:
    """Yields the folder's abandoned temporary paths, or none while a process works there."""
    with _locking(folder, 0, shared=False) as is_alone:
        yield sorted(folder.glob(".skillwarden-*.tmp")) if is_alone else []


@contextmanager
def _locking(folder: Path, seconds: float, *, shared: bool) -> Iterator[bool]:
    with ExitStack() as stack:
        is_held = False
        # A folder that cannot be locked is written all the same, and is never cleared.
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            is_held = acquire(descriptor, seconds, shared=shared)
        yield is_held
