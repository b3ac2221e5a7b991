"""The open concerns, each under a typed key."""

from typing import NamedTuple

from msgspec import structs

from ...handlers.base.text import for_this_config
from ...handlers.notify.notice import Concern
from .collection import decoder, encode
from .database import Database

_decode_stored = decoder(Concern)
_AT_KEY = "topic = ? AND subject = ? AND home = ?"


class ConcernKey(NamedTuple):
    topic: str
    # A skill's id, a file's path or a suite's name, as the topic requires.
    subject: str = ""
    # The path of the home that it is about. It closes when that home is no longer watched.
    home: str = ""


class Topic(NamedTuple):
    """One sort of concern. Each is declared once, by the code that raises it."""

    name: str

    def key(self, subject: object = "", home: str = "") -> ConcernKey:
        return ConcernKey(self.name, str(subject), home)


class ConcernTable:
    def __init__(self, database: Database) -> None:
        self._execute = database.execute

    def get(self, key: ConcernKey) -> Concern | None:
        row = self._execute(f"SELECT body FROM concerns WHERE {_AT_KEY}", key).fetchone()
        return _decode(row[0]) if row else None

    def put(self, key: ConcernKey, concern: Concern) -> None:
        self._execute(
            "INSERT INTO concerns VALUES (?, ?, ?, ?)"
            " ON CONFLICT (topic, subject, home) DO UPDATE SET body = excluded.body",
            (*key, encode(concern)),
        )

    def delete(self, key: ConcernKey) -> None:
        self._execute(f"DELETE FROM concerns WHERE {_AT_KEY}", key)

    def by_key(self) -> dict[ConcernKey, Concern]:
        rows = self._execute("SELECT topic, subject, home, body FROM concerns ORDER BY rowid")
        return {ConcernKey(*key): _decode(body) for *key, body in rows}

    def subjects(self, topic: str) -> list[str]:
        query = "SELECT subject FROM concerns WHERE topic = ?"
        return [subject for (subject,) in self._execute(query, (topic,))]

    def all(self) -> list[Concern]:
        return list(self.by_key().values())


def _decode(body: bytes) -> Concern:
    concern = _decode_stored(body)
    return structs.replace(concern, command=for_this_config(concern.command))
