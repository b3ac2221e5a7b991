"""Switches skills off in the agents' settings."""

import click

from ...handlers.base.text import command_line
from ...handlers.catalog.catalog import Skill
from ...handlers.messages import t
from ...handlers.snapshot.listings import in_listings, step_for_unused
from ...handlers.usage.unused import LEAST_DAYS
from ..services.current import CurrentEvidence
from ..services.scope import Scope
from ..services.usage.unused import find_unused
from .options import complete_skill, dry_run_option, json_option, scope_options, yes_option
from .output import warn
from .scope import evidence_in
from .switching import agent_option, skills_named, switch


@click.command("disable", help=t("cli.disable"))
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=complete_skill)
@click.option("--unused", is_flag=True, help=t("switch.unused_option"))
@click.option("--days", type=click.IntRange(1, 1_000_000), help=t("cli.list_days", days=LEAST_DAYS))
@click.option("--to-fit", is_flag=True, help=t("switch.to_fit_option"))
@click.option("--name-only", is_flag=True, help=t("switch.name_only_option"))
@agent_option
@dry_run_option
@yes_option
@json_option
@scope_options
def command(
    scope: Scope,
    names: tuple[str, ...],
    unused: bool,
    days: int | None,
    to_fit: bool,
    name_only: bool,
    agent: str | None,
    **how: bool,
) -> None:
    if not (names or unused):
        raise click.UsageError(t("switch.name_or_unused"))
    if days and not unused:
        raise click.UsageError(t("unused.days_alone"))
    if to_fit and not (unused and agent):
        raise click.UsageError(t("switch.to_fit_alone"))
    found = []
    if unused:
        with evidence_in(scope) as evidence:
            scope = evidence.scope
            found = _unused(evidence, days or LEAST_DAYS, agent if to_fit else None)
    library, skills = skills_named(scope, names, agent)
    position = "name-only" if name_only else "off"
    switch(scope.config, library, [*skills, *found], position, agent, **how)


def _unused(evidence: CurrentEvidence, days: int, agent_to_fit: str | None) -> list[Skill]:
    catalog, chosen = evidence.catalog, {skill.path for skill in evidence.scope.skills()}
    ranking = find_unused(evidence.config, evidence.database, evidence.snapshot(), days)
    unused = [each for each in ranking.unused if each.skill.path in chosen]
    if not unused:
        warn(t("switch.none_unused", command=command_line("list", "--unused")))
    if not (agent_to_fit and unused):
        return [each.skill for each in unused]
    budget = catalog.budgets.get(agent_to_fit)
    if not budget or budget.wanted <= budget.limit:
        warn(t("switch.fits"))
        return []
    listed = in_listings(catalog.skills, evidence.library.here)
    return step_for_unused(agent_to_fit, listed, unused, budget).skills
