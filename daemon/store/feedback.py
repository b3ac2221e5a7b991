"""What the feedback lane stores, and the topics of its concerns."""

from collections.abc import Iterable
from typing import Any

import msgspec

from ...handlers.base.files import Signature, signature
from ...handlers.base.tail import Cursor
from ...handlers.catalog.homes import Home
from ...handlers.feedback.announcing import Memory
from ...handlers.feedback.evaluation import Evaluation
from ...handlers.feedback.events import BrokenLines
from ...handlers.feedback.spellings import Spellings
from .collection import Collection, Records
from .concerns import Topic
from .database import Database

# About a skill's name, in a home.
DECISIONS = {"promote": Topic("promote"), "refine": Topic("refine")}
DRIFT = Topic("drift")
# About a home.
LOST_VERDICTS = Topic("lost verdicts")
UNREADABLE_LOG = Topic("log")
UNREADABLE_REGISTRY = Topic("registry")
TOPICS = (*DECISIONS.values(), DRIFT, LOST_VERDICTS, UNREADABLE_LOG, UNREADABLE_REGISTRY)


class LogPosition(msgspec.Struct):
    cursor: Cursor = Cursor()
    archive: Signature | None = None
    broken: BrokenLines = msgspec.field(default_factory=BrokenLines)
    # Names in the log whose events are stored under a registered name that is spelt otherwise.
    respelt: dict[str, str] = {}
    withdrawals: Signature | None = None

    def can_read_on(self, home: Home) -> bool:
        """Whether the archive and the withdrawn verdicts are as they were."""
        now = signature(home.archive), signature(home.withdrawals)
        return now == (self.archive, self.withdrawals)

    def is_misfiled(self, stored: Iterable[str], spellings: Spellings) -> bool:
        """Whether a name in the log now stands for another skill than when it was read."""
        filed = {name: name for name in stored} | self.respelt
        return any(spellings.meant_by(written) != name for written, name in filed.items())


class CapturePosition(msgspec.Struct):
    cursor: Cursor = Cursor()
    named_above: str | None = None


class FeedbackRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # By home.
        self.log_positions = Collection(database, "log_position", LogPosition)
        self.registry_frames = Collection(database, "registry_frame", dict[str, Any], exact=True)
        self.rendered_for = Collection(database, "rendered_for", str)
        self.losses_announced = Collection(database, "losses_announced", tuple[float, int])
        # By home and skill. The entries and the frame are the last good registry.
        self.registry_entries = Collection(database, "registry_entry", msgspec.Raw, exact=True)
        self.awaiting_registry = Collection(database, "awaiting_registry", bool)
        self.promotions_unannounced = Collection(database, "promotion_unannounced", bool)
        self.memories = Collection(database, "memory", Memory)
        self.evaluations = Collection(database, "evaluation", Evaluation)
        # By path.
        self.capture_positions = Collection(database, "capture_position", CapturePosition)

    def refinements_observed(self) -> dict[tuple[str, str], int]:
        memories = self.memories.everything().items()
        return {key: each.refined_at for key, each in memories if each.refined_at is not None}
