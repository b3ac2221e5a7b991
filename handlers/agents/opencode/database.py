"""Reads OpenCode's live SQLite file as one transcript a session, and writes nothing beside it.

A transcript has a line for each part of each message. A line's offset is made of its message's
time and its number, so that it stays valid when /undo deletes other rows.
"""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from ...base.files import signature

_LINES_A_MILLISECOND = 1 << 12
# Rows change in place while a reply is written, and /undo frees row ids to be used again.
_RECENT_ROWS = 200
_MOST_NEW_ROWS = 2000

# The indexes alone answer all but the last column, so no part's text is read.
_STAMPS = """
SELECT id,
    (SELECT coalesce(max(rowid), 0) FROM part WHERE session_id = session.id),
    (SELECT count(*) FROM part WHERE session_id = session.id),
    (SELECT 1000000 * max(time_updated) FROM (
        SELECT time_updated FROM message WHERE session_id = session.id
        ORDER BY time_created DESC LIMIT 3
    )) AS modified
FROM session WHERE modified
"""
_LINES = """
SELECT message.time_created, CAST(
    '{"session":' || json_object('id', session.id, 'directory', directory, 'parent', parent_id)
    || ',"id":' || json_quote(message.id) || ',"message":' || message.data
    || ',"part":' || coalesce(part.data, 'null') || '}' AS BLOB)
FROM session JOIN message ON message.session_id = session.id
LEFT JOIN part ON part.message_id = message.id
WHERE session.id = ? AND message.time_created BETWEEN ? AND ?
ORDER BY message.time_created, message.id, part.id
"""
_LAST_REPLY = """
SELECT time_created FROM message WHERE session_id = ? AND instr(data, '"assistant"')
ORDER BY time_created DESC LIMIT 1
"""
_LAST_SESSIONS = "SELECT DISTINCT session_id FROM part NOT INDEXED WHERE rowid > ?"


def stamps(file: Path, conversation: str | None = None) -> dict[str, tuple[int, ...]]:
    only = " AND id = :id" if conversation else ""
    with _reading(file) as database:
        rows = database.execute(_STAMPS + only, {"id": conversation})
        return {session: tuple(stamp) for session, *stamp in rows}


def settled_until(file: Path, conversation: str) -> int:
    with _reading(file) as database:
        row = database.execute(_LAST_REPLY, (conversation,)).fetchone()
    return row[0] * _LINES_A_MILLISECOND if row else 0


def lines(
    file: Path, conversation: str, start: int, stop: int = 1 << 62
) -> Iterator[tuple[int, bytes]]:
    times = start // _LINES_A_MILLISECOND, stop // _LINES_A_MILLISECOND
    with _reading(file) as database:
        rows = database.execute(_LINES, (conversation, *times))
        for time, group in groupby(rows, lambda row: row[0]):
            for offset, (_, line) in enumerate(group, time * _LINES_A_MILLISECOND):
                if start <= offset < stop:
                    yield offset, line


def written_since(file: Path, mark: Any) -> tuple[list[str] | None, Any]:
    # Opening the journal is itself a file event, which must lead to no further reading.
    state = signature(file), signature(Path(f"{file}-wal"))
    last_state, last_row = mark or (None, 0)
    if state == last_state:
        return [], mark
    row = last_row
    with suppress(OSError), _reading(file) as database:
        [(row,)] = database.execute("SELECT coalesce(max(rowid), 0) FROM part")
        if row - last_row <= _MOST_NEW_ROWS:
            found = database.execute(_LAST_SESSIONS, (min(row, last_row) - _RECENT_ROWS,))
            return [session for (session,) in found], (state, row)
    return None, (state, row)


@contextmanager
def _reading(file: Path) -> Iterator[sqlite3.Connection]:
    # Even a read-only connection would create the journal and its index, and write to the index.
    # While they are absent, OpenCode is not running and the file itself holds everything.
    is_live = all(os.path.exists(f"{file}-{suffix}") for suffix in ("wal", "shm"))
    address = f"{file.as_uri()}?mode=ro&{'readonly_shm' if is_live else 'immutable'}=1"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=1)) as database:
            yield database
    except sqlite3.Error as error:
        raise OSError(errno.EIO, str(error), str(file)) from error
