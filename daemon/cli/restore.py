"""Brings a kept version of a skill back."""

from collections.abc import Iterator

import click

from ...handlers.base.errors import RefusalError, WardenError
from ...handlers.base.files import real_path
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.changes.refinement import Settlement, settle
from ...handlers.messages import message, t
from ..services.restoring import Plan, carry_out, clear_leftovers, plan_restore, plan_settlements
from ..services.versions import Subject, find_subject, refuse_plugin
from .options import scope_options, skill_argument, yes_option
from .output import confirm, say, warn
from .scope import Scope


@click.command("restore", help=t("cli.restore"))
@skill_argument
@click.argument("version", required=False, metavar="VERSION")
@yes_option
@scope_options
def command(scope: Scope, name: str, version: str | None, yes: bool) -> None:
    config, library = scope.config, scope.all_homes
    subject = find_subject(config, scope.library, name)
    refuse_plugin(subject.skill)
    if version is None:
        raise _which_version(subject, name)
    plan = plan_restore(subject, subject.version_called(version))
    try:
        settlements = plan_settlements(config, library, plan)
    except WardenError as error:
        settlements = []
        warn(t("versions.problems_stay", cause=error))
    for backup in clear_leftovers(library, subject):
        say(t("versions.recovered", path=short_path(backup)))
    for line in (*_describe(plan), *_describe_problems(settlements)):
        say(line)
    if plan.is_empty and plan.files.left_alone:
        raise RefusalError(message("versions.nothing_restorable"))
    # With the files in place, the problems are still to settle if the last try was killed.
    if plan.is_empty and not settlements:
        say(t("versions.in_place", version=plan.version))
        return
    place = one_line(short_path(subject.skill.path))
    confirm(t("versions.ask", version=plan.version, path=place), yes)
    now = carry_out(config, plan)
    key = "restored" if now == plan.version else "restored_in_part"
    say(t(f"versions.{key}", version=plan.version, now=now))
    if subject.has_folder and not plan.files.is_empty:
        undo = command_line("restore", name, subject.timeline.latest.version)
        say(t("versions.undo", command=undo))
    for settlement in settlements:
        settle(settlement)


def _which_version(subject: Subject, name: str) -> WardenError:
    """It only suggests one, since a default would swap two versions each time it was run."""
    versions = subject.timeline.versions
    earlier = versions if subject.is_gone else versions[1:]
    if not earlier:
        return WardenError(message("versions.none_earlier", name=one_line(name)))
    restore, history = command_line("restore", name, earlier[0]), command_line("history", name)
    return WardenError(message("versions.which", restore=restore, history=history))


def _describe(plan: Plan) -> Iterator[str]:
    files, linked = plan.files, plan.files.linked
    for path in files.written:
        key = "will_change" if path in files.present.files else "will_add"
        place = short_path(real_path(files.folder / path)) if path in linked else path
        yield t(f"versions.{key}", path=one_line(place))
    for path in files.removed:
        yield t("versions.will_remove", path=one_line(path))
    if plan.missing_link:
        yield t("versions.will_link", path=one_line(short_path(plan.missing_link)))
    for path, why in files.left_alone.items():
        yield t("versions.will_leave", path=one_line(path), why=t(f"versions.{why}"))


def _describe_problems(settlements: list[Settlement]) -> Iterator[str]:
    if count := sum(len(each.closed) for each in settlements):
        yield t("versions.will_close", count=count)
    if count := sum(len(each.reopened) for each in settlements):
        yield t("versions.will_reopen", count=count)
