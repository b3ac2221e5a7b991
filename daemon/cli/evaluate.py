"""Evaluates skills from their feedback."""

from pathlib import Path

import click
import msgspec

from ...handlers.base.text import short_path
from ...handlers.changes.collect import store_metrics
from ...handlers.changes.copies import drift
from ...handlers.checks.checker import check_folder
from ...handlers.checks.concerns import beside_promotion
from ...handlers.feedback.batch import EvaluationBatch, evaluate_skills
from ...handlers.messages import Message, t
from ...handlers.reports.evaluation_text import Elsewhere, render_listing, render_report_only
from ...handlers.reports.inventory import uses_as_json
from ..services.survey import Survey
from ..store.database import reading
from ..store.feedback import FeedbackRecords
from .catching_up import with_usage
from .options import json_option, optional_skill, scope_options
from .output import CANNOT_EVALUATE, print_json, say, show_error, warn
from .scope import Scope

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
    scope = with_usage(scope)
    config, library = scope.config, scope.library
    skills, unreadable = library.registrations() if name is None else (library.find_all(name), {})
    with reading(config.state_dir) as database:
        observed = FeedbackRecords(database).refinements_observed()
    skills = [skill for skill in skills if skill.home not in unreadable]
    if kind != "all":
        skills = [skill for skill in skills if skill.entry.on_trial == (kind == "workspace")]
    batch = evaluate_skills(skills, observed)
    _warn_of_broken_lines(batch)
    if auto_collect:
        show = warn if as_json else say
        show(t("evaluate.collected", count=_store_metrics(batch)) + "\n")
    evaluations = [evaluation for _, evaluation in batch.evaluations]
    with reading(config.state_dir) as database:
        survey = Survey(config, scope.all_homes, database)
        healths = survey.health_of(evaluations)
        usage = {(each.home, each.name): survey.usage_of(each) for each in evaluations}
    if as_json:
        print_json(
            [
                msgspec.structs.asdict(each)
                | {"health": health.value, "health_reason": health.reason}
                | uses_as_json(usage[each.home, each.name])
                for each, health in zip(evaluations, healths, strict=True)
            ]
        )
    elif evaluations:
        by_name = {(e.home, e.name): health for e, health in zip(evaluations, healths, strict=True)}
        shown = evaluations, _caveats(batch, scope), by_name, usage
        say(
            render_report_only(*shown) if report_only else render_listing(*shown, _elsewhere(batch))
        )
    elif not unreadable:
        say(t("evaluate.nothing", homes=", ".join(short_path(h.path) for h in library.homes)))
    for error in unreadable.values():
        show_error(error)
    if unreadable:
        raise SystemExit(CANNOT_EVALUATE)


def _warn_of_broken_lines(batch: EvaluationBatch) -> None:
    for broken in batch.broken_lines.values():
        for line in broken.listed:
            warn(str(line))
        if broken.count:
            warn(t("library.broken_lines", count=broken.count))


def _caveats(batch: EvaluationBatch, scope: Scope) -> dict[tuple[str, str], Message | None]:
    caveats = {}
    for skill, evaluation in batch.evaluations:
        if evaluation.recommendation == "promote":
            for folder in scope.library.folders(skill.home, skill.entry)[:1]:
                findings = check_folder(folder, scope.library.catalog, scope.config.checks).findings
                caveats[evaluation.home, skill.name] = beside_promotion(findings)
        elif drifted := drift(scope.library, skill):
            caveats[evaluation.home, skill.name] = drifted
    return caveats


def _elsewhere(batch: EvaluationBatch) -> Elsewhere:
    found = {}
    for skill, evaluation in batch.evaluations:
        folder = skill.folder or evaluation.installed_path
        if folder and not evaluation.on_trial and not Path(folder).is_relative_to(evaluation.home):
            found[evaluation.home, skill.name] = str(Path(folder).parent)
    return found


def _store_metrics(batch: EvaluationBatch) -> int:
    """Writes the metrics into the registries, and returns how many skills were updated."""
    updated = 0
    for home, events in batch.events.items():
        measured = {
            skill.name: evaluation.metrics
            for skill, evaluation in batch.evaluations
            if skill.home == home and skill.registered and skill.name in events
        }
        if measured:
            store_metrics(home, measured)
        updated += len(measured)
    return updated
