"""What the alert lane stores, and the topics of its concerns."""

from .collection import Collection, Records
from .concerns import ConcernTable, Topic
from .database import Database

# About a skill's real folder.
FAILING_SCRIPT = Topic("failing script")
MISSED_TRIGGERS = Topic("missed triggers")


class AlertRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # By folder: the failing scripts that a notification has told of.
        self.announced = Collection(database, "failing_script_announced", bool)

    def forget_uses(self) -> None:
        concerns = ConcernTable(self.database)
        for key in concerns.by_key():
            if key.topic in (FAILING_SCRIPT.name, MISSED_TRIGGERS.name):
                concerns.delete(key)
        for folder in self.announced.names():
            self.announced.delete(name=folder)

    def suspect_folders(self, since: float) -> list[str]:
        """Those with a failed script or a missed trigger since then."""
        rows = self.database.execute(
            "SELECT DISTINCT folder FROM uses WHERE time >= ?"
            " AND (json_extract(CAST(body AS TEXT), '$.trouble') = 'script_failed'"
            " OR json_extract(CAST(body AS TEXT), '$.missed'))",
            (since,),
        )
        return [folder for (folder,) in rows]
