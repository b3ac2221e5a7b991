"""Switches skills on in the agents' settings."""

import click

from ...handlers.messages import t
from ..services.scope import Scope
from .options import complete_skill, dry_run_option, json_option, scope_options, yes_option
from .switching import agent_option, skills_named, switch


@click.command("enable", help=t("cli.enable"))
@click.argument("names", metavar="NAME...", nargs=-1, required=True, shell_complete=complete_skill)
@agent_option
@dry_run_option
@yes_option
@json_option
@scope_options
def command(scope: Scope, names: tuple[str, ...], agent: str | None, **how: bool) -> None:
    switch(scope.config, *skills_named(scope, names, agent), "on", agent, **how)
