"""Which skills there have been, and what the person has been told about each."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from ...handlers.catalog.catalog import Skill, SkillId
from ...handlers.catalog.identities import Identities
from ...handlers.feedback.metrics import Metrics
from ...handlers.feedback.news import Memory
from .collection import SKILL_SCOPE, Collection, Records, SkillCollection, to_stored
from .database import Database


class LogFigures(msgspec.Struct, frozen=True):
    """The fields of an evaluation that only a reading of the whole log gives."""

    metrics: Metrics
    quality_score: float | None
    grade: str | None
    lost_verdicts: int


class SkillRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._identities = Collection(database, "identities", Identities, exact=True)
        # By id: the skills whose report and concerns are behind their evidence.
        self.outdated = Collection(database, "outdated", bool)
        # The settings that the reports and concerns were written with.
        self.published_for = Collection(database, "published_for", str)
        self.log_figures = SkillCollection(database, "log_figures", LogFigures)
        self.verdicts_told = SkillCollection(database, "memory", Memory)
        self.edits_told = SkillCollection(database, "harmful_edit_told", str)
        self.failures_told = SkillCollection(database, "failing_script_announced", bool)

    def identities(self) -> Identities:
        return self.database.cached(Identities, lambda: self._identities.get() or Identities())

    def follow(self, skills: Sequence[Skill], roots: Iterable[Path]) -> None:
        """Notes the skills that were found, and hands all that is stored on to those that moved."""
        with self.database.transaction():
            identities = self.identities()
            before = _packed(identities)
            for move in identities.follow(skills, roots, time.time()):
                self._move(move.before.skill.id, move.to)
            if _packed(identities) != before:
                self._identities.put(identities)

    def prune(self, oldest: float) -> None:
        """Deletes what is stored about the skills that have been gone since before that time."""
        identities = self.identities()
        for skill in identities.forget_gone(oldest):
            wanted = "name = ? AND (scope = ? OR shelf = 'version_stamp')"
            self.database.execute(f"DELETE FROM documents WHERE {wanted}", (skill, SKILL_SCOPE))
            self._identities.put(identities)

    def mark_outdated(self, skills: Iterable[SkillId]) -> None:
        for skill in skills:
            self.outdated.put(True, name=skill)

    def _move(self, old: SkillId, new: SkillId) -> None:
        execute, wanted = self.database.execute, "name = ? AND (scope = ? OR shelf = 'snooze')"
        execute(f"UPDATE OR IGNORE documents SET name = ? WHERE {wanted}", (new, old, SKILL_SCOPE))
        execute(f"DELETE FROM documents WHERE {wanted}", (old, SKILL_SCOPE))
        execute("UPDATE uses SET skill = ? WHERE skill = ?", (new, old))


def _packed(identities: Identities) -> bytes:
    return msgspec.msgpack.encode(identities, enc_hook=to_stored, order="deterministic")
