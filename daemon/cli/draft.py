"""Writes a trigger set for a skill, and asks before anything is sent or written."""

from collections.abc import Sequence
from textwrap import indent

import click

from ...handlers.agents.transcripts.use import Use
from ...handlers.base.errors import RefusalError, WardenError
from ...handlers.base.text import command_line, one_line, short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.journal import Journal
from ...handlers.changes.trigger_set import file_for_draft, plan_queries
from ...handlers.improving.draft import (
    DraftedCase,
    draft_question,
    eval_prompts,
    real_requests,
    without_repeats,
)
from ...handlers.improving.target import TargetSkill
from ...handlers.judge.settings import JUDGES, JudgeName
from ...handlers.messages import message, t
from ...handlers.triggers.trigger_set import TriggerCase, own_cases
from ..config.settings import Config
from ..services.judges import chosen_judge, judge_for_person
from ..services.scope import Scope
from .changing import confirm_and_apply, undo_hint
from .options import scope_options, skill_argument, yes_option
from .output import agrees, confirm, say, warn
from .progress import interruptible
from .scope import evidence_in


@click.command("draft", help=t("cli.draft"))
@skill_argument
@click.option("--judge", type=click.Choice(JUDGES), help=t("cli.which_judge"))
@click.option("--model", help=t("cli.model"))
@yes_option
@scope_options
def command(scope: Scope, name: str, judge: JudgeName | None, model: str | None, yes: bool) -> None:
    config, skill = scope.config, scope.skill_or_folder(name)
    if skill.is_from_plugin:
        raise RefusalError(message("draft.of_plugin", name=one_line(skill.name)))
    Journal(config.journal_dir).require_writable()
    subject = TargetSkill(scope.library, skill.folder, config.checks, config.triggers.agent)
    known, path = own_cases(skill.folder), file_for_draft(skill.folder)
    from_evals = without_repeats(eval_prompts(skill.folder), known)
    real = real_requests(_uses(scope, skill), [*known, *from_evals])
    try:
        judge = chosen_judge(config, judge)
    except WardenError as error:
        if not from_evals and (yes or not real):
            raise
        warn(t("draft.without_judge", cause=error))
    queries = [*_accepted(real, yes), *from_evals]
    if judge:
        queries += _from_judge(config, judge, model, subject, queries, known, yes)
    if not queries:
        say(t("draft.nothing_new" if judge else "draft.none_accepted"))
        return
    for each in queries:
        say(f"{'+' if each.should_trigger else '-'} {one_line(each.query)}  ({each.source})")
    say(f"\n{t('draft.legend')}")
    question = t("draft.ask_write", count=len(queries), path=short_path(path))
    change = plan_queries(skill.folder, path, queries)
    if change_id := confirm_and_apply(config, change, question, yes=yes, from_pipe=True):
        say(undo_hint(change_id))
    mode = ["--judge", judge] if judge else ["--heuristic"]
    test = command_line("trigger", "--skill-path", skill.folder, *mode)
    say(t("draft.written", path=short_path(path), command=test))


def _uses(scope: Scope, skill: Skill) -> list[Use]:
    if not scope.config.usage.enabled:
        return []
    with evidence_in(scope) as evidence:
        return evidence.usage(skill).uses


def _accepted(real: list[DraftedCase], yes: bool) -> list[DraftedCase]:
    """--yes cannot speak for a prompt that the person has not seen, so it accepts none."""
    if yes or not real:
        if real:
            warn(t("draft.real_left_out", count=len(real)))
        return []
    say(t("draft.real_found", count=len(real)))
    accepted = []
    for number, each in enumerate(real, 1):
        say(f"\n[{number}/{len(real)}] {each.source}\n{indent(each.query, '    ')}")
        if agrees(t("draft.ask_real")):
            accepted.append(each)
    say()
    return accepted


def _from_judge(
    config: Config,
    name: JudgeName,
    model: str | None,
    subject: TargetSkill,
    queries: Sequence[DraftedCase],
    known: Sequence[TriggerCase],
    yes: bool,
) -> list[DraftedCase]:
    question = draft_question(subject, queries, known)
    if yes:
        say(t("draft.sending", judge=name))
    else:
        say(f"{t('draft.would_send', judge=name)}\n\n{indent(question.prompt, '    ')}\n")
        confirm(t("draft.ask_send"), yes=False)
    with interruptible() as cancel:
        judge = judge_for_person(config, name, cancel, lambda m: warn(str(m)), model)
        return without_repeats(judge.ask(question).queries, [*known, *queries])
