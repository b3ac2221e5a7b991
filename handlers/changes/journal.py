"""Applies changes whole or not at all, and keeps a receipt of each so that it can be undone.

A receipt is saved as `pending` before any file is touched, and is renamed once all are written.
So a pending receipt whose writer is gone marks a change to roll back.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import structs

from ..base.errors import MissingFileError, RefusalError, WardenError
from ..base.files import MB, make_private_folder, open_private, read_bytes, write_atomically
from ..base.locks import acquire
from ..base.temporary import abandoned_in
from ..base.text import one_line
from ..messages import message
from .change import SIZE_LIMIT, Change, EntryEdit
from .receipt import Receipt
from .registry_edit import locked_registry
from .writer import clear_staged, commit, refuse_read_only, stage, sync_folder, verify

MOST_CHANGES = 200
JOURNAL_SIZE_LIMIT = 256 * MB
LOCK_SECONDS = 20
_RECEIPT_NAME = re.compile(r"\d{9}-[0-9a-f]{8}\.change")
_DIGEST_SIZE = 16


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._pending = folder / "pending"

    def require_writable(self) -> None:
        """Raises unless a change could be journalled. Call it before asking or spending."""
        with self._open_lock():
            if not os.access(self.folder, os.W_OK):
                raise self._unwritable(message("change.no_permission"))

    def apply(self, change: Change, skills: Iterable[Path] = ()) -> str | None:
        """Writes the change and returns its id, or None if it has no edit."""
        if not change:
            return None
        with self._locked():
            change.accept_parents_of(self.folder)
            refuse_read_only(change.edits)
            receipt, files = Receipt.of(change), self._files()
            receipt.skills = list(map(os.fsencode, skills))
            number = int(files[0].name[:9]) + 1 if files else 1
            self._carry_out(change, receipt, self.folder / f"{number:09}-{receipt.id}.change")
            self._prune()
        return receipt.id

    def undo(self, receipt: Receipt, reversal: Change) -> Receipt:
        """Applies the receipt's `reversal()`, and returns the receipt as it is then."""
        with self._locked():
            self.find(receipt.id)
            kept = {"id": receipt.id, "time": receipt.time, "command": receipt.command}
            undone = structs.replace(Receipt.of(reversal), **kept, undone=True)
            self._carry_out(reversal, undone, self._files(receipt.id)[0])
        return undone

    def receipts(self) -> Iterator[Receipt]:
        """Yields the changes that can be read, newest first."""
        for file in self._files():
            with suppress(WardenError):
                yield _load(file)

    def find(self, typed: str | None = None) -> Receipt:
        """Returns the change whose id begins with `typed`, or else the latest that is in force."""
        if typed is None:
            if latest := next((r for r in map(_load, self._files()) if not r.undone), None):
                return latest
            raise RefusalError(message("change.nothing_to_undo"))
        if len(files := self._files(typed.lower())) != 1 or not typed:
            raise WardenError(message("change.unknown", change=one_line(typed, 40)))
        if (receipt := _load(files[0])).undone:
            raise RefusalError(message("change.already_undone", change=receipt.id))
        return receipt

    def recover(self) -> Receipt | None:
        """Rolls back a change whose command was killed, and returns its receipt."""
        if not os.path.lexists(self._pending):
            return None
        with self._open_lock() as lock:
            return self._roll_back_pending() if acquire(lock, LOCK_SECONDS) else None

    def _carry_out(self, change: Change, receipt: Receipt, file: Path) -> None:
        with _registries_locked(change.entries):
            verify(change)
            edits, encoded = change.edits, msgspec.msgpack.encode(receipt)
            try:
                write_atomically(self._pending, _digest(encoded) + encoded, durable=True)
            except OSError as error:
                raise self._unwritable(error.strerror) from error
            sync_folder(self.folder)
            is_begun = False
            try:
                staged = stage(edits, receipt.id)
                # Syncing many files takes long enough for an editor to save one.
                verify(change)
                is_begun = True
                commit(edits, staged)
                self._pending.replace(file)
            except BaseException as error:
                # An interruption just after the last step finds the change complete.
                if self._pending.exists():
                    self._roll_back(receipt, is_begun=is_begun)
                if isinstance(error, OSError):
                    path = os.fsdecode(error.filename2 or error.filename or "-")
                    failure = message("change.failed", path=path, cause=error.strerror)
                    raise WardenError(failure) from error
                raise
            sync_folder(self.folder)

    def _roll_back_pending(self) -> Receipt | None:
        try:
            receipt = _load(self._pending)
        except MissingFileError:
            return None
        with _registries_locked(receipt.entries):
            self._roll_back(receipt)
        return receipt

    def _roll_back(self, receipt: Receipt, *, is_begun: bool = True) -> None:
        """Reverses a pending change. The rollback can itself be killed and run again."""
        clear_staged(receipt.outline, receipt.id)
        if is_begun:
            edits = receipt.reversal(is_interrupted=True).edits
            commit(edits, stage(edits, receipt.id))
        self._pending.unlink()

    def _prune(self) -> None:
        size = 0
        for number, file in enumerate(self._files()):
            size += file.stat().st_size
            if number >= MOST_CHANGES or (number and size > JOURNAL_SIZE_LIMIT):
                file.unlink()
        with abandoned_in(self.folder) as leftovers:
            for leftover in leftovers:
                leftover.unlink()

    def _files(self, prefix: str = "") -> list[Path]:
        files = (each for each in self.folder.glob("*") if _RECEIPT_NAME.fullmatch(each.name))
        return sorted((each for each in files if each.name[10:].startswith(prefix)), reverse=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._open_lock() as lock:
            if not acquire(lock, LOCK_SECONDS):
                raise WardenError(message("change.busy", seconds=LOCK_SECONDS))
            self._roll_back_pending()
            yield

    def _open_lock(self) -> BinaryIO:
        try:
            make_private_folder(self.folder)
            return open(self.folder / "lock", "ab", opener=open_private)
        except OSError as error:
            raise self._unwritable(error.strerror) from error

    def _unwritable(self, cause: object) -> WardenError:
        return WardenError(message("change.no_journal", path=self.folder.parent, cause=cause))


@contextmanager
def _registries_locked(entries: list[EntryEdit]) -> Iterator[None]:
    with ExitStack() as locks:
        for registry in sorted({Path(each.registry) for each in entries}):
            if registry.parent.is_dir():
                locks.enter_context(locked_registry(registry))
        yield


def _load(file: Path) -> Receipt:
    content = read_bytes(file, 2 * SIZE_LIMIT)
    encoded = content[_DIGEST_SIZE:]
    if not content.startswith(_digest(encoded)):
        raise WardenError(message("change.damaged", path=file))
    return msgspec.msgpack.decode(encoded, type=Receipt)


def _digest(encoded: bytes) -> bytes:
    return blake2b(encoded, digest_size=_DIGEST_SIZE).digest()
