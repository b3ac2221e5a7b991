"""Brings a kept version of a skill back."""

import click

from ...handlers.base.errors import RefusalError, WardenError
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.changes.journal import Journal
from ...handlers.changes.refinement import plan_settling
from ...handlers.messages import message, t
from ...handlers.versions.capture import read_folder
from ..services.current import CurrentEvidence
from ..services.restore import plan_restore, problems_to_settle
from ..services.scope import Scope
from ..services.versions import VersionedSkill, find_versions, refuse_plugin
from .changing import confirm_and_apply, undo_hint
from .options import scope_options, skill_argument, yes_option
from .output import say, warn
from .scope import evidence_in


@click.command("restore", help=t("cli.restore"))
@skill_argument
@click.argument("version", required=False, metavar="VERSION")
@yes_option
@scope_options
def command(scope: Scope, name: str, version: str | None, yes: bool) -> None:
    Journal(scope.config.journal_dir).require_writable()
    with evidence_in(scope) as evidence:
        _restore(evidence, find_versions(evidence, evidence.scope, name), version, yes)


def _restore(
    evidence: CurrentEvidence, target: VersionedSkill, version: str | None, yes: bool
) -> None:
    refuse_plugin(target.skill)
    if version is None:
        raise _which_version(target)
    skill, version = target.skill, target.version_called(version)
    change, left_alone = plan_restore(target, version)
    history, uses = evidence.ledger.history(skill), evidence.usage(skill).uses
    closed, reopened = problems_to_settle(history, uses, target.timeline, version)
    for error in evidence.files.unreadable_registries.values():
        closed, reopened = [], []
        warn(t("versions.problems_stay", cause=error))
    for path, why in left_alone.items():
        cause = t(f"versions.{why}")
        cause = cause if why == "mounted" else t("versions.not_kept", why=cause)
        say(t("versions.will_leave", path=one_line(path), why=cause))
    if left_alone and not change:
        raise RefusalError(message("versions.nothing_restorable"))
    has_way_back = target.has_folder and bool(change)
    plan_settling(change, history, closed, reopened)
    for key, problems in (("will_close", closed), ("will_reopen", reopened)):
        if problems:
            say(t(f"versions.{key}", count=len(problems)))
    question = t("versions.ask", version=version, path=one_line(short_path(skill.path)))
    change_id = confirm_and_apply(
        evidence.config, change, question, yes=yes, from_pipe=True, skills=[skill], cause="restore"
    )
    if not change_id:
        say(t("versions.in_place", version=version))
        return
    now, replaced = read_folder(skill.path).content.version, target.timeline.latest.version
    say(
        t(
            f"versions.{'restored' if now == version else 'restored_in_part'}",
            version=version,
            now=now,
        )
    )
    say(undo_hint(change_id))
    if has_way_back and target.archive.content(replaced).left_out.keys() <= left_alone.keys():
        say(t("versions.replaced", command=command_line("restore", *target.address, replaced)))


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
