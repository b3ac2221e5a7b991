"""Lists every skill, with its health and how each agent sees it."""

from pathlib import Path

import click
from msgspec import structs

from ...handlers.agents.registry import AGENTS, NAMES
from ...handlers.base.errors import WardenError
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.library import Library
from ...handlers.catalog.names import skills_called, unknown
from ...handlers.messages import message, t
from ...handlers.reports.inventory import seen_by, state_as_json
from ...handlers.reports.inventory_text import render_account, render_inventory
from ...handlers.reports.unused_text import render_unused, unused_as_json
from ...handlers.snapshot.snapshot import SkillState
from ...handlers.usage.unused import LEAST_DAYS, UnusedRanking
from ..services.current import CurrentEvidence
from ..services.scope import Scope
from ..services.usage.unused import find_unused
from ..services.versions import was_deleted
from .options import json_option, optional_skill, scope_options
from .output import CANNOT_EVALUATE, print_json, say, show_error, warn
from .scope import evidence_in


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
    with evidence_in(scope) as evidence:
        catalog, ranking = evidence.catalog, None
        rows = evidence.states(_named(evidence, name) if name else _all(evidence, agent))
        if unused:
            snapshot = evidence.snapshot()
            ranking = find_unused(evidence.config, evidence.database, snapshot, days or LEAST_DAYS)
    unreadable = [*evidence.files.unreadable_registries.values(), *catalog.unlistable().values()]
    here = scope.project or Path.cwd()
    for path, cause in catalog.faults.items():
        warn(t("list.unreadable_settings", path=one_line(short_path(path)), cause=cause))
    if ranking:
        _show_unused(ranking, rows, agent, evidence.library, as_json)
    elif as_json:
        offered = [row for row in rows if name or not agent or seen_by(row, agent).offered]
        print_json([state_as_json(row) for row in offered])
    elif name:
        agents = [agent] if agent else catalog.present or NAMES
        say("\n\n".join(render_account(row, agents, catalog) for row in rows))
    elif rows:
        say(render_inventory(rows, catalog, [agent] if agent else catalog.present or NAMES, here))
    else:
        say(t("list.nothing"))
    for error in unreadable:
        show_error(error)
    if unreadable:
        raise SystemExit(CANNOT_EVALUATE)


def _show_unused(
    ranking: UnusedRanking,
    rows: list[SkillState],
    agent: str | None,
    library: Library,
    as_json: bool,
) -> None:
    """Lists the unused skills. Every agent's uses count, even if one agent was chosen."""
    present = library.catalog.present
    chosen = {row.path: row for row in rows if not agent or seen_by(row, agent).offered}
    unused = [each for each in ranking.unused if each.skill.path in chosen]
    if as_json:
        from ...handlers.changes.switches import settings_to_merge

        skills = [each.skill for each in unused]
        switches = {each: settings_to_merge(library, skills, AGENTS[each]) for each in present}
        print_json(
            [state_as_json(chosen[e.skill.path]) | unused_as_json(e, switches) for e in unused]
        )
        return
    doubts = {path: doubt for path, doubt in ranking.doubts.items() if path in chosen}
    say(render_unused(structs.replace(ranking, unused=unused, doubts=doubts), present))


def _all(evidence: CurrentEvidence, agent: str | None) -> list[Skill]:
    if agent:
        return [each for each in evidence.catalog.skills if each.agents[agent].cause != "unread"]
    return evidence.skills()


def _named(evidence: CurrentEvidence, name: str) -> list[Skill]:
    """Returns every skill that the name could mean, unless --home or --workspace picks some."""
    # A shell that completes a folder's name leaves a slash after it.
    skills, scope, wanted = evidence.skills(), evidence.scope, name.rstrip("/")
    found = [each for each in skills if wanted in _names(each)] or skills_called(skills, name)
    if found:
        return scope.matches(wanted, found) if scope.home or scope.project else found
    if was_deleted(evidence.config, evidence.catalog.skills, name):
        command = command_line("history", wanted)
        raise WardenError(message("list.deleted", name=one_line(wanted), command=command))
    raise unknown(wanted, skills)


def _names(skill: Skill) -> set[str | None]:
    shown = (seen.name for seen in skill.agents.values())
    return {*skill.names, skill.folder.name, skill.declared_name, *shown}
