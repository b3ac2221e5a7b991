"""Closes a skill's open problems."""

import click

from ...handlers.base.text import command_line, one_line
from ...handlers.changes.refinement import settle_problems
from ...handlers.feedback.rules import OKS_TO_PROMOTE, open_problems
from ...handlers.messages import t
from ...handlers.reports.phrases import push_hint
from ..services.scope import Scope
from .options import scope_options, skill_argument
from .output import say
from .scope import evidence_in


@click.command("mark-refined", help=t("cli.mark_refined"))
@skill_argument
@scope_options
def command(scope: Scope, name: str) -> None:
    with evidence_in(scope) as evidence:
        state = evidence.state(evidence.find(name))
        history = evidence.ledger.history(state.skill)
    evaluation, problems = state.evaluation, open_problems(history.entry)
    if evaluation.recommendation != "refine":
        say(t("actions.nothing_open", name=one_line(state.name)))
        return
    settle_problems(history, problems)
    say(t("actions.marked", name=one_line(state.name), count=len(problems)))
    if hint := push_hint(evaluation):
        say(hint)
    elif drift := state.concerns.get("drift"):
        say(f"{drift.reason}\n{t('notify.next', command=drift.command)}")
    elif evaluation.on_trial and evaluation.ok_count >= OKS_TO_PROMOTE:
        say(t("actions.try_then_promote", command=command_line("promote", *state.address)))
