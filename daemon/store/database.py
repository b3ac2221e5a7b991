"""A connection to the database, and its transactions."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


class DamageError(sqlite3.DatabaseError):
    """Damage that SQLite's ordinary reads do not notice."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def guarded(decode: Callable[[bytes], T]) -> Callable[[bytes], T]:
    """Wraps a decoder of stored values. SQLite keeps no checksums, so damage shows here."""

    def decode_or_raise(body: bytes) -> T:
        try:
            return decode(body)
        except (ValueError, TypeError) as error:
            raise DamageError(error) from error

    return decode_or_raise


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.execute = connection.execute
        self.executemany = connection.executemany
        self.executescript = connection.executescript
        self.backup = connection.backup
        self.close = connection.close
        self._connection = connection
        # Whether it stands in for a state that cannot be written, so that no write lasts.
        self.is_copy = False
        # A dict, as a set that keeps its order.
        self._after_commit: dict[Callable[[], None], None] = {}
        self._bookkeeping_changes = 0
        self.on_commit: Callable[[], None] = lambda: None
        # While reading whole, the collections that have been read so far, or None for
        # one that has been written to.
        self.loaded: dict[object, Any] | None = None
        self._cache: dict[object, tuple[int, Any]] = {}

    @property
    def version(self) -> tuple[int, int]:
        """Differs after any write, by this process or another, except its own bookkeeping."""
        changes = self._connection.total_changes - self._bookkeeping_changes
        return changes, self.execute("PRAGMA data_version").fetchone()[0]

    def cached(self, key: object, load: Callable[[], T]) -> T:
        """Returns what `load` returned, until another process writes to the database."""
        version = self.version[1]
        if key not in self._cache or self._cache[key][0] != version:
            self._cache[key] = version, load()
        return self._cache[key][1]

    def verify(self) -> None:
        if (finding := self.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise DamageError(finding)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Opens a transaction, or joins the one that is already open."""
        if self._connection.in_transaction:
            yield
            return
        with self._connection:
            self.execute("BEGIN IMMEDIATE")
            if self.loaded:
                self.loaded.clear()
            yield
        callbacks, self._after_commit = self._after_commit, {}
        for callback in (*callbacks, self.on_commit):
            callback()

    @contextmanager
    def view(self) -> Iterator[None]:
        """Gives a reader of every skill one state, in which each collection is read whole and once.

        Unlike a transaction, it holds up no writer. What is read in it must not be changed.
        """
        self.execute("BEGIN")
        try:
            with self.reading_whole():
                yield
        finally:
            self._connection.rollback()

    @contextmanager
    def reading_whole(self) -> Iterator[None]:
        """Reads each collection whole and once, until it is written to or a transaction begins."""
        outer = self.loaded
        self.loaded = {} if outer is None else outer
        try:
            yield
        finally:
            self.loaded = outer

    @contextmanager
    def bookkeeping(self) -> Iterator[None]:
        """Opens a transaction whose writes change nothing that is shown, and cause no redraw."""
        with self.transaction():
            before = self._connection.total_changes
            yield
            self._bookkeeping_changes += self._connection.total_changes - before

    def after_commit(self, callback: Callable[[], None]) -> None:
        """Calls back once, when what has been stored so far is safe."""
        with self.transaction():
            self._after_commit[callback] = None
