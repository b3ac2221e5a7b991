"""Typed documents in the database."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from ...handlers.base.masking import mask_data, may_hold_secret
from ...handlers.catalog.catalog import SkillId
from ...handlers.messages import Message
from .database import Database, guarded

T = TypeVar("T")
# The scope of the documents that are named by a skill's id, and that follow the skill if it moves.
SKILL_SCOPE = "skill"


def to_stored(value: Message | Path) -> object:
    return value.to_stored() if isinstance(value, Message) else str(value)


# A skill's documents repeat its folder and its home, and a path is slow to build.
_path = lru_cache(maxsize=16)(Path)


def _from_stored(shape: type, value: Any) -> Message | Path:
    return Message.from_stored(value) if shape is Message else _path(value)


_encode_exactly = msgspec.json.Encoder(enc_hook=to_stored).encode


def encode(value: object) -> bytes:
    """Returns the value as JSON, with its secrets masked."""
    body = _encode_exactly(value)
    # A Message begins with a field called "key", which is no sign of a secret.
    if may_hold_secret(body.replace(b'{"key":', b"{").decode(errors="replace")):
        return _encode_exactly(mask_data(msgspec.json.decode(body)))
    return body


def decoder(shape: type[T]) -> Callable[[bytes], T]:
    return guarded(msgspec.json.Decoder(shape, dec_hook=_from_stored).decode)


_shared_decoder = cache(decoder)


class Collection(Generic[T]):
    """Documents of one kind, by scope (mostly a home's path) and name.

    A field added to a stored struct needs a default, so that older documents still load.
    Secrets are masked, unless it holds `exact` copies from which a person's file is restored.
    """

    def __init__(
        self, database: Database, kind: str, shape: type[T], *, exact: bool = False
    ) -> None:
        self._encode = _encode_exactly if exact else encode
        self._database = database
        self._execute = database.execute
        self.kind = kind
        self.shape = shape
        self._decode: Callable[[bytes], T] = _shared_decoder(shape)

    def get(self, scope: str = "", name: str = "") -> T | None:
        if (loaded := self._loaded(scope)) is not None:
            return loaded.get(name)
        row = self._execute(
            "SELECT body FROM documents WHERE shelf = ? AND scope = ? AND name = ?",
            (self.kind, scope, name),
        ).fetchone()
        return self._decode(row[0]) if row else None

    def has(self, scope: str = "", name: str = "") -> bool:
        if (loaded := self._loaded(scope)) is not None:
            return name in loaded
        query = "SELECT 1 FROM documents WHERE shelf = ? AND scope = ? AND name = ?"
        return self._execute(query, (self.kind, scope, name)).fetchone() is not None

    def put(self, value: T, scope: str = "", name: str = "") -> None:
        self._unload()
        self._execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?)"
            " ON CONFLICT (shelf, scope, name) DO UPDATE SET body = excluded.body",
            (self.kind, scope, name, self._encode(value)),
        )

    def delete(self, scope: str = "", name: str = "") -> bool:
        self._unload()
        deleted = self._execute(
            "DELETE FROM documents WHERE shelf = ? AND scope = ? AND name = ?",
            (self.kind, scope, name),
        )
        return deleted.rowcount > 0

    def within(self, scope: str = "") -> dict[str, T]:
        if (loaded := self._loaded(scope)) is not None:
            return dict(loaded)
        rows = self._execute(
            "SELECT name, body FROM documents WHERE shelf = ? AND scope = ? ORDER BY rowid",
            (self.kind, scope),
        )
        return {name: self._decode(body) for name, body in rows}

    def names(self, scope: str = "") -> list[str]:
        if (loaded := self._loaded(scope)) is not None:
            return list(loaded)
        query = "SELECT name FROM documents WHERE shelf = ? AND scope = ? ORDER BY rowid"
        return [name for (name,) in self._execute(query, (self.kind, scope))]

    def everything(self) -> dict[tuple[str, str], T]:
        rows = self._execute(
            "SELECT scope, name, body FROM documents WHERE shelf = ? ORDER BY rowid", (self.kind,)
        )
        return {(scope, name): self._decode(body) for scope, name, body in rows}

    def _loaded(self, scope: str) -> dict[str, T] | None:
        """Returns the scope's documents by name, or None if they must be read one by one."""
        loaded, key = self._database.loaded, (self.kind, self._decode)
        if loaded is None:
            return None
        if key not in loaded:
            by_scope: dict[str, dict[str, T]] = {}
            for (each, name), document in self.everything().items():
                by_scope.setdefault(each, {})[name] = document
            loaded[key] = by_scope
        return None if loaded[key] is None else loaded[key].get(scope, {})

    def _unload(self) -> None:
        if self._database.loaded is not None:
            self._database.loaded[self.kind, self._decode] = None


class SkillCollection(Generic[T]):
    """One document for each skill."""

    def __init__(self, database: Database, kind: str, shape: type[T]) -> None:
        self.documents = Collection(database, kind, shape)

    def get(self, skill: SkillId) -> T | None:
        return self.documents.get(SKILL_SCOPE, skill)

    def put(self, skill: SkillId, value: T | None) -> None:
        """Stores the skill's document, or deletes it if `value` is None."""
        if value is None:
            self.documents.delete(SKILL_SCOPE, skill)
        else:
            self.documents.put(value, SKILL_SCOPE, skill)

    def ids(self) -> list[SkillId]:
        return list(map(SkillId, self.documents.names(SKILL_SCOPE)))

    def all(self) -> dict[SkillId, T]:
        return {SkillId(key): each for key, each in self.documents.within(SKILL_SCOPE).items()}


class Records:
    """A group of collections about one subject."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def collections(self) -> list[Collection[Any]]:
        found = (getattr(each, "documents", each) for each in vars(self).values())
        return [each for each in found if isinstance(each, Collection)]

    def verify(self) -> None:
        """Reads every document, and raises if any is damaged."""
        for collection in self.collections():
            collection.everything()
