"""Gives the hook the state of a few skills, and the faults that a start should announce."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

from ...handlers.base.errors import WardenError
from ...handlers.base.text import one_line
from ...handlers.catalog.catalog import Catalog, Skill, SkillId
from ...handlers.catalog.library import Library
from ...handlers.checks.contents import PRESENCE
from ...handlers.checks.placement import Placements
from ...handlers.snapshot.snapshot import SkillState, Snapshot
from ..config.settings import Config
from ..store.checks import CheckRecord
from ..store.database import Database
from ..store.starts import StartFault
from ..store.state import open_for_reading, reading
from .checker import SkillChecker, check_all
from .evidence import StoredEvidence

_REASON_LIMIT = 160


class _PartialEvidence(StoredEvidence):
    """Evidence that stores nothing, because its catalog lacks most skills and they are not gone."""

    with_log = False

    def __init__(
        self, config: Config, library: Library, database: Database, catalog: Catalog
    ) -> None:
        super().__init__(config, library, database)
        self._partial = catalog
        self._by_id = {skill.id: skill for skill in catalog.skills}
        self._records: dict[SkillId, CheckRecord] = {}

    @cached_property
    def agents(self) -> list[str] | None:
        return self._partial.present

    def listed(self, skill: SkillId) -> Skill | None:
        return self._by_id.get(skill)

    def checked(self, skills: Sequence[Skill]) -> list[tuple[SkillState, CheckRecord]]:
        placements, checks = Placements(self._partial, self.config.checks.agents), self._checks
        due: list[tuple[SkillChecker, CheckRecord | None]] = []
        for skill in skills:
            resolved = checks.resolved.get(skill.id)
            checker = SkillChecker(skill, placements.of(skill), self.config.checks, resolved)
            stored = filter(None, (c.get(skill.id) for c in (checks.by_daemon, checks.by_commands)))
            if record := next(filter(checker.confirms, stored), None):
                self._records[skill.id] = record
            else:
                due.append((checker, None))
        self._records |= zip((each.skill.id for each, _ in due), check_all(due), strict=True)
        return [(state, self._records[state.id]) for state in self.states(skills)]

    def _check(self, skill: SkillId) -> CheckRecord | None:
        return self._records.get(skill)


def states_of(
    config: Config, library: Library, catalog: Catalog, skills: Sequence[Skill]
) -> Iterator[tuple[SkillState, list[bytes]]]:
    """Yields each skill's state, with the paths outside the skill that its checks looked for."""
    try:
        with reading(config.state_dir) as database:
            found = _PartialEvidence(config, library, database, catalog).checked(skills)
    except WardenError:
        # The files alone show whether a skill is broken.
        with closing(open_for_reading(Path(os.devnull))) as database:
            found = _PartialEvidence(config, library, database, catalog).checked(skills)
    for state, record in found:
        yield state, [os.fsencode(each.removeprefix(PRESENCE)) for each in record.looked_for]


def faults_of(state: SkillState) -> tuple[str | None, list[StartFault]]:
    """Returns a key if the skill's files break it, and the fault unless it is switched off."""
    health, snapshot = state.health, Snapshot([state], [], [], {}, {})
    if health.topic != "check" and not (health.topic == "harmful edit" and state.emptied_from):
        return None, []
    if health.value != "broken" and snapshot.concerns_about(state)[0].is_quiet:
        return None, []
    key = f"{state.id} {health.reason.key} {health.reason.values.get('code')}"
    name = one_line(state.name, 64)
    return key, [
        StartFault(key, each.slot, name, one_line(each.reason, _REASON_LIMIT), each.command)
        for each in snapshot.todo
    ]
