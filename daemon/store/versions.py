"""A copy of each archive's timeline, so that a snapshot opens no archive."""

from ...handlers.versions.timeline import Timeline
from .collection import Collection, Records, SkillCollection
from .database import Database


class VersionRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.timelines = SkillCollection(database, "timeline", Timeline)
        # By id: the stamp of the files that were last kept.
        self.stamps = Collection(database, "version_stamp", str)
