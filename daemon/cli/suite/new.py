"""Writes a first suite into a skill's folder."""

from pathlib import Path
from typing import get_args

import click

from ....handlers.base.errors import WardenError
from ....handlers.base.text import command_line, one_line, short_path
from ....handlers.changes.scaffold import Kind, scaffold, write_scaffold
from ....handlers.messages import message, t
from ...services.scope import Scope
from ...services.suites.selection import skill_folder_at
from ..options import json_option, scope_options, skill_argument, yes_option
from ..output import confirm, print_json, say, warn


@click.command("new", help=t("cli.suite_new"))
@skill_argument
@click.option("--kind", type=click.Choice(get_args(Kind)), default="evals", help=t("cli.kind"))
@yes_option
@json_option
@scope_options
def command(scope: Scope, name: str, kind: Kind, yes: bool, as_json: bool) -> None:
    skill = skill_folder_at(name) or _installed(scope, name)
    files = scaffold(skill, kind)
    warn(t("scaffold.files", skill=short_path(skill)))
    for path in files:
        warn(f"  {path.relative_to(skill)}")
    confirm(t("scaffold.confirm"), yes)
    write_scaffold(files)
    run = command_line("suite", "run", skill)
    if as_json:
        print_json({"skill": skill, "kind": kind, "files": list(files), "command": run})
    else:
        say(f"{t(f'scaffold.written_{kind}')}\n\n{t('scaffold.next', command=run)}")


def _installed(scope: Scope, name: str) -> Path:
    skill = scope.resolve(name)
    if skill.origin == "plugin":
        raise WardenError(message("scaffold.in_plugin", name=one_line(name)))
    return skill.path
