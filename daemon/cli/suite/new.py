"""Writes a first suite into a skill's folder."""

from pathlib import Path
from typing import get_args

import click

from ....handlers.base.errors import WardenError
from ....handlers.base.text import command_line, one_line
from ....handlers.changes.scaffold import Kind, plan_scaffold, scaffold
from ....handlers.messages import message, t
from ...services.scope import Scope
from ...services.suites.selection import skill_folder_at
from ..changing import confirm_and_apply
from ..options import json_option, scope_options, skill_argument, yes_option
from ..output import print_json, say


@click.command("new", help=t("cli.suite_new"))
@skill_argument
@click.option("--kind", type=click.Choice(get_args(Kind)), default="evals", help=t("cli.kind"))
@yes_option
@json_option
@scope_options
def command(scope: Scope, name: str, kind: Kind, yes: bool, as_json: bool) -> None:
    skill = skill_folder_at(name) or _installed(scope, name)
    files = scaffold(skill, kind)
    change, question = plan_scaffold(files), t("scaffold.confirm")
    change_id = confirm_and_apply(
        scope.config, change, question, yes=yes, from_pipe=True, as_json=as_json
    )
    run = command_line("suite", "run", skill)
    if as_json:
        print_json(
            {
                "skill": skill,
                "kind": kind,
                "files": list(files),
                "command": run,
                "change": change_id,
            }
        )
    else:
        say(f"{t(f'scaffold.written_{kind}')}\n\n{t('scaffold.next', command=run)}")


def _installed(scope: Scope, name: str) -> Path:
    skill = scope.resolve(name)
    if skill.origin == "plugin":
        raise WardenError(message("scaffold.in_plugin", name=one_line(name)))
    return skill.path
