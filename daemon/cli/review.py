"""Walks through the skills that wait for a decision."""

from textwrap import indent
from typing import NamedTuple

import click

from ...handlers.base.errors import WardenError
from ...handlers.base.text import one_line, short_path
from ...handlers.catalog.skills import Library, Registration
from ...handlers.changes.promote import plan_promotion
from ...handlers.feedback.batch import evaluate_skills
from ...handlers.feedback.evaluation import Evaluation, concern_of
from ...handlers.messages import t
from ...handlers.notify.notice import Concern
from ...handlers.reports.phrases import advice_lines, score_text
from ..attention.snoozes import snoozed_slots
from ..config.settings import Config
from ..services.actions import current_report, refuse_if_unready, write_brief
from ..services.health import is_gone
from ..store.concerns import ConcernTable
from ..store.database import reading
from ..store.feedback import FeedbackRecords
from .options import scope_options
from .output import CANNOT_EVALUATE, say, show_error, warn
from .promote import confirm_and_promote
from .questions import ask_all, caught_up, open_questions, unless_input_ends
from .scope import Scope
from .snooze import snooze_skill

_DECISIONS = ("promote", "refine")
_ACT, _SNOOZE, _SKIP = "1", "2", "3"


class _Decision(NamedTuple):
    concern: Concern
    skill: Registration
    evaluation: Evaluation


@click.command("review", help=t("cli.review"))
@click.option("--all", "everything", is_flag=True, help=t("cli.review_all"))
@scope_options
def command(scope: Scope, everything: bool) -> None:
    skills, unreadable = scope.library.registrations()
    for error in unreadable.values():
        show_error(error)
    with reading(scope.config.state_dir) as database:
        snoozed = set() if everything else set(snoozed_slots(database))
        others = [c for c in ConcernTable(database).all() if c.kind not in _DECISIONS]
    due = _decisions(scope, skills)
    awake = [each for each in due if each.concern.slot not in snoozed]
    _decide_all(scope, awake)
    scope = caught_up(scope)
    unanswered = open_questions(scope)
    if questions := [each for each in unanswered if snoozed.isdisjoint(each.slots)]:
        ask_all(scope, questions)
        # The verdicts may have made more decisions due.
        seen = {(each.concern.slot, each.concern.kind) for each in due}
        now = _decisions(scope, scope.library.registrations()[0])
        new = [each for each in now if (each.concern.slot, each.concern.kind) not in seen]
        with unless_input_ends():
            _decide_all(scope, [each for each in new if each.concern.slot not in snoozed])
    say(t("actions.reviewed" if awake or questions else "actions.nothing_to_review"))
    waiting = {each.concern.slot for each in due} | {s for each in unanswered for s in each.slots}
    if asleep := len(waiting & snoozed):
        say(t("actions.snoozed_left", count=asleep))
    if others:
        say(t("actions.other_concerns", count=len(others)))
    if unreadable:
        raise SystemExit(CANNOT_EVALUATE)


def _decisions(scope: Scope, skills: list[Registration]) -> list[_Decision]:
    """The worst first."""
    library = scope.all_homes
    with reading(scope.config.state_dir) as database:
        observed = FeedbackRecords(database).refinements_observed()
        due = [
            _Decision(concern, skill, evaluation)
            for skill, evaluation in evaluate_skills(skills, observed).evaluations
            if (concern := concern_of(evaluation, skill.home, library))
            and not is_gone(database, library, evaluation)
        ]
    due.sort(key=lambda each: (-each.concern.severity, each.evaluation.quality_score or 0))
    return due


def _decide_all(scope: Scope, decisions: list[_Decision]) -> None:
    for number, (concern, skill, evaluation) in enumerate(decisions, 1):
        say(f"[{number}/{len(decisions)}] {concern.title}  ({skill.home.label})")
        score = f"{t('report.score')}: {score_text(evaluation)}"
        say(indent("\n".join([str(concern.reason), score, *advice_lines(evaluation)]), "  "))
        try:
            _decide(scope.config, scope.all_homes, skill, evaluation)
        except WardenError as error:
            warn(str(error))
        say()


def _decide(config: Config, library: Library, skill: Registration, evaluation: Evaluation) -> None:
    name, kind = one_line(skill.name), evaluation.recommendation
    if kind == "promote":
        root = plan_promotion(library, skill).installed.parent
        refuse_if_unready(current_report(config, library, skill))
        say(t("actions.ask_promote", name=name, path=short_path(root)))
    else:
        say(t("actions.ask_refine", name=name))
    choices = click.Choice([_ACT, _SNOOZE, _SKIP])
    choice = click.prompt(t("actions.choice"), type=choices, default=_SKIP)
    if choice == _SNOOZE:
        snooze_skill(config, [skill], None)
    if choice != _ACT:
        return
    # Read again, since the person may have taken a while.
    skill = library.narrowed(str(skill.home.path)).find(skill.name)
    if kind == "promote":
        confirm_and_promote(config, library, skill, force=False, yes=False)
    else:
        path, _ = write_brief(config, library, skill)
        closing = library.command("mark-refined", skill.home, skill.name)
        say(t("actions.brief_written", path=short_path(path), command=closing))
