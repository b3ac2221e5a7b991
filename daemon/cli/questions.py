"""The part of `review` that asks how the skills did in their latest conversations."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from textwrap import indent

import click

from ...handlers.base.errors import WardenError
from ...handlers.changes.record import Verdict, record
from ...handlers.feedback.markers import recorded_lines
from ...handlers.feedback.verdicts import OK
from ...handlers.messages import t
from ...handlers.usage.questions import Question, answers, entries_for, question_about
from ..lanes.usage.offline import catch_up
from ..store.database import reading
from ..store.questions import QuestionRecords
from ..store.usage import UsageRecords
from .output import say, warn
from .scope import Scope, load_config

REMEMBERED_DAYS = 7


def caught_up(scope: Scope) -> Scope:
    """Reads on in the transcripts, which may show new projects. It starts no backfill."""
    with reading(scope.config.state_dir) as database:
        if not UsageRecords(database).progress().backfilled:
            return scope
    catch_up(scope.config)
    return replace(scope, config=load_config())


def open_questions(scope: Scope) -> list[Question]:
    config = scope.config
    if not config.usage.enabled:
        return []
    with reading(config.state_dir) as database:
        records, now = QuestionRecords(database), time.time()
        uses = [u for u in records.candidates(REMEMBERED_DAYS) if records.quiet_at(u, config) < now]
        if uses and (scope.home or scope.workspace):
            chosen = {str(skill.path) for skill in scope.skills()}
            uses = [use for use in uses if use.folder in chosen]
        found = filter(None, (question_about(scope.all_homes, use) for use in uses))
        return [q for q in found if not records.has_logged_verdict(q.home, q.skill, q.use.time)]


def ask_all(scope: Scope, questions: list[Question]) -> None:
    with unless_input_ends():
        for number, question in enumerate(questions, 1):
            say(f"[{number}/{len(questions)}] {question.title}")
            say(indent(str(question.reason), "  "))
            try:
                _ask(scope, question)
            except WardenError as error:
                warn(str(error))
            say()


def _ask(scope: Scope, question: Question) -> None:
    labels = [*answers().values(), t("questions.skip")]
    say("\n".join(f"  {number}. {label}" for number, label in enumerate(labels, 1)))
    choices = click.Choice([str(number) for number in range(1, len(labels) + 1)])
    choice = int(click.prompt(t("actions.choice"), type=choices, default=str(len(labels))))
    if choice == len(labels):
        return
    verdict, note = list(answers())[choice - 1], ""
    if verdict != OK:
        with unless_input_ends():
            note = click.prompt(t("questions.note"), default="", show_default=False)
    library = scope.all_homes
    entry = record(library, entries_for(library, question.use)[0], Verdict(verdict, note))
    say("\n".join(recorded_lines(entry, verdict)))


@contextmanager
def unless_input_ends() -> Iterator[None]:
    """Input that was piped in for the decisions has no answers to the questions."""
    try:
        yield
    except click.Abort as abort:
        if not isinstance(abort.__context__, EOFError):
            raise
        say()
