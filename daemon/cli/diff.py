"""Shows what changed between two versions of a skill."""

import click

from ...handlers.base.text import one_line, printable
from ...handlers.messages import t
from ...handlers.versions.diffs import as_unified, compare
from ..services.scope import Scope
from ..services.versions import find_versions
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
        target = find_versions(evidence, evidence.scope, name)
    periods, archive = target.timeline.periods, target.archive
    before = target.version_called(old) if old is not None else periods[-2:][0].version
    after = target.version_called(new) if new is not None else periods[-1].version
    diffs = compare(archive.content(before), archive.content(after))
    if as_json:
        print_json({"from": before, "to": after, "files": diffs})
    elif diffs:
        say(t("versions.comparing", name=one_line(target.skill.name), old=before, new=after))
        for line in as_unified(diffs):
            click.secho(printable(line), fg=_COLOURS.get(line[:1]))
    else:
        say(
            t("versions.only_one" if len(periods) == 1 else "versions.no_difference", version=after)
        )
