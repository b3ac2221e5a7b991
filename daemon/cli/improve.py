"""Looks for a description or instructions that measure better, and writes them if asked."""

import click
from msgspec import structs

from ...handlers.agents.registry import RUNNABLE
from ...handlers.base.errors import WardenError
from ...handlers.base.text import command_line
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.change import Change
from ...handlers.changes.journal import Journal
from ...handlers.improving.description_edit import with_description
from ...handlers.improving.results import Improvement
from ...handlers.improving.search import DescriptionSearch
from ...handlers.improving.target import TargetSkill
from ...handlers.judge.settings import JUDGES, JudgeName
from ...handlers.messages import message, t
from ...handlers.reports.improvement_text import render_body_improvement, render_improvement
from ...handlers.skills.folders import SKILL_FILE
from ...handlers.triggers.trigger_set import own_cases
from ...handlers.versions.capture import read_folder
from ..config.settings import Config
from ..services.estimates import keep_measurements
from ..services.judges import chosen_judge, judge_for_person
from ..services.scope import Scope
from ..services.versions import refuse_plugin
from .changing import confirm_and_apply
from .improve_body import BodySearch
from .options import json_option, scope_options, skill_argument, yes_option
from .output import agrees, print_json, say, warn
from .progress import interruptible


@click.command("improve", help=t("cli.improve"))
@skill_argument
@click.option("--apply", is_flag=True, help=t("cli.improve_apply"))
@click.option("--allow-unproven", is_flag=True, help=t("cli.improve_unproven"))
@click.option("--body", is_flag=True, help=t("cli.improve_body"))
@click.option("--agent", type=click.Choice(RUNNABLE), help=t("cli.improve_agent"))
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
    allow_unproven: bool,
    body: bool,
    agent: str | None,
    shorten: bool,
    judge: JudgeName | None,
    model: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    if (body and shorten) or (agent and not body):
        raise WardenError(message("body.with_shorten" if body else "body.needs_body"))
    config, skill = scope.config, scope.skill_or_folder(name)
    if apply:
        refuse_plugin(skill)
        Journal(config.journal_dir).require_writable()
    subject = TargetSkill(scope.library, skill.folder, config.checks, config.triggers.agent)
    judge, search = chosen_judge(config, judge), None
    if body:
        search = BodySearch(scope, skill, subject, judge, model, yes)
        result = search.run(agent)
        text, page = render_body_improvement(result), search.page
    else:
        result = _search_descriptions(config, subject, judge, model, shorten)
        text = render_improvement(result, shorten=shorten)
        page = result.best and with_description(subject.path, subject.content, result.best)
    # Whoever is asked must see the change, also when stdout is kept for JSON.
    show = warn if as_json else say
    if apply or not as_json:
        show(f"\n{text}" if body else text)
    if apply:
        change = Change("improve")
        is_wanted = result.proven or (result.better and _takes_unproven(allow_unproven, yes))
        if is_wanted and page:
            change.write(subject.path, page, expected=subject.content)
        if search:
            search.plan_saving(change, by_default=is_wanted)
        if search and is_wanted:
            search.plan_closing(change)
        version, change_id = _apply(config, skill, change, yes=yes, as_json=as_json)
        result = structs.replace(result, undo_version=version, change=change_id)
    elif result.better and not as_json and not skill.is_from_plugin:
        say(f"\n{t('improve.to_apply')}")
    if as_json:
        print_json(result)


def _search_descriptions(
    config: Config, subject: TargetSkill, judge: JudgeName, model: str | None, shorten: bool
) -> Improvement:
    with interruptible() as cancel:
        asked = judge_for_person(config, judge, cancel, lambda m: warn(str(m)), model)
        search = DescriptionSearch(asked, subject, own_cases(subject.folder), shorten=shorten)
        best = search.choose()
        result = search.prove(best)
    keep_measurements(config, search.measurements(best))
    return result


def _takes_unproven(is_allowed: bool, yes: bool) -> bool:
    if yes and not is_allowed:
        warn(f"\n{t('improve.unproven_left')}")
    return is_allowed or (not yes and agrees(f"\n{t('improve.ask_unproven')}"))


def _apply(
    config: Config, skill: Skill, change: Change, *, yes: bool, as_json: bool
) -> tuple[str | None, str | None]:
    """Returns the version to restore and the change's id, or None for each if nothing changes."""
    if not change:
        return None, None
    show, before = warn if as_json else say, read_folder(skill.path).content
    show()
    change_id = confirm_and_apply(
        config, change, yes=yes, from_pipe=True, as_json=as_json, skills=[skill], cause="improve"
    )
    if change_id:
        show(t("improve.applied", command=command_line("undo", change_id)))
    return None if SKILL_FILE in before.left_out else before.version, change_id
