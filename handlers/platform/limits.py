"""The limits that Linux and the unit's NoNewPrivileges put on skillwarden."""

import os
import shutil
import stat
from pathlib import Path


def in_service() -> bool:
    return bool(os.environ.get("SKILLWARDEN_SERVICE"))


def bubblewrap_is_setuid() -> bool:
    """Returns whether bubblewrap is setuid, in which case it cannot work under the service."""
    found = shutil.which("bwrap")
    return bool(found and os.stat(found).st_mode & stat.S_ISUID)


def watch_limit() -> int:
    """Returns how many folders the user's programs may watch in all."""
    return int(Path("/proc/sys/fs/inotify/max_user_watches").read_text())
