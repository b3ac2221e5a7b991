"""Brings a database from any released format to the present one. A released step never changes."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from .database import Database

_SCRIPTS = ("format-1.sql", "format-2.sql")


def migrate(database: Database, version: int) -> None:
    for reached, name in enumerate(_SCRIPTS[version:], version + 1):
        script = Path(__file__).with_name(name).read_text(encoding="utf-8")
        database.executescript(
            f"BEGIN IMMEDIATE; {script} PRAGMA user_version = {reached}; COMMIT;"
        )
    with database.transaction():
        database.execute("ALTER TABLE uses RENAME COLUMN folder TO skill")
        had_cursors = bool(database.execute("SELECT 1 FROM transcripts").fetchone())
        if had_cursors or database.execute("SELECT 1 FROM documents").fetchone():
            from .format_3 import convert

            convert(database)
        database.execute("PRAGMA user_version = 3")
    if had_cursors:
        # A dropped cursor may have held a prompt. Another process may be in the way.
        with suppress(sqlite3.OperationalError):
            database.execute("VACUUM")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
