"""Mends the findings that have one right answer."""

from itertools import groupby
from pathlib import Path

import click

from ...handlers.base.text import one_line
from ...handlers.catalog.names import is_path, skills_called
from ...handlers.messages import t
from ...handlers.skills.folders import is_skill
from ..services.fixing import FixPlan, Target, plan_fix, targets_in, targets_of
from ..services.scope import Scope
from .changing import confirm_and_apply, undo_hint
from .check import installed_skills, selected_skills
from .options import complete_skill, dry_run_option, json_option, scope_options, yes_option
from .output import print_json, say, warn

_LEFT_SHOWN = 8


@click.command("fix", help=t("cli.fix"))
@click.argument("names", nargs=-1, metavar="[NAME|PATH]...", shell_complete=complete_skill)
@dry_run_option
@yes_option
@json_option
@scope_options
def command(scope: Scope, names: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool) -> None:
    plan = plan_fix(scope.config, _targets(scope, names))
    for note in plan.notes:
        warn(note)
    change = confirm_and_apply(
        scope.config, plan.change, yes=yes, dry_run=dry_run, as_json=as_json, skills=plan.skills
    )
    if as_json:
        print_json({"change": change, "fixed": plan.fixed, "left": plan.left})
    else:
        say(_report(plan, change))


def _targets(scope: Scope, names: tuple[str, ...]) -> list[Target]:
    settings = scope.config.checks
    if not names:
        return targets_in(*installed_skills(scope, None), settings)
    paths = tuple(_path_for(scope, name) for name in names)
    return targets_of(selected_skills(scope, paths, (), None), settings)


def _path_for(scope: Scope, typed: str) -> Path:
    """Returns the folder of the one skill that a name stands for, or else the argument itself."""
    is_name = not is_path(typed) and skills_called(scope.library.catalog.skills, typed)
    if is_name and (scope.home or scope.project or not is_skill(Path(typed))):
        return scope.resolve(typed).folder
    return Path(typed)


def _report(plan: FixPlan, change: str | None) -> str:
    parts = []
    if plan.fixed:
        lines = [t("fix.fixed" if change else "fix.would_fix", count=len(plan.fixed))]
        for (name, _), entries in groupby(plan.fixed, lambda each: (each.name, each.path)):
            lines.append(f"  {one_line(name)}: {', '.join(each.code for each in entries)}")
        parts.append("\n".join(lines))
    else:
        parts.append(t("fix.nothing"))
    if plan.left:
        lines = [t("fix.left", count=len(plan.left))]
        lines += [f"  {one_line(e.name)}: {e.code}: {e.why}" for e in plan.left[:_LEFT_SHOWN]]
        if hidden := len(plan.left[_LEFT_SHOWN:]):
            lines.append(t("fix.more_left", count=hidden))
        parts.append("\n".join(lines))
    if change:
        parts.append(undo_hint(change))
    return "\n" * bool(plan.change) + "\n\n".join(parts)
