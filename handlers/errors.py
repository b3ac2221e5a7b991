"""The errors that a person can act on."""

import os
from collections.abc import Iterable

from .messages import t
from .text import one_line


class WardenError(Exception):
    """Its text, already translated, names the file, the cause and the fix."""


class MissingFileError(WardenError):
    """The file does not exist, which is often an ordinary state."""


class RefusalError(WardenError):
    """What was asked was understood, and is not advisable."""


def did_you_mean(name: str, known: Iterable[str], limit: int = 3) -> str:
    """A sentence to append to an error, offering the nearest known names, or nothing."""
    from difflib import get_close_matches

    spellings = {each.lower(): each for each in sorted(known)}
    nearest = [spellings[each] for each in get_close_matches(name.lower(), spellings, limit, 0.5)]
    return t("files.did_you_mean", names=one_line(", ".join(nearest))) if nearest else ""


def describe_os_error(error: OSError) -> str:
    path = os.fsdecode(error.filename2 or error.filename or "-")
    return t("files.os_error", path=path, cause=error.strerror or error)
