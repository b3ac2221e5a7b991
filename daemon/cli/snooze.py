"""Silences a skill's notifications for a while."""

import click

from ...handlers.base.text import one_line
from ...handlers.base.times import local_time
from ...handlers.catalog.skills import Registration
from ...handlers.messages import t
from ...handlers.notify.notice import skill_slot
from ..attention.snoozes import snooze
from ..config.settings import Config
from ..store.database import writing
from .options import scope_options, skill_argument
from .output import say
from .scope import Scope


@click.command("snooze", help=t("cli.snooze"))
@skill_argument
@click.option("--hours", type=click.FloatRange(0, 10_000), help=t("cli.hours"))
@scope_options
def command(scope: Scope, name: str, hours: float | None) -> None:
    snooze_skill(scope.config, scope.library.find_all(name), hours)


def snooze_skill(config: Config, entries: list[Registration], hours: float | None) -> None:
    """`entries` are the skill's, one for each home that has its verdicts."""
    hours = config.notify.snooze_hours if hours is None else hours
    with writing(config.state_dir) as database:
        slots = [skill_slot(str(each.home.path), each.name) for each in entries]
        until = max(snooze(database, slot, hours) for slot in slots)
    say(t("actions.snoozed", name=one_line(entries[0].name), time=local_time(until)))
