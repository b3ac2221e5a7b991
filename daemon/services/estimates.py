"""Estimates offline which requests would trigger each skill, and which descriptions overlap."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import structs

from ...handlers.base.errors import WardenError
from ...handlers.base.files import real_path
from ...handlers.base.version import VERSION
from ...handlers.catalog.catalog import Skill, SkillId
from ...handlers.catalog.library import Library
from ...handlers.messages import language
from ...handlers.skills.content import content_hash
from ...handlers.skills.folders import skills_in
from ...handlers.triggers.results import OVERLAP_THRESHOLD, Overlap
from ...handlers.triggers.status import Measurement, TriggerStatus, description_key
from ..config.settings import Config
from ..store.checks import CheckRecord, CheckStamps
from ..store.skills import SkillRecords
from ..store.state import updating_if_possible
from ..store.triggers import Estimates, TriggerRecords

if TYPE_CHECKING:
    from ...handlers.triggers.roster import Roster

OVERLAPS_KEPT = 5
MEASUREMENTS_KEPT = 1000


def estimates_stamp(
    config: Config, skills: Sequence[Skill], checks: Mapping[SkillId, CheckRecord | CheckStamps]
) -> str:
    """Returns one digest of the inputs of all the estimates, since skills compete."""
    settings = msgspec.json.encode([config.triggers.agent, config.judge])
    parts = {"": f"{VERSION} {language()} {settings}"}
    for skill in skills:
        seen = [(each.cause, each.description, each.characters) for each in skill.agents.values()]
        places, check = [str(place.folder) for place in skill.places], checks.get(skill.id)
        parts[skill.id] = f"{check and check.trigger_inputs} {places} {seen}"
    return content_hash(parts)


def estimate_skills(
    config: Config, library: Library, skills: Sequence[Skill], with_overlaps: bool = True
) -> Estimates:
    """Estimates each skill, except a plugin's and one whose description cannot be read."""
    from ...handlers.skills.frontmatter import read_description
    from ...handlers.triggers.agent_rosters import Rosters
    from ...handlers.triggers.offline import Matcher
    from ...handlers.triggers.roster import roster_of
    from ...handlers.triggers.runner import estimate_triggers, gather_tests

    ids = {skill.folder: skill.id for skill in skills if skill.origin != "plugin"}
    rosters, found = Rosters(replace(library, here=None), preferred=config.triggers.agent), {}
    for root in dict.fromkeys(folder.parent for folder in ids):
        siblings = skills_in(root)
        roster = roster_of(siblings)
        pairs = (
            Matcher(roster.listed).overlaps(OVERLAP_THRESHOLD, per_skill=OVERLAPS_KEPT)
            if with_overlaps
            else []
        )
        overlaps = overlaps_by_folder(roster, pairs)
        folders = [each for each in siblings if each in ids and each not in roster.left_out]
        tests = gather_tests(rosters, folders)
        runs = dict(zip(tests.tests, estimate_triggers(list(tests.tests.values())), strict=True))
        for folder in folders:
            status = TriggerStatus()
            if folder in runs:
                with suppress(WardenError):
                    key = description_key(read_description(folder)[1])
                    status = TriggerStatus(runs[folder], description=key)
            if folder in tests.faults:
                status = untestable(tests.faults[folder][0])
            found[ids[folder]] = structs.replace(status, overlaps=overlaps.get(folder, []))
    return found


def keep_measurements(config: Config, found: Iterable[tuple[Path, dict[str, Measurement]]]) -> None:
    """Stores what was measured for each skill's folder, so that no estimate speaks against it."""
    measured = [(SkillId(str(real_path(folder))), new) for folder, new in found if new]
    with updating_if_possible(config.state_dir) as database, database.transaction():
        stored = TriggerRecords(database).measurements
        for skill, new in measured:
            older = [each for each in (stored.get(skill) or {}).items() if each[0] not in new]
            stored.put(skill, dict(older[-MEASUREMENTS_KEPT:]) | new)
        SkillRecords(database).mark_outdated([skill for skill, _ in measured])


def overlaps_by_folder(roster: "Roster", pairs: list[Overlap]) -> dict[Path, list[Overlap]]:
    """Returns each skill's first few overlaps, turned so that the skill comes first in them."""
    found: dict[Path, list[Overlap]] = {folder: [] for folder in roster.folders.values()}
    for pair in pairs:
        for own, other in ((pair.first, pair.second), (pair.second, pair.first)):
            kept = found[roster.folders[own]]
            if len(kept) < OVERLAPS_KEPT:
                similarity = round(pair.similarity, 2)
                kept.append(structs.replace(pair, first=own, second=other, similarity=similarity))
    return found


def untestable(error: WardenError) -> TriggerStatus:
    from ...handlers.triggers.agent_rosters import NotOfferedError

    if isinstance(error, NotOfferedError):
        return TriggerStatus(not_offered=error.message)
    return TriggerStatus(error=error.message)
