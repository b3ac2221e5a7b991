"""Every skill as it is on disk now, with its health. No daemon is needed."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...handlers.base.files import real_path
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.skills import Library, Registration
from ...handlers.checks.checker import check_skills
from ...handlers.checks.finding import Finding
from ...handlers.checks.placement import Placements
from ...handlers.feedback.batch import evaluate_skills
from ...handlers.feedback.evaluation import Evaluation, evaluate
from ...handlers.feedback.pairing import Unpaired
from ...handlers.feedback.rules import recommend
from ...handlers.reports.inventory import Row
from ...handlers.snapshot.health import Health
from ...handlers.usage.summary import UseCount
from ..config.settings import Config
from ..lanes.checks.examiner import Examiner
from ..lanes.usage.queries import UsageLookup
from ..lanes.versions.undoing import is_undone
from ..store.checks import CheckRecords, key_of
from ..store.database import Database
from ..store.usage import UsageRecords
from .health import Assessor, by_name, former_folder


class Survey:
    def __init__(self, config: Config, library: Library, database: Database) -> None:
        self._settings = config.checks
        self._library = library
        self._database = database
        self.catalog = library.catalog
        self._placements = Placements(self.catalog, config.checks.agents)
        registrations, self.unreadable = library.registered()
        self._evaluations = _evaluate(registrations)
        named = by_name(self.catalog.skills).__getitem__
        self._usage = UsageLookup(database, named)
        self._coverage = UsageRecords(database).coverage(config)
        self._assessor = Assessor(
            database,
            library,
            self.catalog.present,
            named,
            lambda home, name: self._evaluations.get((str(home.path), name)),
            lambda skill: is_undone(config, database, skill.path),
        )

    def rows(self, skills: Sequence[Skill]) -> list[Row]:
        health = self._health(skills)
        return [Row(s.name, s.path, s.origin, health[s.path], s, self._tally(s)) for s in skills]

    def missing(self) -> list[Row]:
        """The registered skills that have no folder."""
        rows = []
        for each in self._evaluations.values():
            health = None if self._assessor.owners(each) else self._assessor.of_history(each)
            if health and health.value == "missing":
                folder = former_folder(self._database, self._library, each)
                if not folder and not each.on_trial:
                    folder = Path(each.home, "skills", each.name)
                path = folder and real_path(folder.parent) / folder.name
                rows.append(
                    Row(each.name, path, "project" if each.on_trial else "personal", health)
                )
        return rows

    def health_of(self, evaluations: Sequence[Evaluation]) -> list[Health]:
        owners = [self._assessor.owners(each) for each in evaluations]
        health = self._health([skills[0] for skills in owners if skills])
        return [
            health[skills[0].path] if skills else self._assessor.of_history(each)
            for each, skills in zip(evaluations, owners, strict=True)
        ]

    def usage_of(self, evaluation: Evaluation) -> UseCount | None:
        return next(map(self._tally, self._assessor.owners(evaluation)), None)

    def _tally(self, skill: Skill) -> UseCount | None:
        return self._usage.of(skill, self._coverage).tally(self._coverage)

    def _health(self, skills: Sequence[Skill]) -> dict[Path, Health]:
        findings = self._findings(skills)
        return {each.path: self._assessor.of_skill(each, findings[each.path]) for each in skills}

    def _findings(self, skills: Sequence[Skill]) -> dict[Path, list[Finding]]:
        """The daemon's where they still hold. For the rest, only what bears on health is sought."""
        settings, stored = self._settings, CheckRecords(self._database).folders
        findings: dict[Path, list[Finding]] = {}
        placements = {skill.path: self._placements.of(skill) for skill in skills}
        for skill in skills:
            record = stored.get(*key_of(skill.folder))
            if record and Examiner(skill, placements[skill.path], settings).confirms(record):
                findings[skill.path] = record.checked.findings
        stale = [skill for skill in skills if skill.path not in findings]
        fresh = check_skills(
            stale, [placements[each.path] for each in stale], settings, only_serious=True
        )
        for skill, checked in zip(stale, fresh, strict=True):
            findings[skill.path] = checked.findings
        return findings


def _evaluate(skills: Iterable[Registration]) -> dict[tuple[str, str], Evaluation]:
    """Without their metrics, as a log is long and bears on health only by holding a promotion."""
    now, evaluations = time.time(), []
    promotable = []
    for skill in skills:
        if recommend(skill.entry) == "promote":
            promotable.append(skill)
        else:
            evaluations.append(evaluate(skill.home, skill.entry, [], Unpaired([], []), now))
    evaluations += [each for _, each in evaluate_skills(promotable).evaluations]
    return {(each.home, each.name): each for each in evaluations}
