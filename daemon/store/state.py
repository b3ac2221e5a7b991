"""Opens the database in the state folder, and sets a damaged one aside."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ...handlers.base.errors import WardenError
from ...handlers.base.files import PRIVATE_FILE, make_private_folder, open_private, signature
from ...handlers.base.locks import acquire
from ...handlers.base.temporary import temporary_in
from ...handlers.messages import message
from .database import DamageError, Database
from .placement import DATABASE_FILE, SUFFIXES, wait_until_in_place

# The format that `migrations` brings a database to.
SCHEMA_VERSION = 3
_BUSY_SECONDS = 30
_ROOM_NEEDED = 16 << 20


class DatabaseError(WardenError):
    """The database cannot be used."""


def open_database(state_dir: Path) -> Database:
    """Opens the database, and creates or migrates it if necessary."""
    path = state_dir / DATABASE_FILE
    # Openers take turns, since SQLite does not wait when two of them switch a new file to WAL.
    with open(f"{path}-lock", "ab", opener=open_private) as lock:
        if not acquire(lock, _BUSY_SECONDS):
            raise DatabaseError(message("record.locked", path=path, seconds=_BUSY_SECONDS))
        return _set_up(path)


def _set_up(path: Path) -> Database:
    # Closing any descriptor of the file would drop this process's SQLite locks on it.
    if not path.exists():
        path.touch(PRIVATE_FILE)
    connection = _connect(path)
    try:
        _version(connection, path)
        connection.execute("PRAGMA journal_mode = WAL")
        # A power cut may undo the last commits, cursors included, so their work is done again.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute(f"PRAGMA journal_size_limit = {4 << 20}")
        # This read also makes the log's files appear, and the daemon notes which files it holds.
        return _migrated(connection, path)
    except BaseException:
        connection.close()
        raise


def open_for_reading(state_dir: Path, *, as_copy: bool = False) -> Database:
    """Creates and migrates nothing on disk. A missing database reads as empty."""
    path = state_dir / DATABASE_FILE
    connection = _connect(path if os.path.exists(path) else ":memory:")
    try:
        version = _version(connection, path)
    except sqlite3.OperationalError as error:
        connection.close()
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise
        connection = _copy_without_locks(path)
    else:
        if version < SCHEMA_VERSION or as_copy:
            connection = _copy(connection)
    database = _migrated(connection, path)
    database.is_copy = as_copy
    return database


def _copy(connection: sqlite3.Connection) -> sqlite3.Connection:
    """Closes the connection, and returns a copy in memory that needs no temporary folder."""
    with closing(connection):
        connection.backup(copy := _connect(":memory:"))
    copy.execute("PRAGMA temp_store = MEMORY")
    return copy


def _copy_without_locks(path: Path) -> sqlite3.Connection:
    """Reads a database beside which SQLite cannot make the files that hold its locks."""
    log = Path(f"{path}-wal")
    while True:
        before = signature(path), signature(log)
        # An immutable database is read without its log. In exclusive mode, the log needs no index.
        options = "mode=ro&vfs=unix-none" if before[1] and before[1][1] else "immutable=1"
        connection = sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        copy = _copy(connection)
        if before == (signature(path), signature(log)):
            return copy
        copy.close()


@contextmanager
def reading(state_dir: Path) -> Iterator[Database]:
    """Opens the database for a command that only reads, with or without a running daemon."""
    wait_until_in_place(state_dir)
    with _explaining(state_dir), closing(open_for_reading(state_dir)) as database:
        yield database


@contextmanager
def updating(state_dir: Path) -> Iterator[Database]:
    """Opens the database for a command that writes in several short transactions."""
    make_private_folder(state_dir)
    if not is_writable(state_dir):
        raise DatabaseError(message("files.read_only", path=state_dir))
    wait_until_in_place(state_dir)
    with _explaining(state_dir), closing(open_database(state_dir)) as database:
        yield database


@contextmanager
def updating_if_possible(state_dir: Path) -> Iterator[Database]:
    """Opens the database for updates, or a copy in memory if the disk is read-only or full."""
    wait_until_in_place(state_dir)
    database = None
    with _explaining(state_dir):
        with suppress(OSError, sqlite3.OperationalError):
            make_private_folder(state_dir)
            if is_writable(state_dir) and shutil.disk_usage(state_dir).free > _ROOM_NEEDED:
                database = open_database(state_dir)
        with closing(database or open_for_reading(state_dir, as_copy=True)) as opened:
            yield opened


@contextmanager
def writing(state_dir: Path) -> Iterator[Database]:
    """Opens the database for one short transaction from outside the daemon's process."""
    with updating(state_dir) as database, database.transaction():
        yield database


@contextmanager
def _explaining(state_dir: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise explain(error, state_dir) from error


def is_writable(state_dir: Path) -> bool:
    """Tries a write, since a sandbox may refuse what the file modes allow."""
    path = state_dir / DATABASE_FILE
    try:
        with temporary_in(state_dir) as probe:
            probe.touch(PRIVATE_FILE)
            probe.unlink()
    except OSError:
        return False
    # In this order, because another process may create the file between the two questions.
    return not path.exists() or os.access(path, os.W_OK)


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside(state_dir: Path) -> Path:
    kept = state_dir / f"{DATABASE_FILE}.damaged-{time.time_ns()}"
    for suffix in SUFFIXES:
        if (file := state_dir / (DATABASE_FILE + suffix)).exists():
            file.rename(f"{kept}{suffix}")
    return kept


def put_back(database: Database, state_dir: Path) -> None:
    """Closes a displaced database, and makes what it still holds the state again."""
    # Named so that `uninstall` knows it, should a kill leave it behind.
    with tempfile.TemporaryDirectory(prefix=f"{DATABASE_FILE}.copy-", dir=state_dir) as folder:
        copy = Path(folder, DATABASE_FILE)
        copy.touch(PRIVATE_FILE)
        with closing(_connect(copy)) as connection:
            database.backup(connection)
        set_aside(state_dir)
        database.close()
        copy.rename(state_dir / DATABASE_FILE)


def verify_on_disk(state_dir: Path) -> None:
    """Uses a new connection, because an open one answers from memory for an overwritten file."""
    path = state_dir / DATABASE_FILE
    if not (found := signature(path)):
        return
    if not found[1]:
        raise DamageError("empty file")
    with closing(Database(_connect(path))) as database:
        database.verify()


def explain(error: sqlite3.Error, state_dir: Path) -> WardenError:
    key = "daemon.database_damaged" if is_damage(error) else "files.os_error"
    return DatabaseError(message(key, path=state_dir / DATABASE_FILE, cause=error))


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, timeout=_BUSY_SECONDS)


def _version(connection: sqlite3.Connection, path: Path) -> int:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > SCHEMA_VERSION:
        raise DatabaseError(
            message("daemon.database_newer", path=path, found=version, known=SCHEMA_VERSION)
        )
    return version


def _migrated(connection: sqlite3.Connection, path: Path) -> Database:
    database = Database(connection)
    if (version := _version(connection, path)) < SCHEMA_VERSION:
        from .migrations import migrate

        migrate(database, version)
    return database
