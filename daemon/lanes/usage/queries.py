"""Answers questions about the uses of the catalog's skills."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from ....handlers.base.files import real_path
from ....handlers.catalog.catalog import Skill
from ....handlers.usage.alerts import recent_failures
from ....handlers.usage.attribution import SkillUsage, usage_by_skill
from ....handlers.usage.coverage import Coverage
from ....handlers.usage.unused import LEAST_DAYS, OfferHistory, UnusedRanking, rank_unused
from ...config.settings import Config
from ...store.database import Database
from ...store.usage import UsageRecords


class UsageLookup:
    """Finds one skill's uses without reading those of the others."""

    def __init__(self, database: Database, named: Callable[[str], Sequence[Skill]]) -> None:
        self._records = UsageRecords(database)
        self._named = named

    def of(self, skill: Skill, coverage: Mapping[str, Coverage]) -> SkillUsage:
        folders, namesakes = {skill.path}, []
        if skill.origin == "plugin":
            # Its earlier versions lay in other folders.
            folders |= self._folders_by_name[skill.name]
            namesakes = [each for each in self._named(skill.name) if each.path != skill.path]
        uses = [use for folder in folders for use in self._records.uses(folder)]
        uses.sort(key=lambda use: use.time)
        everyone = sorted([skill, *namesakes], key=lambda each: each.path)
        return usage_by_skill(everyone, uses, coverage)[skill.path]

    def count(self, skill: Skill) -> int:
        if skill.origin == "plugin":
            return len(self.of(skill, self._records.shown().coverage).uses)
        return self._records.count(skill.path)

    def script_failures(self, skill: Skill) -> int:
        """How many uses in a row its script has failed in, if it has stopped working."""
        if not self._records.has_failed_script(skill.path):
            return 0
        return len(recent_failures(skill.path, self._records.uses(skill.path)))

    @cached_property
    def _folders_by_name(self) -> defaultdict[str, set[Path]]:
        folders = defaultdict(set)
        for use in self._records.one_use_of_each_folder():
            folders[use.name].add(Path(use.folder))
        return folders


def find_unused(
    config: Config,
    database: Database,
    skills: Sequence[Skill],
    present: Collection[str],
    days: int = LEAST_DAYS,
) -> UnusedRanking:
    records = UsageRecords(database)
    coverage = records.coverage(config)
    usage = usage_by_skill(skills, records.uses(), coverage)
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

    history = OfferHistory(coverage, records.offers(), conversations)
    return rank_unused(skills, present, usage, history, days)
