"""Arranges the snapshot for the pages, with the suites that the config and the skills hold."""

import os
from collections import Counter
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
    names, skills = Counter(state.name for state in snapshot.skills), []
    for state in snapshot.skills:
        page = str(state.report.relative_to(config.reports_dir).with_suffix(".html"))
        view = SkillView(state, page, names[state.name] > 1, unused_days.get(state.id))
        _add_suites(view, suites)
        skills.append(view)
    items = _hand_out_concerns(database, snapshot, skills, suites)
    listed = [state.skill for state in snapshot.skills if state.is_listed]
    listings = [
        ListingCost.of(agent, listed, snapshot.budgets.get(agent)) for agent in snapshot.agents
    ]
    return LibraryView(items, skills, list(suites.values()), listings, ranking)


def _hand_out_concerns(
    database: Database, snapshot: Snapshot, skills: list[SkillView], suites: dict[str, SuiteView]
) -> list[ConcernView]:
    """Gives each view its concerns, and returns the index page's items, worst first."""
    topics = {FAILING.name, BROKEN.name, HELD.name}
    stored = ConcernTable(database).by_key().items()
    by_title = {each.title: suites.get(key.subject) for key, each in stored if key.topic in topics}

    def item(concern: Concern, skill: SkillView | None) -> ConcernView:
        suite, snoozed = by_title.get(concern.title), snapshot.snoozes.get(concern.slot)
        view = suite or skill
        made = ConcernView(concern, view and view.page, skill and skill.tag, snoozed)
        if suite:
            suite.items.append(made)
            suite.error = suite.error or (None if concern.report else str(concern.reason))
        return made

    items = [item(each, None) for each in snapshot.general_concerns]
    for skill in sorted(skills, key=lambda each: each.urgency):
        skill.items = [item(each, skill) for each in snapshot.concerns_about(skill.state)]
        items += skill.items if skill.state.may_ask else []
    return sorted(items, key=lambda each: -each.concern.severity)


def _suite_views(config: Config, database: Database) -> Iterator[SuiteView]:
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
