"""Gives freed memory back to the system."""

import ctypes


def release_freed_memory() -> None:
    """Has glibc give back freed memory, such as the room that a large registry once took."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
