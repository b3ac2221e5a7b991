"""Installs a skill that has passed its trial."""

import click

from ...handlers.base.text import one_line, short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.promote import plan_promotion, plan_staying
from ...handlers.messages import t
from ..services.actions import describe_promotion, prepare_promotion, skill_to_promote
from ..services.changes import apply_change
from ..services.current import CurrentEvidence
from ..services.scope import Scope
from .changing import confirm_and_apply, undo_hint
from .options import scope_options, skill_argument, yes_option
from .output import say
from .scope import evidence_in


@click.command("promote", help=t("cli.promote"))
@skill_argument
@click.option("--force", is_flag=True, help=t("cli.force"))
@click.option("--never", is_flag=True, help=t("actions.never_option"))
@yes_option
@scope_options
def command(scope: Scope, name: str, force: bool, never: bool, yes: bool) -> None:
    if force and never:
        raise click.UsageError(t("actions.force_or_never"))
    with evidence_in(scope) as evidence:
        skill = skill_to_promote(evidence, name)
        if not never:
            confirm_and_promote(evidence, skill, force=force, yes=yes)
            return
        change_id = apply_change(scope.config, plan_staying(evidence.ledger.history(skill)))
    say(t("actions.stays", name=one_line(skill.name)))
    if change_id:
        say(undo_hint(change_id))


def confirm_and_promote(evidence: CurrentEvidence, skill: Skill, *, force: bool, yes: bool) -> None:
    copies = plan_promotion(evidence.library, evidence.ledger.history(skill))
    promotion = prepare_promotion(evidence, copies, force=force)
    # Naming the skill is consent to a new copy, but not to replacing one.
    if copies.is_in_the_way:
        question = t("actions.replace", path=short_path(copies.installed))
        change_id = confirm_and_apply(
            evidence.config,
            promotion.change,
            question,
            yes=yes or force,
            from_pipe=True,
            skills=promotion.written,
            cause="promote",
        )
    else:
        change_id = apply_change(evidence.config, promotion.change, promotion.written, "promote")
    say(describe_promotion(evidence, promotion, change_id))
