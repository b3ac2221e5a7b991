"""Gives freed memory back to the system."""

import ctypes


def release_freed_memory() -> None:
    """Without this, glibc keeps the room that reading a large registry once took."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
