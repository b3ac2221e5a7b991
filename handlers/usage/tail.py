"""Reads on in one transcript from its cursor."""

import math
import os
import zlib
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct, structs

from ..agents.transcripts.use import LinePlace, Observed
from ..base.errors import MissingFileError
from ..base.files import file_stamp, open_regular
from .cursor import Cursor, Grasp
from .sources import COMPRESSED, format_of
from .splitting import Lines, opened_at

_ANCHOR_BYTES = 4096


class Stretch(Struct, frozen=True):
    """What lay between two cursors of a transcript."""

    agent: str
    file: str
    before: Cursor | None
    after: Cursor
    observed: Observed
    size: int = 0
    # The earliest time that it shows.
    began: float = math.inf
    # The file no longer held what was read before, so it was read from its start.
    rewritten: bool = False


def read_on(agent: str, file: str, cursor: Cursor | None, most_bytes: int) -> Stretch | None:
    """None if the file is unchanged or gone. Until `after.stamp` is set, there is more to read."""
    path = Path(file)
    stamp = file_stamp(path)
    if stamp is None or (cursor and cursor.stamp == stamp and not cursor.unreadable):
        return None
    try:
        with open_regular(path) as opened:
            return _read(agent, path, opened, cursor, stamp, most_bytes)
    except MissingFileError:
        return None
    except Exception:
        # The formats are undocumented, and nothing in one file may stop the reading of others.
        after = structs.replace(
            cursor or Cursor(), stamp=stamp, modified=modified_at(stamp), unreadable=True
        )
        return Stretch(agent, file, cursor, after, Observed())


def modified_at(stamp: tuple[int, ...]) -> float:
    return stamp[2] / 1e9


def prompt_at(agent: str, place: LinePlace) -> str | None:
    """The user's words, unless the transcript is gone."""
    path = Path(place.file)
    try:
        with open_regular(path) as file:
            lines = Lines(opened_at(file, path, place.offset), place.offset, place.offset + 1)
            return next((format_of(agent).prompt_in(line) for _, line in lines), None)
    except Exception:
        # As in `read_on`. It may also be a damaged archive.
        return None


def _read(
    agent: str,
    path: Path,
    file: BinaryIO,
    before: Cursor | None,
    stamp: tuple[int, ...],
    most_bytes: int,
) -> Stretch:
    inode, is_compressed = os.fstat(file.fileno()).st_ino, path.suffix == COMPRESSED
    start = Cursor()
    if before and before.inode == inode and before.anchor == _anchor(file, before.offset):
        start = before
    # A compressed file cannot be entered in the middle, so it is read in one go.
    stop = math.inf if is_compressed else start.offset + most_bytes
    content = opened_at(file, path, start.offset)
    lines = Lines(content, start.offset, stop)
    observed, memory = format_of(agent).read(path, lines, start.memory)
    offset = 0 if is_compressed else lines.offset
    after = Cursor(
        stamp=stamp if lines.at_end else None,
        modified=modified_at(stamp),
        inode=inode,
        offset=offset,
        anchor=_anchor(file, offset),
        memory=None if is_compressed else memory,
        project=observed.project or start.project,
        conversation=observed.conversation or start.conversation,
        grasp=start.grasp.followed_by(Grasp(lines.count, observed.understood, observed.drifted)),
    )
    times = [first for first, _ in observed.offered.values()]
    began = min([after.modified, *times, *(use.time for use in observed.uses.values())])
    size, rewritten = lines.offset - start.offset, before not in (None, start)
    return Stretch(agent, str(path), before, after, observed, size, began, rewritten)


def _anchor(file: BinaryIO, offset: int) -> int:
    size = min(offset, _ANCHOR_BYTES)
    return zlib.crc32(os.pread(file.fileno(), size, offset - size))
