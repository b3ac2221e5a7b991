"""When each skill last gave a sign of use that is not counted as a load."""

import os
from collections.abc import Iterable, Mapping

from ...handlers.agents.transcripts.use import Touch
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.identities import Identities
from .collection import SKILL_SCOPE, Collection, Records
from .database import Database

# More than one, because the latest may turn out to be part of an edit.
_TIMES_KEPT = 8
_NAME_SCOPE = "name"
# An agent's own counter and its transcript give one use this nearly the same time.
_SAME_USE_SECONDS = 60


class TouchRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # By a skill's id, or by a name where no folder is known.
        self._times = Collection(database, "touches", list[float])
        # By agent and its name for a skill: the last use by the agent's own count.
        self._counted = Collection(database, "counted_by_agent", float)

    def latest(self, skill: Skill) -> float | None:
        names = {*skill.names, skill.folder.name, skill.declared_name or skill.name}
        keys = [(SKILL_SCOPE, skill.id), *((_NAME_SCOPE, name) for name in names)]
        times = [time for key in keys for time in self._times.get(*key) or ()]
        for agent, seen in skill.agents.items():
            time = seen.name and self._counted.get(agent, seen.name)
            if time and not self._is_load(agent, seen.name or "", time):
                times.append(time)
        return max(times, default=None)

    def add(self, touches: Mapping[Touch, bool], identities: Identities, oldest: float) -> None:
        changes: dict[tuple[str, str], dict[float, bool]] = {}
        for (skill, time), holds in touches.items():
            is_folder = os.path.isabs(skill)
            key = (
                (SKILL_SCOPE, identities.resolve(skill, time))
                if is_folder
                else (_NAME_SCOPE, skill)
            )
            changes.setdefault(key, {})[time] = holds and time > oldest
        for key, changed in changes.items():
            stored = self._times.get(*key) or []
            times = sorted(time for time in {*stored, *changed} if changed.get(time, True))
            if times[-_TIMES_KEPT:] != stored:
                self._times.put(times[-_TIMES_KEPT:], *key)

    def add_counted(self, counted: Iterable[tuple[str, str, float]], oldest: float) -> None:
        for agent, name, time in counted:
            if time > max(oldest, self._counted.get(agent, name) or 0):
                self._counted.put(time, agent, name)

    def forget(self) -> None:
        for collection in self.collections():
            self.database.execute("DELETE FROM documents WHERE shelf = ?", (collection.kind,))

    def _is_load(self, agent: str, name: str, time: float) -> bool:
        query = (
            "SELECT 1 FROM uses WHERE time BETWEEN ? AND ? AND +agent = ?"
            " AND json_extract(CAST(body AS TEXT), '$.name') = ?"
        )
        span = time - _SAME_USE_SECONDS, time + _SAME_USE_SECONDS
        return self.database.execute(query, (*span, agent, name)).fetchone() is not None
