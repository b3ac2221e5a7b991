"""Shows what changed between two versions of a skill, or in a plugin's latest update."""

from collections.abc import Sequence

import click

from ...handlers.base.errors import WardenError
from ...handlers.base.text import one_line, printable
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.names import skills_called
from ...handlers.messages import message, t
from ...handlers.versions.archive import Archive
from ...handlers.versions.content import Content
from ...handlers.versions.diffs import FileDiff, as_unified, compare
from ...handlers.versions.news import update_lines
from ...handlers.versions.store import VersionStore
from ...handlers.versions.timeline import Update
from ..services.scope import Scope
from ..services.versions import find_versions, in_plugin, with_siblings
from .options import json_option, scope_options, skill_argument
from .output import print_json, say
from .scope import evidence_in

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("diff", help=t("cli.diff"))
@skill_argument
@click.argument("old", metavar="[VERSION", required=False)
@click.argument("new", metavar="[VERSION]]", required=False)
@json_option
@scope_options
def command(scope: Scope, name: str, old: str | None, new: str | None, as_json: bool) -> None:
    with evidence_in(scope) as evidence:
        skills = evidence.catalog.skills
        members = [] if skills_called(skills, name) else in_plugin(skills, name)
        evidence.states(members or [s for s in with_siblings(skills, name) if s.is_from_plugin])
        if members and old is not None:
            skill = one_line(members[0].name)
            raise WardenError(message("updates.plugin_versions", name=one_line(name), skill=skill))
        if members:
            _show_plugin(VersionStore(scope.config.versions_dir), name, members, as_json)
            return
        target = find_versions(evidence, evidence.scope, name)
    periods, archive = target.timeline.periods, target.archive
    before = target.version_called(old) if old is not None else periods[-2:][0].version
    after = target.version_called(new) if new is not None else periods[-1].version
    diffs = compare(archive.content(before), archive.content(after))
    update = periods[-1].update if old is None else None
    if as_json:
        print_json({"from": before, "to": after, "files": diffs, "update": update})
    elif diffs or update:
        _show(target.skill.name, before, after, diffs, update)
    else:
        say(
            t("versions.only_one" if len(periods) == 1 else "versions.no_difference", version=after)
        )


def _show_plugin(store: VersionStore, name: str, members: Sequence[Skill], as_json: bool) -> None:
    """Shows the latest update of each of the plugin's skills, or else its latest edit."""
    found = []
    for archive in filter(None, (store.get(skill.path) for skill in members)):
        if change := _latest_change(archive):
            found.append((archive.timeline, *change))
    if as_json:
        skills = [
            {"name": line.name, "path": line.path, "from": old, "to": new, "files": d, "update": u}
            for line, old, new, d, u in found
        ]
        print_json({"plugin": name, "skills": skills})
        return
    for timeline, before, after, diffs, update in found:
        _show(timeline.name, before or "-", after, diffs, update)
    if not found:
        say(t("updates.plugin_unchanged", name=one_line(name)))


def _latest_change(
    archive: Archive,
) -> tuple[str | None, str, list[FileDiff], Update | None] | None:
    periods = archive.timeline.periods
    position = max((n for n, p in enumerate(periods) if p.update), default=len(periods) - 1)
    period, before = periods[position], periods[position - 1].version if position else None
    if not (before or period.update):
        return None
    diffs = compare(
        archive.content(before) if before else Content(), archive.content(period.version)
    )
    return before, period.version, diffs, period.update


def _show(name: str, old: str, new: str, diffs: list[FileDiff], update: Update | None) -> None:
    say(t("versions.comparing", name=one_line(name), old=old, new=new))
    for line in update_lines(update) if update else ():
        say(str(line))
    for line in as_unified(diffs):
        click.secho(printable(line), fg=_COLOURS.get(line[:1]))
