"""Everything that the daemon stores, by name."""

from typing import Any

import msgspec

from ...handlers.feedback.announcing import Memory
from ...handlers.feedback.evaluation import Evaluation
from ...handlers.files import Signature
from ...handlers.library.events import BrokenLines
from ...handlers.library.tail import Cursor
from ...handlers.notify.notice import Concern
from .database import Database
from .shelf import Shelf


class LogPosition(msgspec.Struct):
    cursor: Cursor = Cursor()
    archive: Signature | None = None
    broken: BrokenLines = msgspec.field(default_factory=BrokenLines)


class CapturePosition(msgspec.Struct):
    cursor: Cursor = Cursor()
    named_above: str | None = None


class State:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.transaction = database.transaction
        # By home.
        self.log_positions = Shelf(database, "log_position", LogPosition)
        self.registry_frames = Shelf(database, "registry_frame", dict[str, Any])
        self.rendered_for = Shelf(database, "rendered_for", str)
        self.losses_announced = Shelf(database, "losses_announced", tuple[float, int])
        # By home and skill. The entries and the frame are the last good registry.
        self.registry_entries = Shelf(database, "registry_entry", msgspec.Raw)
        self.awaiting_registry = Shelf(database, "awaiting_registry", bool)
        self.memories = Shelf(database, "memory", Memory)
        self.evaluations = Shelf(database, "evaluation", Evaluation)
        # By path.
        self.capture_positions = Shelf(database, "capture_position", CapturePosition)
        # By the home that it is about, if any, and a topic.
        self.concerns = Shelf(database, "concern", Concern)
        # By name.
        self.flags = Shelf(database, "flag", bool)

    def refinements_observed(self) -> dict[tuple[str, str], int]:
        memories = self.memories.everything().items()
        return {key: each.refined_at for key, each in memories if each.refined_at is not None}
