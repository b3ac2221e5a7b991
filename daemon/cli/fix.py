"""Mends the findings that have one right answer, and merges overwritten edits and copies."""

import os
from itertools import groupby
from pathlib import Path

import click
from msgspec import structs

from ...handlers.base.text import one_line, short_path
from ...handlers.catalog.names import is_path, skills_called
from ...handlers.checks.finding import Profile
from ...handlers.messages import t
from ...handlers.skills.folders import is_skill
from ..services.fixing import FixPlan, Target, add_repairs, targets_in, targets_of
from ..services.scope import Scope
from .changing import confirm_and_apply, undo_hint
from .check import installed_skills, no_project_settings_option, profile_option, selected_skills
from .merging import add_merges, apart_option, keep_apart, keep_option, named_skills
from .options import complete_skill, dry_run_option, json_option, scope_options, yes_option
from .output import print_json, say

_LEFT_SHOWN = 8


@click.command("fix", help=t("cli.fix"))
@click.argument("names", nargs=-1, metavar="[NAME|PATH]...", shell_complete=complete_skill)
@keep_option
@apart_option
@profile_option
@no_project_settings_option
@dry_run_option
@yes_option
@json_option
@scope_options
def command(
    scope: Scope,
    names: tuple[str, ...],
    keep: Path | None,
    apart: Path | None,
    profile: Profile | None,
    no_project_settings: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    if apart and (keep or names):
        raise click.UsageError(t("merges.apart_alone"))
    if apart:
        keep_apart(scope, apart, dry_run=dry_run, as_json=as_json)
        return
    plan = FixPlan()
    skills, names = named_skills(plan, scope, names)
    targets = [
        (
            skill,
            structs.replace(placement, project_ignores=[]) if no_project_settings else placement,
            structs.replace(settings, profile=profile or settings.profile),
        )
        for skill, placement, settings in (
            _targets(scope, names, not no_project_settings) if names or not keep else []
        )
    ]
    add_repairs(plan, scope.config, scope.library, targets)
    add_merges(plan, scope, skills if names or keep else scope.skills(), keep)
    change = confirm_and_apply(
        scope.config,
        plan.change,
        yes=yes,
        dry_run=dry_run,
        as_json=as_json,
        skills=plan.skills,
        cause="fix",
    )
    if as_json:
        print_json({"change": change, "fixed": plan.fixed, "left": plan.left})
    else:
        say(_report(plan, change))


def _targets(scope: Scope, names: tuple[str, ...], by_projects: bool) -> list[Target]:
    settings = scope.config.checks
    if not names:
        return targets_in(*installed_skills(scope, None), settings)
    named = [scope.resolve(name) for name in names if _is_name(scope, name)]
    targets = targets_in(scope.library.catalog, named, settings) if named else []
    if paths := tuple(Path(name) for name in names if not _is_name(scope, name)):
        selection = selected_skills(scope, paths, (), None)
        targets += targets_of(selection, settings, by_projects=by_projects)
    return list({target[0].path: target for target in targets}.values())


def _is_name(scope: Scope, typed: str) -> bool:
    """Returns whether the word is an installed skill's name, and no path that a hook passes."""
    is_meant_as_path = os.path.isfile(typed) or is_skill(Path(typed))
    if is_path(typed) or (is_meant_as_path and not (scope.home or scope.project)):
        return False
    return bool(skills_called(scope.library.catalog.skills, typed))


def _report(plan: FixPlan, change: str | None) -> str:
    parts = []
    if plan.fixed:
        lines = [t("fix.fixed" if change else "fix.would_fix", count=len(plan.fixed))]
        for (name, path), entries in groupby(plan.fixed, lambda each: (each.name, each.path)):
            is_ambiguous = any(each.name == name and each.path != path for each in plan.fixed)
            label = one_line(short_path(path) if is_ambiguous else name)
            lines.append(f"  {label}: {', '.join(each.code for each in entries)}")
        parts.append("\n".join(lines))
    elif not plan.change:
        parts.append(t("fix.nothing"))
    for each in (each for each in plan.change.choices if change and not each.is_merged):
        parts.append(t("merges.kept", name=one_line(Path(each.folder).name)))
    if plan.left:
        lines = [t("fix.left", count=len(plan.left))]
        lines += [f"  {one_line(e.name)}: {e.code}: {e.why}" for e in plan.left[:_LEFT_SHOWN]]
        if hidden := len(plan.left[_LEFT_SHOWN:]):
            lines.append(t("fix.more_left", count=hidden))
        parts.append("\n".join(lines))
    if change:
        parts.append(undo_hint(change))
    return "\n" * bool(plan.change) + "\n\n".join(parts)
