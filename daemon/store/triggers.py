"""The results of the trigger tests."""

from ...handlers.catalog.catalog import SkillId
from ...handlers.triggers.status import Measurement, TriggerStatus
from ...handlers.versions.results import TriggerScore
from .collection import Collection, Records, SkillCollection
from .concerns import Topic
from .database import Database

# About a skill whose test through an agent waits for the daily cap.
PROBE_HELD = Topic("probe held")
Estimates = dict[SkillId, TriggerStatus]


class TriggerRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # An estimate outlasts its skill, as the baseline for when the skill comes back.
        self.estimates = SkillCollection(database, "trigger_estimate", TriggerStatus)
        self.probes = SkillCollection(database, "trigger_probe", TriggerStatus)
        # What judges and agents found, whoever asked them, oldest first.
        self.measurements = SkillCollection(database, "trigger_measured", dict[str, Measurement])
        # The latest results, so that each version can be shown with its own.
        self.scores = SkillCollection(database, "trigger_scores", list[TriggerScore])
        # The stamps of all that the last tests depended on.
        self.estimates_stamp = Collection(database, "estimates_stamp", str)
        self.probe_stamps = SkillCollection(database, "probe_stamp", str)
        # By path: the folders whose skills have been estimated before.
        self.roots_tested = Collection(database, "root_tested", str)
        # What a command last estimated, with its stamp. The daemon announces only its own.
        self.by_commands = Collection(database, "estimates_by_command", tuple[str, Estimates])
