"""Gathers the evidence about a skill, from what the lanes stored and what the caller knows."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from ...handlers.base.files import real_path
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.homes import Home
from ...handlers.catalog.skills import Library
from ...handlers.checks.finding import Finding
from ...handlers.feedback.evaluation import Evaluation
from ...handlers.skills.folders import is_skill, listing_error
from ...handlers.snapshot.health import Evidence, Health, assess
from ...handlers.suites.status import SuiteStatus
from ..lanes.usage.queries import UsageLookup
from ..store.checks import CheckRecords, key_of
from ..store.concerns import ConcernTable
from ..store.database import Database
from ..store.suites import SuiteRecords
from ..store.triggers import TriggerRecords
from ..store.versions import HARMFUL_EDIT


def former_folder(database: Database, library: Library, evaluation: Evaluation) -> Path | None:
    """Where a skill that the catalog lacks was, if it is known to be gone.

    Not to be found is not enough: a trial may lie in a project that is not watched, and a home
    with no skills folder may hold only a copy of another's registry.
    """
    name, records, home = evaluation.name, CheckRecords(database), _home_of(library, evaluation)
    if library.direct_folders(home, evaluation.origin):
        return None
    roots = [*records.folders.scopes(name), *records.departed_folders.scopes(name)]
    seen = [Path(root, name) for root in roots]
    if evaluation.on_trial:
        seen = [f for f in seen if not any(f.is_relative_to(h.skills) for h in library.homes)]
    elif evaluation.installed_path:
        seen = [Path(evaluation.installed_path)]
    else:
        seen = [folder for folder in seen if folder.is_relative_to(home.skills)]
        seen += [home.skills / name] if os.path.isdir(home.skills) else []
    if any(is_skill(folder) or listing_error(folder.parent) for folder in seen):
        return None
    return seen[0] if seen else None


def is_gone(database: Database, library: Library, evaluation: Evaluation) -> bool:
    """For commands: it scans for a skill that seems gone, which is too slow for the daemon."""
    if not former_folder(database, library, evaluation):
        return False
    return not owners(evaluation, by_name(library.catalog.skills)[evaluation.name])


def _home_of(library: Library, evaluation: Evaluation) -> Home:
    return next(each for each in library.homes if str(each.path) == evaluation.home)


def by_name(skills: Iterable[Skill]) -> defaultdict[str, list[Skill]]:
    named: defaultdict[str, list[Skill]] = defaultdict(list)
    for skill in skills:
        for name in skill.names:
            named[name].append(skill)
    return named


def owners(evaluation: Evaluation, namesakes: Sequence[Skill]) -> list[Skill]:
    """Those of the skills of its name that the evaluation's verdicts are about."""
    in_home = [s for s in namesakes if any(str(p.home) == evaluation.home for p in s.places)]
    if evaluation.on_trial:
        return [each for each in namesakes if any(p.project for p in each.places)] or in_home
    if installed := list(filter(evaluation.is_installed_as, namesakes)):
        return installed
    return in_home or [
        each for each in namesakes if each.origin != "project" and not each.places[0].home
    ]


class Assessor:
    """The caller gives the skills and the evaluations by name, as stored or as read just now.

    `present` is None while there is no whole catalog. `is_undone` says whether the edit that
    hurt a skill has been replaced since the daemon weighed it.
    """

    def __init__(
        self,
        database: Database,
        library: Library,
        present: Collection[str] | None,
        named: Callable[[str], Sequence[Skill]],
        evaluated: Callable[[Home, str], Evaluation | None],
        is_undone: Callable[[Skill], bool] = lambda _: False,
    ) -> None:
        self._database = database
        self._library = library
        self._present = present
        self._named = named
        self._evaluated = evaluated
        self._is_undone = is_undone
        self._triggers = TriggerRecords(database)
        self._usage = UsageLookup(database, named)

    def owners(self, evaluation: Evaluation) -> list[Skill]:
        return owners(evaluation, self._named(evaluation.name))

    def of_skill(self, skill: Skill, findings: Sequence[Finding] | None) -> Health:
        found = (self._evaluated(home, n) for home in self._library.homes for n in skill.names)
        evaluations = [e for e in found if e and skill.path in (s.path for s in self.owners(e))]
        suites = self._suites.get(skill.path, {})
        key = key_of(skill.folder)
        triggers = filter(
            None, [self._triggers.estimates.get(*key), self._triggers.probes.get(*key)]
        )
        harm = ConcernTable(self._database).get(HARMFUL_EDIT.key(skill.path))
        evidence = Evidence(
            agents=skill.agents,
            present=skill.agents if self._present is None else self._present,
            findings=findings,
            open_problems=sum(map(_open_problems, evaluations)),
            failing_suites=[name for name, each in suites.items() if each.named("FAIL")],
            trigger_regressions=sum(len(each.regressions) for each in triggers),
            script_failures=self._usage.script_failures(skill),
            harmful_edit=harm.title if harm and not self._is_undone(skill) else None,
            uses=self._usage.count(skill),
            ok_verdicts=sum(each.ok_count for each in evaluations),
            passing_suites=[name for name, each in suites.items() if each.result == "PASS"],
        )
        return assess(evidence)

    def of_history(self, evaluation: Evaluation) -> Health:
        """For a skill that is known by its verdicts, and has no folder in the catalog."""
        if self._present is None:
            return assess(Evidence(open_problems=_open_problems(evaluation)))
        if former_folder(self._database, self._library, evaluation):
            return assess(Evidence(folder="gone"))
        entry = evaluation.origin
        if self._library.direct_folders(_home_of(self._library, evaluation), entry):
            # It has appeared since the catalog was built.
            return assess(Evidence(open_problems=_open_problems(evaluation)))
        return assess(Evidence(folder="not_found"))

    @cached_property
    def _suites(self) -> dict[Path, dict[str, SuiteStatus]]:
        by_skill: dict[Path, dict[str, SuiteStatus]] = {}
        for name, status in SuiteRecords(self._database).statuses.within().items():
            by_skill.setdefault(real_path(status.skill), {})[name] = status
        return by_skill


def _open_problems(evaluation: Evaluation) -> int:
    """A registry can ask for a refinement, and a log hold a problem, that the history lacks."""
    is_unsettled = evaluation.pending_refinement or evaluation.promotion_held
    return max(evaluation.problem_count, int(is_unsettled))
