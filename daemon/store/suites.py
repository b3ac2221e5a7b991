"""What is stored about suites, whoever ran them, and the topics of their concerns."""

from pathlib import Path

import msgspec

from ...handlers.evals.trend import EvalTrend
from ...handlers.suites.places import is_own_suite
from ...handlers.suites.status import SuiteStatus
from .collection import Collection, Records
from .concerns import Topic
from .database import Database

# About a suite's name.
FAILING = Topic("suite")
BROKEN = Topic("broken suite")
HELD = Topic("held suite")


class SuiteMemory(msgspec.Struct):
    """What the daemon remembers of its own runs, as against those made by hand."""

    known_since: float
    last_run: float | None = None
    announced: SuiteStatus | None = None
    skill: dict[str, str] = {}
    materials: str | None = None
    # The skill's files that its own tests wrote.
    written: list[str] = []
    trend: EvalTrend | None = None


class SuiteRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # By name.
        self.memories = Collection(database, "suite_memory", SuiteMemory)
        self.statuses = Collection(database, "suite_standing", SuiteStatus)
        # By suite and time.
        self.history = Collection(database, "suite_history", SuiteStatus)

    def own_suites(self) -> list[str]:
        """Returns the suites that were run from a skill's folder, which need no config entry."""
        return [
            name
            for name, status in self.statuses.within().items()
            if is_own_suite(name, Path(status.skill), evals=bool(status.evals))
        ]
