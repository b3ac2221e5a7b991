"""Gives one spelling to a path on a file system that ignores letter case, as a Mac's does."""

import os
import unicodedata
from functools import lru_cache


def as_stored(path: str) -> str:
    """Returns an absolute path that has no links, with each name spelled as its folder lists it."""
    if not _ignores_case(path):
        return path
    stored = "/"
    for name in path.split("/")[1:]:
        given = os.path.join(stored, name)
        try:
            listed = os.path.join(stored, _names(stored, os.stat(stored).st_mtime_ns)[_fold(name)])
        except (OSError, KeyError):
            listed = given
        # A folder above may lie on a file system that tells the two apart.
        stored = listed if listed == given or _is_same(listed, given) else given
    return stored


def _ignores_case(path: str) -> bool:
    """Tries the last name that exists and has letters, with its case swapped."""
    parent, name = os.path.split(path)
    while name and (name == name.swapcase() or not os.path.lexists(os.path.join(parent, name))):
        parent, name = os.path.split(parent)
    given, swapped = (os.path.join(parent, each) for each in (name, name.swapcase()))
    return bool(name) and _is_same(swapped, given)


def _is_same(first: str, second: str) -> bool:
    try:
        return os.path.samestat(os.lstat(first), os.lstat(second))
    except OSError:
        return False


@lru_cache(maxsize=256)
def _names(folder: str, modified: int) -> dict[str, str]:
    return {_fold(name): name for name in os.listdir(folder)}


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
