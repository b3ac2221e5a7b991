"""A copy of each archive's timeline, so that a snapshot opens no archive, and what follows."""

from ...handlers.catalog.catalog import SkillId
from ...handlers.versions.concerns import CopyStatus
from ...handlers.versions.news import Arrival
from ...handlers.versions.timeline import Timeline
from .collection import Collection, Records, SkillCollection
from .database import Database

UNANNOUNCED, FOR_DIGEST = "unannounced", "digest"


class VersionRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.timelines = SkillCollection(database, "timeline", Timeline)
        # By id: the stamp of the files that were last kept.
        self.stamps = Collection(database, "version_stamp", str)
        # The stamp of the installers' records at that time.
        self.install_stamps = SkillCollection(database, "install_stamp", str)
        # The surroundings in which the daemon last kept versions.
        self.surroundings = Collection(database, "versions_kept_in", str)
        # In the scope UNANNOUNCED or FOR_DIGEST, by the skill's id and the update's time.
        self.arrivals = Collection(database, "arrival", Arrival)
        self.last_arrival = SkillCollection(database, "last_arrival", float)
        # By a digest of the ids of a set of namesakes: their stamp, and how they compare.
        self.comparisons = Collection(database, "comparison", tuple[str, dict[SkillId, CopyStatus]])
        self.compared_by_daemon = SkillCollection(database, "compared", CopyStatus)
        # A label for the copies that are meant to differ from those without the same label.
        self.apart = SkillCollection(database, "set_apart", str)
