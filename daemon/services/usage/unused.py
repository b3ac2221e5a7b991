"""Finds the skills that are not used, and the uses that belong to no listed skill."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from msgspec import structs

from ....handlers.base.files import real_path
from ....handlers.catalog.catalog import Skill
from ....handlers.snapshot.snapshot import Snapshot
from ....handlers.usage.coverage import Coverage, is_known
from ....handlers.usage.skill_usage import SkillUsage
from ....handlers.usage.unused import LEAST_DAYS, OfferHistory, UnusedRanking, rank_unused
from ...config.settings import Config
from ...store.database import Database
from ...store.skills import SkillRecords
from ...store.usage import UsageRecords


def usage_outside(
    records: UsageRecords, coverage: Mapping[str, Coverage], skills: Sequence[Skill]
) -> list[SkillUsage]:
    """Returns the usage of each other folder that was used, such as a deleted skill's."""
    ids = {skill.id for skill in skills}
    others = ((skill, records.uses(skill)) for skill, _ in records.counts() if skill not in ids)
    return [
        SkillUsage(uses[-1].name, Path(skill), uses, is_known(None, coverage))
        for skill, uses in others
    ]


def find_unused(
    config: Config,
    database: Database,
    snapshot: Snapshot,
    days: int = LEAST_DAYS,
) -> UnusedRanking:
    records = UsageRecords(database)
    coverage = records.coverage(config)
    skills, present = [state.skill for state in snapshot.skills if state.is_listed], snapshot.agents
    usage = {state.skill.path: state.usage for state in snapshot.skills}
    usage |= {
        each.path: each
        for each in usage_outside(records, coverage, [state.skill for state in snapshot.skills])
    }
    # An agent whose home is not watched may have any number of transcripts.
    watched = {home.agent for home in config.library().homes}
    coverage |= {agent: Coverage("unsupported") for agent in present if agent not in watched}

    @cache
    def ids_in(agent: str, project: Path) -> set[str | None]:
        inside = {folder for folder in by_folder(agent) if folder.is_relative_to(project)}
        return {each for folder in inside for each in by_folder(agent)[folder]}

    @cache
    def by_folder(agent: str) -> dict[Path, set[str | None]]:
        found, resolved = defaultdict(set), cache(real_path)
        for _, cursor in records.cursors(agent):
            if cursor.project:
                found[resolved(Path(cursor.project))].add(cursor.conversation)
        return found

    @cache
    def conversations(agent: str, first: float, last: float, project: Path | None) -> int:
        ids = records.conversations_between(agent, first, last)
        return len(ids & ids_in(agent, real_path(project)) if project else ids)

    arrivals = SkillRecords(database).identities().late_namesakes()
    history = OfferHistory(coverage, records.offers(), conversations, arrivals)
    ranking = rank_unused(skills, present, usage, history, days)
    return structs.replace(ranking, budgets=snapshot.budgets)
