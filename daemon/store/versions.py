"""What the version lanes store, and the topics of their concerns."""

from pathlib import Path

import msgspec

from ...handlers.versions.timeline import Period, Timeline
from .collection import Collection, Records
from .concerns import Topic
from .database import Database

# About a skill's real folder.
HARMFUL_EDIT = Topic("harmful edit")


class Kept(msgspec.Struct):
    """What one job did."""

    # By real folder. None for a skill whose versions are not kept.
    timelines: dict[Path, Timeline | None] = {}
    # The skills that were put off because their files were still being written.
    unsettled: list[Path] = []
    failures: dict[Path, str] = {}


class VersionRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # By real folder: the stamp of the check after which it was last kept.
        self.stamps = Collection(database, "version_stamp", str)
        # By real folder: a copy of the archive's timeline, for skills with more than one version.
        self.timelines = Collection(database, "timeline", Timeline)
        # By real folder: the version of each of the others.
        self.only_versions = Collection(database, "only_version", Period)
        # By real folder: the version made by the edit that its concern is about.
        self.blamed = Collection(database, "harmful_edit_version", str)
        # By real folder: the last harmful edit that was told.
        self.told = Collection(database, "harmful_edit_told", str)
