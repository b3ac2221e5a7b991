"""Writes the brief from which an agent can refine a skill."""

import click

from ...handlers.base.text import short_path
from ...handlers.messages import t
from ..services.actions import write_brief
from ..services.scope import Scope
from .options import scope_options, skill_argument
from .output import say
from .scope import evidence_in


@click.command("refine", help=t("cli.refine"))
@skill_argument
@scope_options
def command(scope: Scope, name: str) -> None:
    with evidence_in(scope) as evidence:
        path, text = write_brief(evidence, evidence.find(name))
    saved = t("actions.brief_saved", path=short_path(path))
    say(text if evidence.database.is_copy else f"{text}\n{saved}")
