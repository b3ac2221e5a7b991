"""Installs a skill that has passed its trial."""

from dataclasses import replace

import click

from ...handlers.base.text import short_path
from ...handlers.catalog.skills import Library, Registration
from ...handlers.changes.promote import copy_in_the_way, plan_promotion
from ...handlers.messages import t
from ..config.settings import Config
from ..services.actions import current_report, promote_skill, recover_promotions, refuse_if_unready
from .options import scope_options, skill_argument, yes_option
from .output import confirm, say
from .scope import Scope


@click.command("promote", help=t("cli.promote"))
@skill_argument
@click.option("--force", is_flag=True, help=t("cli.force"))
@yes_option
@scope_options
def command(scope: Scope, name: str, force: bool, yes: bool) -> None:
    confirm_and_promote(scope.config, scope.library, scope.library.find(name), force=force, yes=yes)


def confirm_and_promote(
    config: Config, library: Library, skill: Registration, *, force: bool, yes: bool
) -> None:
    for line in recover_promotions(library):
        say(line)
    copies = plan_promotion(library, skill)
    installed = copy_in_the_way(copies)
    if installed and not (yes or force):
        # Refuse first, so as not to ask a question whose answer cannot matter.
        refuse_if_unready(current_report(config, library, replace(skill, folder=copies.source)))
        confirm(t("actions.replace", path=short_path(installed)), yes)
    say(promote_skill(config, library, skill, force=force))
