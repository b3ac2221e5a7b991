"""Follows a home's registry, and keeps the last good copy in use while the file is invalid."""

import msgspec
from xxhash import xxh3_128_digest

from ....handlers.base.errors import MissingFileError, WardenError
from ....handlers.base.files import file_stamp
from ....handlers.catalog.homes import Home
from ....handlers.feedback.registry import (
    SETTLE_SECONDS,
    Entry,
    Registry,
    read_registry,
)
from ....handlers.messages import message
from ...store.feedback import FeedbackRecords


class RegistryFollower:
    def __init__(self, home: Home, records: FeedbackRecords) -> None:
        self._home = home
        self._scope = str(home.path)
        self._records = records
        # A large registry would double the daemon's memory if its entries were kept.
        entries = records.registry_entries.within(self._scope)
        self._digests = {name: xxh3_128_digest(raw) for name, raw in entries.items()}
        self._frame = records.registry_frames.get(self._scope)
        self._stamp: object = None
        self._stale = True
        self.failure: WardenError | None = None
        # The last entry that the latest poll decoded, so that a verdict decodes its entry once.
        self.decoded: Entry | None = None
        # The time after which an unchanged, invalid file can no longer be a write in progress.
        self.due: float | None = None

    @property
    def names(self) -> list[str]:
        return list(self._digests)

    def mark_stale(self) -> None:
        """Forces a read at the next poll, as two quick writes can leave the same size and time."""
        self._stale = True

    def poll(self, now: float) -> set[str]:
        """Returns the names of the entries that were changed, added or removed."""
        current, self.decoded = file_stamp(self._home.registry), None
        written = current != self._stamp
        if self.due and now >= self.due and not written:
            self.due = None
        if not (written or self._stale or (self.failure and current is None)):
            return set()
        self._stamp, self._stale = current, False
        try:
            changed = self._adopt(self._read())
        except WardenError as error:
            if written or not self.failure:
                self.due = now + SETTLE_SECONDS
            self.failure = error
            return set()
        self.failure = self.due = None
        return changed

    def _read(self) -> Registry:
        try:
            return read_registry(self._home.registry)
        except MissingFileError as error:
            # With the log gone too, the home was emptied on purpose.
            if self._digests and self._home.log.exists():
                raise WardenError(
                    message("daemon.registry_gone", path=self._home.registry)
                ) from error
            return Registry(self._home.registry, [], {})

    def _adopt(self, registry: Registry) -> set[str]:
        """Stores the registry, and returns the changed names. Equal entries are not decoded."""
        names = {digest: name for name, digest in self._digests.items()}
        digests: dict[str, bytes] = {}
        changed: dict[str, msgspec.Raw] = {}
        decoded = None
        for position, raw in enumerate(registry.raw_entries):
            digest = xxh3_128_digest(raw)
            entry = None if digest in names else registry.entry_at(position)
            name = entry.name if entry else names[digest]
            if name not in digests:
                digests[name] = digest
                if entry:
                    changed[name], decoded = raw, entry
        gone = self._digests.keys() - digests.keys()
        for name, raw in changed.items():
            self._records.registry_entries.put(raw, self._scope, name)
        for name in gone:
            self._records.registry_entries.delete(self._scope, name)
        if registry.frame != self._frame:
            self._records.registry_frames.put(registry.frame, self._scope)
        self._digests, self._frame, self.decoded = digests, registry.frame, decoded
        return changed.keys() | gone
