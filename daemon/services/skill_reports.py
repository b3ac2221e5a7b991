"""Gathers what is stored about a skill. There is one report for each name in each home."""

import time

from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.homes import Home
from ...handlers.catalog.skills import Library
from ...handlers.feedback.evaluation import Evaluation, evaluate
from ...handlers.feedback.pairing import Unpaired
from ...handlers.feedback.registry import LOCAL, WORKSPACE, Entry
from ...handlers.reports.skill_report import SkillReport
from ...handlers.snapshot.health import Health
from ..lanes import classes_in
from ..store.checks import CheckRecords, key_of
from ..store.database import Database
from ..store.feedback import FeedbackRecords
from .health import Assessor, owners
from .section import Section

_SECTIONS = classes_in("section", Section)


class SkillReports:
    def __init__(self, database: Database, library: Library) -> None:
        self._library = library
        self._checks = CheckRecords(database)
        self._catalog = self._checks.catalog
        self._evaluations = FeedbackRecords(database).evaluations
        self._sections = [section(database) for section in _SECTIONS]
        self._assessor = Assessor(
            database,
            library,
            self._catalog.present.get(),
            self._catalog.named,
            lambda home, name: self._evaluations.get(str(home.path), name),
        )

    def all_keys(self) -> list[tuple[Home, str]]:
        """The home and the name of every report."""
        homes = self._library.homes
        evaluated = [(home, n) for home in homes for n in self._evaluations.names(str(home.path))]
        on_disk = [key for skill in self._catalog.all() for key in self.keys_of(skill)]
        return list(dict.fromkeys([*evaluated, *on_disk]))

    def keys_of(self, skill: Skill) -> list[tuple[Home, str]]:
        """The reports that cover the skill: one in each home that has its verdicts, or else one."""
        homes = self._library.homes
        installed = [(h, p.name) for p in skill.places for h in homes if p.home == h.path]
        candidates = installed or [(home, skill.name) for home in homes]
        known = [(h, n) for h, n in candidates if self._evaluations.has(str(h.path), n)]
        # A promotion leaves the verdicts in their home, wherever it puts the folder.
        for home in homes if installed else ():
            evaluation = self._evaluations.get(str(home.path), skill.name)
            if evaluation and evaluation.is_installed_as(skill) and (home, skill.name) not in known:
                known.append((home, skill.name))
        if known:
            return known
        if installed or not homes:
            return installed[:1]
        # A project's copy of an installed skill is reported with it.
        taken = {place.home for each in self._catalog.named(skill.name) for place in each.places}
        shared = [(home, name) for home, name in candidates if home.path in taken]
        return shared[:1] or [(self._library.home_for(skill.folder.parent), skill.name)]

    def get(self, home: Home, name: str) -> SkillReport | None:
        skills = [each for each in self._catalog.named(name) if (home, name) in self.keys_of(each)]
        evaluation = self._evaluations.get(str(home.path), name)
        if evaluation is None:
            if not skills:
                return None
            in_projects = all(skill.origin == "project" for skill in skills)
            entry = Entry(name, source_repo=WORKSPACE if in_projects else LOCAL)
            evaluation = evaluate(home, entry, [], Unpaired([], []), time.time())
        own = owners(evaluation, skills)
        skills.sort(key=lambda skill: skill not in own)
        by_folder = {str(skill.folder): self._health(skill) for skill in skills}
        if own or (not _has_history(evaluation) and skills):
            health = by_folder.pop(str(skills[0].folder))
        else:
            health = self._assessor.of_history(evaluation)
        report = SkillReport(evaluation, skills, health=health, copies=by_folder)
        for section in self._sections:
            section.fill(report)
        return report

    def _health(self, skill: Skill) -> Health:
        record = self._checks.folders.get(*key_of(skill.folder))
        return self._assessor.of_skill(skill, record.checked.findings if record else None)


def _has_history(evaluation: Evaluation) -> bool:
    return bool(evaluation.total_feedback or evaluation.metrics.total_executions)
