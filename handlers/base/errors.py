"""The errors that a person can act on."""

import errno
import os
from collections.abc import Iterable
from difflib import get_close_matches

from ..messages import Message, joined, message
from .text import one_line


class WardenError(Exception):
    """An error whose message names the file, the cause and the fix."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


class MissingFileError(WardenError):
    """The file does not exist, which is often an ordinary state."""


class RefusalError(WardenError):
    """The request was understood, but carrying it out is not advisable."""


def did_you_mean(name: str, known: Iterable[str], limit: int = 3) -> Message:
    """Returns a sentence that offers the nearest known names, or an empty message."""
    spellings = {each.lower(): each for each in sorted(known)}
    nearest = [spellings[each] for each in get_close_matches(name.lower(), spellings, limit, 0.5)]
    if not nearest:
        return joined([])
    return message("files.did_you_mean", names=one_line(", ".join(nearest)))


def describe_os_error(error: OSError) -> Message:
    path = os.fsdecode(error.filename2 or error.filename or "-")
    if error.errno == errno.EROFS:
        return message("files.read_only", path=path)
    return message("files.os_error", path=path, cause=error.strerror or error)
