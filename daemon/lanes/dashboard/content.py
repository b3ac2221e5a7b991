"""Gathers from the database what the pages show, apart from the events."""

from collections import Counter
from pathlib import Path

from msgspec import structs

from ....handlers.base.text import command_line
from ....handlers.messages import joined
from ....handlers.notify.notice import Concern, Severity
from ....handlers.reports.html.overview import ListingCost, Overview
from ....handlers.reports.html.views import Item, SkillView, SuiteView
from ....handlers.reports.paths import skill_report
from ....handlers.usage.attribution import usage_by_skill
from ...attention.snoozes import snoozed_slots
from ...config.settings import Config
from ...services.skill_reports import SkillReports
from ...store.checks import StoredCatalog
from ...store.concerns import ConcernTable
from ...store.database import Database
from ...store.usage import UsageRecords
from ..usage.queries import find_unused
from .suites import add_suites, suite_views
from .versions import add_versions

_HERE = Path()
_UNWELL = {"broken": Severity.CRITICAL, "attention": Severity.WARNING}

# By the home's path, and the skill's name.
Skills = dict[tuple[str | None, str | None], SkillView]


def gather_content(config: Config, database: Database) -> Overview:
    stored = StoredCatalog(database)
    catalog, agents, budgets = stored.all(), stored.present.get() or [], stored.budgets.get() or {}
    suites = {suite.name: suite for suite in suite_views(config, database)}
    skills = _skills(SkillReports(database, config.library()), agents)
    add_suites(skills.values(), suites.values())
    ranking = find_unused(config, database, catalog, agents)
    usage = usage_by_skill(catalog, UsageRecords(database).uses(), ranking.coverage)
    unused_days = {each.skill.path: each.days for each in ranking.unused}
    for skill in skills.values():
        add_versions(database, skill)
        if skill.own and skill.report.usage:
            skill.uses = usage[skill.own.path].uses
            skill.unused_days = unused_days.get(skill.own.path)
    items = _hand_out_concerns(database, skills, suites)
    items += filter(None, map(_untold_fault, skills.values()))
    gravity = {skill.page: skill.gravity for skill in skills.values()}
    items.sort(key=lambda item: (-item.concern.severity, gravity.get(item.page or "", 0)))
    listings = [ListingCost.of(agent, catalog, budgets.get(agent)) for agent in agents]
    return Overview(items, list(skills.values()), list(suites.values()), listings, ranking)


def _hand_out_concerns(
    database: Database, skills: Skills, suites: dict[str, SuiteView]
) -> list[Item]:
    """Gives each view its concerns, and returns them all, worst first."""
    snoozes = snoozed_slots(database)

    def badness(concern: Concern) -> tuple[int, float, str]:
        skill = skills.get((concern.home, concern.skill))
        points = skill.report.evaluation.quality_score if skill else None
        # Among equals, what has no score comes first: it may be a fault in the daemon's own input.
        return -concern.severity, -1 if points is None else points, str(concern.title)

    items = []
    concerns = ConcernTable(database).by_key().items()
    for key, concern in sorted(concerns, key=lambda pair: badness(pair[1])):
        skill = skills.get((concern.home, concern.skill))
        view = skill or (suites.get(key.subject) if concern.kind == "suite" else None)
        home = skill.home if skill and skill.has_namesake else None
        if skill and concern.kind == "check" and skill.report.health.value == "broken":
            concern = structs.replace(concern, severity=Severity.CRITICAL)
        item = Item(concern, view.page if view else None, home, snoozes.get(concern.slot))
        items.append(item)
        if view:
            view.items.append(item)
    for suite in suites.values():
        broken = (str(each.concern.reason) for each in suite.items if not each.concern.report)
        suite.error = suite.error or next(broken, None)
    for skill in skills.values():
        for suite in skill.suites:
            skill.items.extend(suite.items)
        skill.items.sort(key=lambda item: -item.concern.severity)
    return items


def _untold_fault(skill: SkillView) -> Item | None:
    """Not all that is wrong with a skill raises a concern, but the first screen must name it."""
    health = skill.report.health
    if health.value not in _UNWELL or any(item.concern.severity for item in skill.items):
        return None
    concern = Concern(
        kind="check",
        severity=_UNWELL[health.value],
        title=joined([skill.name]),
        reason=health.reason,
        command=command_line("list", skill.address),
    )
    return Item(concern, skill.page, skill.home if skill.has_namesake else None)


def _skills(stored: SkillReports, agents: list[str]) -> Skills:
    skills: Skills = {}
    for home, name in stored.all_keys():
        if report := stored.get(home, name):
            page = str(skill_report(_HERE, home, name, ".html"))
            skills[str(home.path), name] = SkillView(report, home.label, page, agents)
    names = Counter(name for _, name in skills)
    for skill in skills.values():
        skill.has_namesake = names[skill.name] > 1
    return skills
