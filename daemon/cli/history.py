"""Lists a skill's versions with the results of each version."""

import click

from ...handlers.base.text import command_line
from ...handlers.catalog.names import skills_called
from ...handlers.messages import t
from ...handlers.reports.history_text import history_as_json, render_history
from ..services.scope import Scope
from ..services.versions import find_versions
from .options import json_option, scope_options, skill_argument
from .output import print_json, say
from .scope import evidence_in


@click.command("history", help=t("cli.history"))
@skill_argument
@json_option
@scope_options
def command(scope: Scope, name: str, as_json: bool) -> None:
    with evidence_in(scope) as evidence:
        # The state first, since that keeps the present version together with its findings.
        evidence.states(skills_called(evidence.catalog.skills, name))
        target = find_versions(evidence, evidence.scope, name)
        state = evidence.state(target.skill)
    timeline, seen = target.timeline, state.observations
    if as_json:
        print_json(history_as_json(timeline, seen, is_gone=target.is_gone))
    else:
        say(render_history(timeline, seen, target.address, is_gone=target.is_gone))
        for folder in target.namesakes:
            say("\n" + t("versions.namesake", command=command_line("history", folder)))
