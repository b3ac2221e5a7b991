"""Swaps two folders with Linux's renameat2, or with three renames where that fails."""

import ctypes
import errno
import os
from pathlib import Path

from ..base.temporary import temporary_name

_CURRENT_FOLDER = -100  # AT_FDCWD
_EXCHANGE = 2  # RENAME_EXCHANGE


def exchange(first: Path, second: Path) -> None:
    """Swaps two folders in one step, so that neither is ever missing or half copied."""
    libc = ctypes.CDLL(None, use_errno=True)
    places = _CURRENT_FOLDER, os.fsencode(first), _CURRENT_FOLDER, os.fsencode(second)
    if hasattr(libc, "renameat2"):
        if libc.renameat2(*places, _EXCHANGE) == 0:
            return
        if (code := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS):
            raise OSError(code, os.strerror(code), second)
    # NFS and some other file systems cannot.
    aside = second.with_name(temporary_name())
    second.rename(aside)
    first.rename(second)
    aside.rename(first)
