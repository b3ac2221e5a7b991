"""Leaves the tests no network but loopback, so that no agent CLI can reach a real host."""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

_NEW_USER, _NEW_NETWORK = 0x10000000, 0x40000000
_SET_FLAGS, _UP = 0x8914, 0x1


def is_offline():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def go_offline():
    """Moves this process into a network namespace of its own, if the system allows that."""
    if sys.platform != "linux" or is_offline():
        return
    unshare, user, group = ctypes.CDLL(None).unshare, os.getuid(), os.getgid()
    if unshare(_NEW_NETWORK) != 0:
        # Only root may do that outside a user namespace.
        if unshare(_NEW_USER | _NEW_NETWORK) != 0:
            return
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
