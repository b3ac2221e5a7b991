"""Recognises a folder after it has been renamed."""

import fcntl
import os
import sys
from pathlib import Path

_FS_IOC_GETVERSION = 0x80087601


def inode_identity(folder: Path) -> str | None:
    """Returns a value that a rename keeps and no other folder ever has, if the file system has one.

    An inode's number alone is not enough, because a new folder often gets that of a deleted one.
    """
    if sys.platform != "linux":
        return None
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        return None
    try:
        status, generation = (
            os.fstat(descriptor),
            fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8)),
        )
    except OSError:
        return None
    finally:
        os.close(descriptor)
    return f"{status.st_dev} {status.st_ino} {generation.hex()}" if any(generation) else None
