"""The views of the suites, whether they are in the config or lie with their skill."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from ....handlers.base.files import real_path
from ....handlers.base.text import command_line
from ....handlers.evals.cases import find_evals
from ....handlers.reports.html.views import SkillView, SuiteView
from ....handlers.reports.paths import suite_report
from ....handlers.suites.places import fixtures_inside, own_command
from ...config.settings import Config
from ...store.database import Database
from ...store.suites import SuiteRecords

_HERE = Path()


def suite_views(config: Config, database: Database) -> Iterator[SuiteView]:
    records = SuiteRecords(database)
    sound, broken = config.suites()
    statuses = records.statuses.within()
    for name in dict.fromkeys([*sound, *broken, *records.own_suites()]):
        suite, status, report = sound.get(name), statuses.get(name), suite_report(_HERE, name)
        is_evals = bool(suite.evals if suite else status and status.evals)
        view = SuiteView(
            name=name,
            page=str(suite_report(_HERE, name, "index.html")),
            status=status,
            history=sorted(records.history.within(name).values(), key=lambda run: run.time),
            command=command_line("suite", "run", name, *([] if is_evals else ["--all"])),
            skill=status.skill if status else None,
            is_evals=is_evals,
            error=str(broken[name]) if name in broken else None,
            report=str(report) if (config.reports_dir / report).is_file() else None,
        )
        if suite:
            view.skill = str(suite.skill)
            view.schedule, view.on_change = suite.schedule, suite.on_change
        elif status and name not in broken:
            view.command = own_command(status.skill, evals=is_evals)
        yield view


def add_suites(skills: Iterable[SkillView], suites: Iterable[SuiteView]) -> None:
    """Gives each skill its suites, and notes those in its folder that have never been run."""
    by_folder: dict[Path, list[SuiteView]] = defaultdict(list)
    for suite in suites:
        if suite.skill:
            by_folder[real_path(suite.skill)].append(suite)
    for skill in skills:
        skill.suites = [suite for each in skill.report.skills for suite in by_folder[each.path]]
        for suite in skill.suites:
            suite.skill_page = suite.skill_page or skill.page
            suite.stale = suite.name in skill.report.stale_suites
        if skill.own:
            skill.unrun_suites = dict(_unrun(skill.own.path, by_folder[skill.own.path]))


def _unrun(folder: Path, known: list[SuiteView]) -> Iterator[tuple[str, str]]:
    kinds = {suite.is_evals for suite in known}
    if True not in kinds and (evals := find_evals(folder)):
        yield os.path.relpath(evals, folder), own_command(folder, evals=True)
    if False not in kinds and (fixtures := fixtures_inside(folder)):
        yield str(fixtures.relative_to(folder)), own_command(folder, evals=False)
