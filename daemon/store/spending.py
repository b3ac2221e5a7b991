"""What the daemon's own agent runs have cost today."""

import msgspec

from ...handlers.messages import Message
from .collection import Collection, Records
from .database import Database


class Spending(msgspec.Struct):
    day: str
    runs: int = 0
    cost_usd: float = 0
    # By agent: how many runs in a row failed, and how the last did.
    errors: dict[str, int] = {}
    last_errors: dict[str, Message] = {}


class SpendingRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.latest = Collection(database, "spending", Spending)
