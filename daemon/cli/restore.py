"""Brings a kept version of a skill back."""

from collections.abc import Iterator

import click

from ...handlers.base.errors import RefusalError, WardenError
from ...handlers.base.files import real_path
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.changes.refinement import settle_problems
from ...handlers.messages import message, t
from ..services.current import CurrentEvidence
from ..services.restore import (
    RestorePlan,
    clear_leftovers,
    plan_restore,
    problems_to_settle,
    restore_version,
)
from ..services.scope import Scope
from ..services.versions import VersionedSkill, find_versions, refuse_plugin
from .options import scope_options, skill_argument, yes_option
from .output import confirm, say, warn
from .scope import evidence_in


@click.command("restore", help=t("cli.restore"))
@skill_argument
@click.argument("version", required=False, metavar="VERSION")
@yes_option
@scope_options
def command(scope: Scope, name: str, version: str | None, yes: bool) -> None:
    with evidence_in(scope) as evidence:
        _restore(evidence, find_versions(evidence, evidence.scope, name), version, yes)


def _restore(
    evidence: CurrentEvidence, target: VersionedSkill, version: str | None, yes: bool
) -> None:
    refuse_plugin(target.skill)
    if version is None:
        raise _which_version(target)
    plan = plan_restore(target, target.version_called(version))
    history = evidence.ledger.history(target.skill)
    closed, reopened = problems_to_settle(history, evidence.usage(target.skill).uses, plan)
    for error in evidence.files.unreadable_registries.values():
        closed, reopened = [], []
        warn(t("versions.problems_stay", cause=error))
    for backup in clear_leftovers(evidence.library, target):
        say(t("versions.recovered", path=short_path(backup)))
    for line in _describe(plan):
        say(line)
    for key, problems in (("will_close", closed), ("will_reopen", reopened)):
        if problems:
            say(t(f"versions.{key}", count=len(problems)))
    if plan.is_empty and plan.files.left_alone:
        raise RefusalError(message("versions.nothing_restorable"))
    # With the files in place, the problems are still to settle if the last try was killed.
    if plan.is_empty and not (closed or reopened):
        say(t("versions.in_place", version=plan.version))
        return
    place = one_line(short_path(target.skill.path))
    confirm(t("versions.ask", version=plan.version, path=place), yes)
    now = restore_version(evidence.config, plan)
    key = "restored" if now == plan.version else "restored_in_part"
    say(t(f"versions.{key}", version=plan.version, now=now))
    if target.has_folder and not plan.files.is_empty:
        undo = command_line("restore", *target.address, target.timeline.latest.version)
        say(t("versions.undo", command=undo))
    if closed or reopened:
        settle_problems(history, closed, reopened, by_restore=True)


def _which_version(target: VersionedSkill) -> WardenError:
    """Suggests a version. A default would swap two versions each time the command was run."""
    versions = target.timeline.versions
    earlier = versions if target.is_gone else versions[1:]
    if not earlier:
        return WardenError(message("versions.none_earlier", name=one_line(target.skill.name)))
    restore, history = (
        command_line("restore", *target.address, earlier[0]),
        command_line("history", *target.address),
    )
    return WardenError(message("versions.which", restore=restore, history=history))


def _describe(plan: RestorePlan) -> Iterator[str]:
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
