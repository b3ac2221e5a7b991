"""What is remembered about telling people."""

from ...handlers.notify.notice import Concern
from .collection import Collection, Records
from .database import Database


class AttentionRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.flags = Collection(database, "flag", bool)
        self.times = Collection(database, "time", float)
        # News that is committed and has yet to reach the outbox.
        self.unannounced = Collection(database, "unannounced", Concern)
        # Those on the screen whose buttons only the running daemon answers.
        self.popups = Collection(database, "popups", list[tuple[str, str, int]])
        # By a popup's slot: until when.
        self.snoozes = Collection(database, "snooze", float)
        # How many unused skills the last digest counted.
        self.unused_told = Collection(database, "unused_told", int)
