"""Arranges the snapshot for the pages, with the suites that the config and the skills hold."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...handlers.base.files import real_path
from ...handlers.base.text import command_line, short_path
from ...handlers.evals.cases import find_evals
from ...handlers.messages import t
from ...handlers.notify.notice import Concern
from ...handlers.reports.html.overview import LibraryView, ListingCost
from ...handlers.reports.html.views import ConcernView, SkillView, SuiteView
from ...handlers.reports.paths import suite_report
from ...handlers.snapshot.snapshot import Snapshot
from ...handlers.suites.places import fixtures_inside, own_command
from ..config.settings import Config
from ..store.concerns import ConcernTable
from ..store.database import Database
from ..store.suites import BROKEN, FAILING, HELD, SuiteRecords
from .usage.unused import find_unused

_HERE = Path()


def overview_of(config: Config, database: Database, snapshot: Snapshot) -> LibraryView:
    suites = {suite.name: suite for suite in _suite_views(config, database)}
    ranking = find_unused(config, database, snapshot)
    unused_days = {each.skill.id: each.days for each in ranking.unused}
    skills = []
    for state in snapshot.skills:
        page = str(state.report.relative_to(config.reports_dir).with_suffix(".html"))
        view = SkillView(state, page, unused_days.get(state.id))
        _add_suites(view, suites)
        skills.append(view)
    suite_pages = _hand_out_concerns(database, snapshot, skills, suites)
    listed = [state.skill for state in snapshot.skills if state.is_listed]
    return LibraryView(
        todo=snapshot.todo,
        suite_pages=suite_pages,
        snoozes=snapshot.snoozes,
        agents=snapshot.agents,
        skills=skills,
        suites=list(suites.values()),
        listings=[ListingCost.of(a, listed, snapshot.budgets.get(a)) for a in snapshot.agents],
        ranking=ranking,
    )


def _hand_out_concerns(
    database: Database, snapshot: Snapshot, skills: list[SkillView], suites: dict[str, SuiteView]
) -> dict[str, str]:
    """Gives each view its concerns, and returns the suites' pages for those about no skill."""
    topics = {FAILING.name, BROKEN.name, HELD.name}
    stored = ConcernTable(database).by_key().items()
    by_title = {each.title: suites.get(key.subject) for key, each in stored if key.topic in topics}

    def item(concern: Concern) -> ConcernView:
        suite = by_title.get(concern.title)
        made = ConcernView(concern, suite and suite.page, snapshot.snoozes.get(concern.slot))
        if suite:
            suite.items.append(made)
            suite.error = suite.error or (None if concern.report else str(concern.reason))
        return made

    general = list(map(item, snapshot.general_concerns))
    for skill in skills:
        skill.items = list(map(item, snapshot.concerns_about(skill.state)))
    return {each.concern.slot: each.page for each in general if each.page}


def _suite_views(config: Config, database: Database) -> Iterator[SuiteView]:
    records = SuiteRecords(database)
    sound, broken = config.suites()
    statuses = records.statuses.within()
    for name in dict.fromkeys([*sound, *broken, *records.own_suites()]):
        suite, status = sound.get(name), statuses.get(name)
        report = suite_report(config.reports_dir, name)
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
            report=short_path(report) if report.is_file() else None,
        )
        if suite:
            view.skill = str(suite.skill)
            if not os.path.isdir(suite.skill):
                view.error = t("suite.skill_gone", path=short_path(suite.skill))
            view.schedule, view.on_change = suite.schedule, suite.on_change
        elif status and name not in broken:
            view.command = own_command(status.skill, evals=is_evals)
        yield view


def _add_suites(skill: SkillView, suites: dict[str, SuiteView]) -> None:
    """Gives a skill its suites, and notes the suites in its folder that have never been run."""
    state, folder = skill.state, skill.state.skill.path
    for name, suite in suites.items():
        if name in state.suites or (suite.skill and real_path(suite.skill) == folder):
            skill.suites.append(suite)
            suite.skill_page, suite.stale = skill.page, name in state.stale_suites
    kinds = {suite.is_evals for suite in skill.suites}
    if state.is_listed and True not in kinds and (evals := find_evals(folder)):
        skill.unrun_suites[os.path.relpath(evals, folder)] = own_command(folder, evals=True)
    if state.is_listed and False not in kinds and (fixtures := fixtures_inside(folder)):
        skill.unrun_suites[str(fixtures.relative_to(folder))] = own_command(folder, evals=False)
