"""Closes a skill's open problems."""

import click

from ...handlers.base.text import one_line
from ...handlers.changes.copies import drift_concern
from ...handlers.changes.refinement import mark_refined
from ...handlers.feedback.rules import OKS_TO_PROMOTE, ok_count, recommend
from ...handlers.messages import t
from ...handlers.reports.phrases import push_hint
from .options import scope_options, skill_argument
from .output import say
from .scope import Scope


@click.command("mark-refined", help=t("cli.mark_refined"))
@skill_argument
@scope_options
def command(scope: Scope, name: str) -> None:
    due = [each for each in scope.library.find_all(name) if recommend(each.entry) == "refine"]
    if not due:
        say(t("actions.nothing_open", name=one_line(name)))
        return
    skill = due[0]
    say(t("actions.marked", name=one_line(skill.name), count=sum(map(mark_refined, due))))
    if hint := push_hint(skill.entry):
        say(hint)
    elif drifted := drift_concern(scope.all_homes, skill):
        say(f"{drifted.reason}\n{t('notify.next', command=drifted.command)}")
    elif skill.entry.on_trial and ok_count(skill.entry) >= OKS_TO_PROMOTE:
        command = scope.all_homes.command("promote", skill.home, skill.name)
        say(t("actions.try_then_promote", command=command))
