"""Lists a skill's versions with their results, or the latest changes in the library."""

import click

from ...handlers.base.text import command_line
from ...handlers.messages import t
from ...handlers.reports.history_text import (
    history_as_json,
    periods_as_json,
    render_changes,
    render_history,
)
from ..services.scope import Scope
from ..services.versions import find_versions, with_siblings
from .options import complete_skill, json_option, scope_options, without_slash
from .output import print_json, say
from .scope import evidence_in

MOST_LINES = 40
MOST_ENTRIES = 200


@click.command("history", help=t("cli.history"))
@click.argument("name", required=False, shell_complete=complete_skill, callback=without_slash)
@json_option
@scope_options
def command(scope: Scope, name: str | None, as_json: bool) -> None:
    if name is None:
        _show_library(scope, as_json)
        return
    with evidence_in(scope) as evidence:
        # The state first, since that keeps the present version together with its findings.
        evidence.states(with_siblings(evidence.catalog.skills, name))
        target = find_versions(evidence, evidence.scope, name)
        state = evidence.state(target.skill)
    timeline, seen = target.timeline, state.observations
    if as_json:
        print_json(history_as_json(timeline, seen, is_gone=target.is_gone))
    else:
        say(render_history(timeline, seen, target.address, is_gone=target.is_gone))
        for folder in target.namesakes:
            say("\n" + t("versions.namesake", command=command_line("history", folder)))


def _show_library(scope: Scope, as_json: bool) -> None:
    with evidence_in(scope) as evidence:
        states = evidence.states(evidence.scope.skills())
    changes = [
        (state, state.timeline, period)
        for state in states
        if state.timeline
        for period in reversed(state.timeline.periods)
        if period.update or period.cause != "first"
    ]
    changes.sort(key=lambda change: -change[2].since)
    if as_json:
        latest = changes[:MOST_ENTRIES]
        print_json([periods_as_json(line, s.observations, [p])[0] for s, line, p in latest])
        return
    say(render_changes([(timeline, period) for _, timeline, period in changes[:MOST_LINES]]))
    if changes[MOST_LINES:]:
        say(t("notify.and_more", count=len(changes) - MOST_LINES))
