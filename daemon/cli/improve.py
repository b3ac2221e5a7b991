"""Looks for a description that measures better, and writes it if asked."""

import click
from msgspec import structs

from ...handlers.base.text import command_line, short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.change import Change
from ...handlers.changes.journal import Journal
from ...handlers.improving.description_edit import with_description
from ...handlers.improving.results import Improvement
from ...handlers.improving.search import DescriptionSearch
from ...handlers.improving.target import TargetSkill
from ...handlers.judge.settings import JUDGES, JudgeName
from ...handlers.messages import t
from ...handlers.reports.improvement_text import render_improvement
from ...handlers.skills.folders import SKILL_FILE
from ...handlers.triggers.trigger_set import own_cases
from ...handlers.versions.capture import read_folder
from ..config.settings import Config
from ..services.estimates import keep_measurements
from ..services.judges import chosen_judge, judge_for_person
from ..services.scope import Scope
from ..services.versions import refuse_plugin
from .changing import confirm_and_apply
from .options import json_option, scope_options, skill_argument, yes_option
from .output import print_json, say, warn
from .progress import interruptible


@click.command("improve", help=t("cli.improve"))
@skill_argument
@click.option("--apply", is_flag=True, help=t("cli.improve_apply"))
@click.option("--shorten", is_flag=True, help=t("cli.improve_shorten"))
@click.option("--judge", type=click.Choice(JUDGES), help=t("cli.which_judge"))
@click.option("--model", help=t("cli.model"))
@yes_option
@json_option
@scope_options
def command(
    scope: Scope,
    name: str,
    apply: bool,
    shorten: bool,
    judge: JudgeName | None,
    model: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    config, skill = scope.config, scope.skill_or_folder(name)
    if apply:
        refuse_plugin(skill)
        Journal(config.journal_dir).require_writable()
    subject = TargetSkill(scope.library, skill.folder, config.checks, config.triggers.agent)
    cases, judge = own_cases(skill.folder), chosen_judge(config, judge)
    with interruptible() as cancel:
        asked = judge_for_person(config, judge, cancel, lambda m: warn(str(m)), model)
        search = DescriptionSearch(asked, subject, cases, shorten=shorten)
        best = search.choose()
        result = search.prove(best)
    keep_measurements(config, search.measurements(best))
    # Whoever is asked must see the change, also when stdout is kept for JSON.
    show = warn if as_json else say
    if apply or not as_json:
        show(render_improvement(result, shorten=shorten))
    if result.description and apply:
        show()
        result = _apply(config, skill, subject, result, yes=yes, as_json=as_json)
    elif result.proven and not as_json and not skill.is_from_plugin:
        say(f"\n{t('improve.to_apply')}")
    if as_json:
        print_json(result)


def _apply(
    config: Config,
    skill: Skill,
    subject: TargetSkill,
    result: Improvement,
    *,
    yes: bool,
    as_json: bool,
) -> Improvement:
    change = Change("improve")
    changed = with_description(subject.path, subject.content, result.description or "")
    change.write(subject.path, changed, expected=subject.content)
    before = read_folder(skill.path).content
    question = t("improve.ask", path=short_path(subject.path))
    change_id = confirm_and_apply(
        config, change, question, yes=yes, as_json=as_json, skills=[skill], cause="improve"
    )
    if change_id:
        (warn if as_json else say)(t("improve.applied", command=command_line("undo", change_id)))
    version = None if SKILL_FILE in before.left_out else before.version
    return structs.replace(result, undo_version=version, change=change_id)
