"""Where the references of each skill have resolved. The daemon and the commands share this."""

from ...handlers.checks.contents import Memory
from .collection import Records, SkillCollection
from .database import Database

_MOST_REMEMBERED = 5000


class ReferenceRecords(Records):
    """The part of the checks' records that `check` can load without the whole snapshot."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.resolved = SkillCollection(database, "resolved_references", dict[str, str])

    def remember(self, memory: Memory) -> None:
        stored = self.resolved.all() if any(memory.values()) else {}
        if news := {key: each for key, each in memory.items() if each and each != stored.get(key)}:
            with self.database.transaction():
                for skill, resolved in news.items():
                    self.resolved.put(skill, dict(list(resolved.items())[-_MOST_REMEMBERED:]))
