"""Installs a skill that has passed its trial."""

import click

from ...handlers.base.text import short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.promote import plan_promotion
from ...handlers.messages import t
from ..services.actions import (
    promote_skill,
    recover_promotions,
    refuse_if_unready,
    skill_to_promote,
)
from ..services.current import CurrentEvidence
from ..services.scope import Scope
from .options import scope_options, skill_argument, yes_option
from .output import confirm, say
from .scope import evidence_in


@click.command("promote", help=t("cli.promote"))
@skill_argument
@click.option("--force", is_flag=True, help=t("cli.force"))
@yes_option
@scope_options
def command(scope: Scope, name: str, force: bool, yes: bool) -> None:
    with evidence_in(scope) as evidence:
        confirm_and_promote(evidence, skill_to_promote(evidence, name), force=force, yes=yes)


def confirm_and_promote(evidence: CurrentEvidence, skill: Skill, *, force: bool, yes: bool) -> None:
    for line in recover_promotions(evidence.library):
        say(line)
    copies = plan_promotion(evidence.library, evidence.ledger.history(skill))
    if copies.is_in_the_way and not (yes or force):
        # Refuse first, so as not to ask a question whose answer cannot matter.
        refuse_if_unready(evidence.state(skill))
        confirm(t("actions.replace", path=short_path(copies.installed)), yes)
    say(promote_skill(evidence, skill, copies, force=force))
