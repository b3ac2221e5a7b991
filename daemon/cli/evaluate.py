"""Evaluates skills from their feedback."""

import click
import msgspec

from ...handlers.base.text import short_path
from ...handlers.changes.registry_edit import store_metrics
from ...handlers.messages import t
from ...handlers.reports.evaluation_text import render_listing, render_report_only
from ...handlers.reports.inventory import uses_as_json
from ...handlers.snapshot.snapshot import SkillState
from ..services.current import CurrentEvidence
from ..services.scope import Scope
from .options import json_option, optional_skill, scope_options
from .output import CANNOT_EVALUATE, print_json, say, show_error, warn
from .scope import evidence_in

_KINDS = ["all", "workspace", "installed"]


@click.command("evaluate", help=t("cli.evaluate"))
@optional_skill(help=t("cli.only_skill"))
@click.option("--type", "kind", type=click.Choice(_KINDS), default="all", help=t("cli.type"))
@click.option("--auto-collect", is_flag=True, help=t("cli.auto_collect"))
@click.option("--report-only", is_flag=True, help=t("cli.report_only"))
@json_option
@scope_options
def command(
    scope: Scope, name: str | None, kind: str, auto_collect: bool, report_only: bool, as_json: bool
) -> None:
    with evidence_in(scope) as evidence:
        evidence.with_log, files = True, evidence.files
        homes = [scope.home] if scope.home else evidence.library.homes
        states = evidence.states(evidence.matches(name) if name else evidence.skills())
        states = [each for each in states if _is_wanted(evidence, each, kind)]
        # In the order of the registries, as the reference has it.
        entries = [(str(home.path), each) for home in homes for each in files.names(home)]
        order = {entry: position for position, entry in enumerate(entries)}
        states.sort(key=lambda state: order.get((state.evaluation.home, state.name), len(order)))
    for broken in filter(None, map(files.broken_lines.get, homes)):
        for line in broken.listed:
            warn(str(line))
        if broken.count:
            warn(t("library.broken_lines", count=broken.count))
    errors = [
        faults[home]
        for faults in (files.unreadable_registries, files.unreadable_logs)
        for home in homes
        if home in faults
    ]
    if auto_collect:
        names = {state.name for state in states}
        count = sum(
            store_metrics(home, files, names)
            for home in homes
            if home not in files.unreadable_registries
        )
        (warn if as_json else say)(t("evaluate.collected", count=count) + "\n")
    if as_json:
        print_json(list(map(_as_json, states)))
    elif states:
        say(render_report_only(states) if report_only else render_listing(states))
    elif not errors:
        say(t("evaluate.nothing", homes=", ".join(short_path(home.path) for home in homes)))
    for error in errors:
        show_error(error)
    if errors:
        raise SystemExit(CANNOT_EVALUATE)


def _is_wanted(evidence: CurrentEvidence, state: SkillState, kind: str) -> bool:
    on_trial, history = state.evaluation.on_trial, evidence.ledger.history(state.skill)
    # A project's copy of a promoted skill has handed its verdicts on to the installed one.
    if state.skill.origin == "project" and not (on_trial or state.verdicts):
        return False
    is_readable = history.home not in evidence.files.unreadable_registries
    return (
        is_readable
        and evidence.is_in_chosen_home(state.skill)
        and kind in ("all", "workspace" if on_trial else "installed")
    )


def _as_json(state: SkillState) -> dict[str, object]:
    about = {"path": state.path, "health": state.health.value, "health_reason": state.health.reason}
    return msgspec.structs.asdict(state.evaluation) | about | uses_as_json(state.tally)
