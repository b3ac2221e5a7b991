"""Reads the new lines of one transcript, starting at the transcript's cursor."""

import math
import os
import zlib
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct, structs

from ..agents.transcripts.use import LinePlace, Observed
from ..base.errors import MissingFileError
from ..base.files import file_stamp, open_regular
from .cursor import ParseStats, TranscriptCursor
from .line_splitter import LineSplitter, opened_at
from .sources import COMPRESSED, format_of

_ANCHOR_BYTES = 4096


class TranscriptChunk(Struct, frozen=True):
    """Holds what was found between two cursors of a transcript."""

    agent: str
    file: str
    before: TranscriptCursor | None
    after: TranscriptCursor
    observed: Observed
    size: int = 0
    # The earliest time that the chunk shows.
    began: float = math.inf
    # The file no longer held what was read before, so it was read from its start.
    rewritten: bool = False


def read_chunk(
    agent: str, file: str, cursor: TranscriptCursor | None, most_bytes: int
) -> TranscriptChunk | None:
    """Returns what lies after the cursor, or None if the file is unchanged or gone.

    Until the chunk's `after.stamp` is set, there is more to read.
    """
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
            cursor or TranscriptCursor(), stamp=stamp, modified=modified_at(stamp), unreadable=True
        )
        return TranscriptChunk(agent, file, cursor, after, Observed())


def modified_at(stamp: tuple[int, ...]) -> float:
    return stamp[2] / 1e9


def prompt_at(agent: str, place: LinePlace) -> str | None:
    """Returns the user's prompt at that place, or None if the transcript cannot be read."""
    path = Path(place.file)
    try:
        with open_regular(path) as file:
            lines = LineSplitter(
                opened_at(file, path, place.offset), place.offset, place.offset + 1
            )
            return next((format_of(agent).prompt_in(line) for _, line in lines), None)
    except Exception:
        # As in `read_chunk`. The file may also be a damaged archive.
        return None


def _read(
    agent: str,
    path: Path,
    file: BinaryIO,
    before: TranscriptCursor | None,
    stamp: tuple[int, ...],
    most_bytes: int,
) -> TranscriptChunk:
    inode, is_compressed = os.fstat(file.fileno()).st_ino, path.suffix == COMPRESSED
    start = TranscriptCursor()
    if before and before.inode == inode and before.anchor == _anchor(file, before.offset):
        start = before
    # A compressed file cannot be entered in the middle, so it is read in one go.
    stop = math.inf if is_compressed else start.offset + most_bytes
    lines = LineSplitter(opened_at(file, path, start.offset), start.offset, stop)
    observed, memory = format_of(agent).read(path, lines, start.memory)
    stats = ParseStats(lines.count, observed.understood, observed.drifted)
    offset = 0 if is_compressed else lines.offset
    after = TranscriptCursor(
        stamp=stamp if lines.at_end else None,
        modified=modified_at(stamp),
        inode=inode,
        offset=offset,
        anchor=_anchor(file, offset),
        memory=None if is_compressed else memory,
        project=observed.project or start.project,
        conversation=observed.conversation or start.conversation,
        grasp=start.grasp.followed_by(stats),
    )
    times = [first for first, _ in observed.offered.values()]
    began = min([after.modified, *times, *(use.time for use in observed.uses.values())])
    size, rewritten = lines.offset - start.offset, before not in (None, start)
    return TranscriptChunk(agent, str(path), before, after, observed, size, began, rewritten)


def _anchor(file: BinaryIO, offset: int) -> int:
    size = min(offset, _ANCHOR_BYTES)
    return zlib.crc32(os.pread(file.fileno(), size, offset - size))
