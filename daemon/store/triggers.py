"""What the trigger lanes store, and the topics of their concerns."""

from ...handlers.triggers.status import TriggerStatus
from ...handlers.versions.results import TriggerScore
from .collection import Collection, Records
from .concerns import Topic
from .database import Database

# About a skill folder's path.
ESTIMATE = Topic("estimate")
PROBE = Topic("probe")
PROBE_HELD = Topic("probe held")


class TriggerRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # By the folder that holds the skill, and its name.
        self.estimates = Collection(database, "trigger_estimate", TriggerStatus)
        self.probes = Collection(database, "trigger_probe", TriggerStatus)
        # The estimate of a skill that is gone, and when it went. It is the baseline on its return.
        self.departed = Collection(database, "departed_estimate", tuple[float, TriggerStatus])
        # By real folder: its latest results, so that each version can be shown with its own.
        self.scores = Collection(database, "trigger_scores", list[TriggerScore])
        # By path: the stamp of all that the last test depended on.
        self.roots_tested = Collection(database, "root_tested", str)
        self.probe_stamps = Collection(database, "probe_stamp", str)

    def last_estimate(self, root: str, name: str) -> TriggerStatus | None:
        departed = self.departed.get(root, name)
        return departed[1] if departed else self.estimates.get(root, name)
