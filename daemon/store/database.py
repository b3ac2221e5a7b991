"""Opening the database, and its transactions."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...handlers.errors import WardenError
from ...handlers.files import PRIVATE_FILE
from ...handlers.messages import t

DATABASE_FILE = "state.db"
# Script N takes the schema from version N to N + 1. A released script never changes.
MIGRATIONS = ("schema.sql",)
SCHEMA_VERSION = len(MIGRATIONS)


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.execute = connection.execute
        self.executemany = connection.executemany
        self.close = connection.close
        self._connection = connection
        self._after_commit: dict[Callable[[], None], None] = {}

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One inside another is part of the outer one."""
        if self._connection.in_transaction:
            yield
            return
        with self._connection:
            self.execute("BEGIN IMMEDIATE")
            yield
        callbacks, self._after_commit = self._after_commit, {}
        for callback in callbacks:
            callback()

    def after_commit(self, callback: Callable[[], None]) -> None:
        """Call it, once, when what has been stored so far is safe."""
        with self.transaction():
            self._after_commit[callback] = None


def open_database(state_dir: Path) -> Database:
    """For the daemon: creates or migrates it."""
    path = state_dir / DATABASE_FILE
    path.touch(PRIVATE_FILE)
    connection = sqlite3.connect(path, isolation_level=None)
    try:
        version = _version(connection, path)
        connection.execute("PRAGMA journal_mode = WAL")
        # A power cut may undo the last commits, cursors included, so their work is done again.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute(f"PRAGMA journal_size_limit = {4 << 20}")
        _migrate(connection, version)
    except BaseException:
        connection.close()
        raise
    return Database(connection)


@contextmanager
def reading(state_dir: Path) -> Iterator[Database]:
    """For commands, beside a running daemon or without one. With no state it reads as empty."""
    path = state_dir / DATABASE_FILE
    connection = sqlite3.connect(path if path.exists() else ":memory:", isolation_level=None)
    try:
        if (version := _version(connection, path)) < SCHEMA_VERSION:
            # Only the daemon, which holds the lock, migrates the file itself.
            stored, connection = connection, sqlite3.connect(":memory:", isolation_level=None)
            stored.backup(connection)
            stored.close()
            _migrate(connection, version)
        yield Database(connection)
    except sqlite3.Error as error:
        raise explain(error, state_dir) from error
    finally:
        connection.close()


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside(state_dir: Path) -> Path:
    kept = state_dir / f"{DATABASE_FILE}.damaged-{time.time_ns()}"
    for suffix in ("-wal", "-shm", ""):
        if (file := state_dir / (DATABASE_FILE + suffix)).exists():
            file.rename(f"{kept}{suffix}")
    return kept


def explain(error: sqlite3.Error, state_dir: Path) -> WardenError:
    key = "daemon.database_damaged" if is_damage(error) else "files.os_error"
    return WardenError(t(key, path=state_dir / DATABASE_FILE, cause=error))


def _version(connection: sqlite3.Connection, path: Path) -> int:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > SCHEMA_VERSION:
        raise WardenError(
            t("daemon.database_newer", path=path, found=version, known=SCHEMA_VERSION)
        )
    return version


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    for reached, name in enumerate(MIGRATIONS[version:], version + 1):
        script = Path(__file__).with_name(name).read_text(encoding="utf-8")
        connection.executescript(f"BEGIN; {script} PRAGMA user_version = {reached}; COMMIT;")
