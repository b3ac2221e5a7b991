"""Silences a skill's notifications for a while."""

import click

from ...handlers.base.text import one_line
from ...handlers.base.times import local_time
from ...handlers.catalog.catalog import Skill
from ...handlers.messages import t
from ..attention.snoozes import snooze
from ..services.current import CurrentEvidence
from ..services.scope import Scope
from ..store.state import writing
from .options import scope_options, skill_argument
from .output import say
from .scope import evidence_in


@click.command("snooze", help=t("cli.snooze"))
@skill_argument
@click.option("--hours", type=click.FloatRange(0, 10_000), help=t("cli.hours"))
@scope_options
def command(scope: Scope, name: str, hours: float | None) -> None:
    with evidence_in(scope) as evidence:
        snooze_skill(evidence, evidence.find(name), hours)


def snooze_skill(evidence: CurrentEvidence, skill: Skill, hours: float | None) -> None:
    hours = evidence.config.notify.snooze_hours if hours is None else hours
    with writing(evidence.config.state_dir) as database:
        until = snooze(database, skill.id, hours)
    say(t("actions.snoozed", name=one_line(skill.name), time=local_time(until)))
