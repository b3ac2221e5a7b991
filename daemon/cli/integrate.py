"""Installs skillwarden's own skill and start-of-session hook into the agents, or removes them."""

from collections.abc import Callable
from pathlib import Path

import click

from ...handlers.agents.agent import Agent
from ...handlers.base.errors import WardenError
from ...handlers.catalog.scanner import NOWHERE
from ...handlers.changes.integrate import (
    has_hook,
    has_plugin,
    has_skill,
    integrations,
    plan_install,
    plan_removal,
)
from ...handlers.changes.journal import Journal
from ...handlers.messages import message, t
from ..services.scope import Scope
from ..services.start_review import take_baseline
from ..store.starts import StartFiles
from .changing import confirm_and_apply, undo_hint
from .options import dry_run_option, json_option, yes_option
from .output import print_json, say, warn
from .scope import evidence_in, whole_scope

_CHOICE = click.Choice([agent.name for agent in integrations()])


@click.command("integrate", help=t("cli.integrate"))
@click.option("--agent", "names", type=_CHOICE, multiple=True, help=t("integrate.agent"))
@click.option("--remove", is_flag=True, help=t("integrate.remove"))
@dry_run_option
@yes_option
@json_option
def command(names: tuple[str, ...], remove: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    scope, show = whole_scope(), warn if as_json else say
    config = scope.config
    agents = [agent for agent in integrations() if agent.name in names or not names]
    if remove:
        change = plan_removal(agents, Journal(config.journal_dir))
    else:
        agents = _in_need(scope, agents, show, is_chosen=bool(names))
        change = plan_install(agents)
    change_id = confirm_and_apply(config, change, yes=yes, dry_run=dry_run, as_json=as_json)
    if not change:
        show(t("integrate.nothing_to_remove" if remove else "integrate.in_place"))
    elif change_id and remove:
        for agent in agents:
            StartFiles(config.state_dir, agent).forget()
        show(f"{t('integrate.removed')} {undo_hint(change_id)}")
    elif change_id:
        titles = ", ".join(agent.title for agent in agents)
        show(f"{t('integrate.done', agents=titles)}\n{undo_hint(change_id)}")
        _prepare_first_starts(scope, agents, show)
    for agent in () if remove else agents:
        if note := integrations()[agent].note(agent.current_home()):
            show(str(note))
    if as_json:
        states = [{"agent": a.name, "skill": has_skill(a), "hook": has_hook(a)} for a in agents]
        print_json({"change": change_id, "agents": states})


def _in_need(
    scope: Scope, agents: list[Agent], show: Callable[[str], None], *, is_chosen: bool
) -> list[Agent]:
    """Leaves out the agents that the person lacks, and those that have the plugin."""
    if not (agents := [each for each in agents if is_chosen or each.current_home().is_dir()]):
        raise WardenError(message("integrate.no_agent"))
    served = [each for each in agents if has_plugin(each, scope.library.catalog)]
    for agent in served:
        show(t("integrate.has_plugin", agent=agent.title))
    return [each for each in agents if each not in served]


def _prepare_first_starts(scope: Scope, agents: list[Agent], show: Callable[[str], None]) -> None:
    with evidence_in(Scope(scope.config, scope.here)) as evidence:
        todo = evidence.snapshot().todo
    for agent in agents:
        take_baseline(scope.config, agent, [NOWHERE, Path.cwd()])
    if todo:
        show(t("integrate.already", count=len(todo)))
