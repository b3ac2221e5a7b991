"""Reads the new lines of one transcript, starting at the transcript's cursor."""

import math
import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct, structs

from ..agents.transcripts.touches import names_in
from ..agents.transcripts.use import Observed, TranscriptDatabase
from ..base.errors import MissingFileError
from ..base.files import file_stamp, open_regular
from .cursor import ParseStats, TranscriptCursor
from .line_splitter import LineSplitter, opened_at
from .sources import COMPRESSED, database_of, format_of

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
    path, database = Path(file), database_of(agent)
    try:
        stamp = database.stamps(path.parent, path.name)[path.name] if database else file_stamp(path)
    except (OSError, KeyError):
        return None
    if stamp is None or (cursor and cursor.stamp == stamp and not cursor.unreadable):
        return None
    try:
        if database:
            return _read_rows(agent, path, database, cursor, stamp)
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
    if lines.count and (observed.drifted or not (observed.understood or start.grasp.understood)):
        with open_regular(path) as again:
            content = opened_at(again, path, start.offset)
            _salvage(
                LineSplitter(content, start.offset, lines.offset), observed, modified_at(stamp)
            )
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


def _read_rows(
    agent: str,
    path: Path,
    database: TranscriptDatabase,
    before: TranscriptCursor | None,
    stamp: tuple[int, ...],
) -> TranscriptChunk:
    """Reads a conversation's new rows. The cursor stays before the rows that may still change."""
    place, read = (path.parent, path.name), format_of(agent).read
    settled = database.settled_until(*place)
    start = before if before and before.offset <= settled else TranscriptCursor()
    lines = list(database.lines(*place, start.offset))
    observed, memory = read(path, (each for each in lines if each[0] < settled), start.memory)
    latest, _ = read(path, (each for each in lines if each[0] >= settled), memory)
    observed.uses |= latest.uses
    observed.touches |= latest.touches
    understood, drifted = observed.understood + latest.understood, observed.drifted + latest.drifted
    if lines and (drifted or not understood):
        _salvage(lines, observed, modified_at(stamp))
    after = TranscriptCursor(
        stamp=stamp,
        modified=modified_at(stamp),
        offset=settled,
        memory=memory,
        project=latest.project,
        conversation=latest.conversation,
        grasp=start.grasp.followed_by(ParseStats(len(lines), understood, drifted)),
    )
    began = min([after.modified, *(use.time for use in observed.uses.values())])
    size = sum(len(line) for _, line in lines)
    return TranscriptChunk(agent, str(path), before, after, observed, size, began)


def _salvage(lines: Iterable[tuple[int, bytes]], observed: Observed, time: float) -> None:
    """Takes each skill that a misunderstood transcript names for touched, as it may have been."""
    has_json = False
    for _, line in lines:
        has_json = has_json or line.lstrip().startswith(b"{")
        observed.touches |= {(name, time): True for name in names_in(line)}
    if not has_json:
        raise ValueError("no line is JSON")


def _anchor(file: BinaryIO, offset: int) -> int:
    size = min(offset, _ANCHOR_BYTES)
    return zlib.crc32(os.pread(file.fileno(), size, offset - size))
