"""Lists every skill, with its health and how each agent sees it."""

from pathlib import Path

import click
from msgspec import structs

from ...handlers.agents.registry import NAMES
from ...handlers.base.errors import WardenError, did_you_mean
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.naming import skills_called
from ...handlers.messages import message, t
from ...handlers.reports.inventory import Row, row_as_json
from ...handlers.reports.inventory_text import render_account, render_inventory
from ...handlers.reports.unused_text import render_unused, unused_as_json
from ...handlers.usage.unused import LEAST_DAYS, UnusedRanking
from ..config.settings import Config
from ..lanes.usage.queries import find_unused
from ..services.survey import Survey
from ..services.versions import was_deleted
from ..store.database import reading
from .catching_up import with_usage
from .options import json_option, optional_skill, scope_options
from .output import CANNOT_EVALUATE, print_json, say, show_error, warn
from .scope import Scope


@click.command("list", help=t("cli.list"))
@optional_skill(help=t("cli.only_skill"))
@click.option("--agent", type=click.Choice(NAMES), help=t("cli.list_agent"))
@click.option("--unused", is_flag=True, help=t("cli.list_unused"))
@click.option("--days", type=click.IntRange(1, 1_000_000), help=t("cli.list_days", days=LEAST_DAYS))
@json_option
@scope_options
def command(
    scope: Scope,
    name: str | None,
    agent: str | None,
    unused: bool,
    days: int | None,
    as_json: bool,
) -> None:
    if days and not unused:
        raise click.UsageError(t("unused.days_alone"))
    scope = with_usage(scope)
    here = scope.workspace or Path.cwd()
    with reading(scope.config.state_dir) as database, database.snapshot():
        survey = Survey(scope.config, scope.library, database)
        rows = _named(survey, name, scope.config) if name else _all(survey, agent)
        catalog, ranking = survey.catalog, None
        if unused:
            skills, present = catalog.skills, catalog.present
            ranking = find_unused(scope.config, database, skills, present, days or LEAST_DAYS)
    for path, cause in catalog.faults.items():
        warn(t("list.unreadable_settings", path=one_line(short_path(path)), cause=cause))
    if ranking:
        _show_unused(ranking, rows, agent, catalog.present, as_json)
    elif as_json:
        offered = [row for row in rows if name or not agent or row.seen_by(agent).offered]
        print_json([row_as_json(row) for row in offered])
    elif name:
        agents = [agent] if agent else NAMES
        say("\n\n".join(render_account(row, agents, catalog.present) for row in rows))
    elif rows:
        say(render_inventory(rows, catalog, [agent] if agent else catalog.present or NAMES, here))
    else:
        say(t("list.nothing"))
    for error in survey.unreadable.values():
        show_error(error)
    if survey.unreadable:
        raise SystemExit(CANNOT_EVALUATE)


def _show_unused(
    ranking: UnusedRanking, rows: list[Row], agent: str | None, present: list[str], as_json: bool
) -> None:
    """Every agent's uses count, also when only one agent's skills are shown."""
    chosen = {row.path: row for row in rows if not agent or row.seen_by(agent).offered}
    unused = [each for each in ranking.unused if each.skill.path in chosen]
    if as_json:
        print_json([row_as_json(chosen[e.skill.path]) | unused_as_json(e) for e in unused])
        return
    doubts = {path: doubt for path, doubt in ranking.doubts.items() if path in chosen}
    say(render_unused(structs.replace(ranking, unused=unused, doubts=doubts), present))


def _all(survey: Survey, agent: str | None) -> list[Row]:
    skills = survey.catalog.skills
    if agent:
        return survey.rows([each for each in skills if each.agents[agent].cause != "unread"])
    return survey.rows(skills) + survey.missing()


def _named(survey: Survey, name: str, config: Config) -> list[Row]:
    """Every skill that goes by the name, or else the one at that path."""
    skills, missing = survey.catalog.skills, survey.missing()
    # A shell that completes a folder's name leaves a slash after it.
    wanted = name.rstrip("/")
    # Unlike other commands, this one shows all that the name could mean.
    chosen = [each for each in skills if wanted in _names(each)]
    rows = survey.rows(chosen or skills_called(skills, name))
    rows += [row for row in missing if row.name == wanted]
    if not rows and was_deleted(config, skills, name):
        command = command_line("history", wanted)
        raise WardenError(message("list.deleted", name=one_line(wanted), command=command))
    if not rows:
        nearest = did_you_mean(wanted, [each.name for each in (*skills, *missing)])
        raise WardenError(message("library.unknown_skill", name=one_line(name), nearest=nearest))
    return rows


def _names(skill: Skill) -> set[str | None]:
    shown = (seen.name for seen in skill.agents.values())
    return {*skill.names, skill.folder.name, skill.declared_name, *shown}
