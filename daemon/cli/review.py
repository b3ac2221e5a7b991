"""Walks through what waits for the person's answer: verdicts, decisions and recent uses."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import indent

import click

from ...handlers.base.errors import WardenError
from ...handlers.base.text import one_line, short_path
from ...handlers.base.times import parse_time
from ...handlers.changes.promote import plan_promotion
from ...handlers.changes.record import Verdict
from ...handlers.feedback.account import NOBODY, UNPLACED, Account
from ...handlers.feedback.evaluation import unplaced_concern
from ...handlers.feedback.markers import recorded_lines
from ...handlers.feedback.verdicts import OK
from ...handlers.messages import t
from ...handlers.notify.notice import Concern
from ...handlers.reports.phrases import advice_lines, score_text
from ...handlers.snapshot.snapshot import SkillState
from ...handlers.usage.questions import Question, answers
from ..services.actions import brief_written
from ..services.current import CurrentEvidence
from ..services.questions import open_questions, quiet_at, record_answer
from ..services.scope import Scope
from ..store.feedback import FeedbackRecords
from ..store.skills import SkillRecords
from .options import scope_options
from .output import CANNOT_EVALUATE, say, show_error, warn
from .promote import confirm_and_promote
from .scope import evidence_in
from .snooze import snooze_skill
from .withdraw import describe_verdict

_REMEMBERED_SECONDS = 7 * 86400
_VERDICTS_SHOWN = 5
_ACT, _SNOOZE, _SKIP = "1", "2", "3"
_Decision = tuple[Concern, SkillState]


@click.command("review", help=t("cli.review"))
@click.option("--all", "everything", is_flag=True, help=t("cli.review_all"))
@scope_options
def command(scope: Scope, everything: bool) -> None:
    with evidence_in(scope) as evidence:
        unplaced = [each for each in evidence.ledger.accounts() if UNPLACED in each.verdicts]
        for error in (unreadable := evidence.files.unreadable_registries).values():
            show_error(error)
        with _unless_input_ends():
            for account in unplaced:
                _ask_which_copy(evidence, account)
        evidence = evidence.anew()
        evidence.with_log = True
        snapshot = evidence.snapshot()
        snoozed = set() if everything else set(snapshot.snoozes)
        due = _decisions(evidence, snapshot.skills)
        awake = [each for each in due if each[1].id not in snoozed]
        _decide_all(evidence, awake)
        unanswered = _questions(evidence)
        if questions := [each for each in unanswered if each.skill.id not in snoozed]:
            with _unless_input_ends():
                _ask_all(evidence, questions)
                # The verdicts may have made more decisions due.
                evidence, seen = (
                    evidence.anew(),
                    {(state.id, concern.kind) for concern, state in due},
                )
                now = _decisions(evidence, evidence.states([each.skill for each in questions]))
                _decide_all(
                    evidence, [(c, state) for c, state in now if (state.id, c.kind) not in seen]
                )
    say(t("actions.reviewed" if awake or questions or unplaced else "actions.nothing_to_review"))
    waiting = {state.id for _, state in due} | {each.skill.id for each in unanswered}
    if asleep := len(waiting & snoozed):
        say(t("actions.snoozed_left", count=asleep))
    if others := [each for each in snapshot.concerns if each.kind not in ("promote", "refine")]:
        say(t("actions.other_concerns", count=len(others)))
    if unreadable:
        raise SystemExit(CANNOT_EVALUATE)


def _ask_which_copy(evidence: CurrentEvidence, account: Account) -> None:
    concern, verdicts, copies = (
        unplaced_concern(account),
        account.verdicts[UNPLACED],
        account.copies(),
    )
    say(str(concern and concern.title))
    say("\n".join(f"  {describe_verdict(each)}" for each in verdicts[-_VERDICTS_SHOWN:]))
    labels = [one_line(short_path(copy.folder)) for copy in copies]
    choice = _choose([*labels, t("feedback.unplaced_none")])
    if choice is None:
        return
    owner = copies[choice].id if choice < len(copies) else NOBODY
    until = max(parse_time(each.timestamp) or 0 for each in verdicts)
    stored, key = FeedbackRecords(evidence.database).answers, (str(account.home.path), account.name)
    with evidence.database.transaction():
        stored.put([*(stored.get(*key) or []), (until, owner)], *key)
        SkillRecords(evidence.database).mark_outdated(account.owners)
    say(t("feedback.unplaced_done", path=labels[choice]) + "\n" if owner else "")


def _choose(labels: Sequence[str]) -> int | None:
    """Returns the position of the label that the person chose, or None if they skipped."""
    labels = [*labels, t("questions.skip")]
    say("\n".join(f"  {number}. {label}" for number, label in enumerate(labels, 1)))
    numbers = click.Choice([str(number) for number in range(1, len(labels) + 1)])
    choice = int(click.prompt(t("actions.choice"), type=numbers, default=str(len(labels))))
    return None if choice == len(labels) else choice - 1


def _decisions(evidence: CurrentEvidence, states: list[SkillState]) -> list[_Decision]:
    """Returns the decisions that are due, worst first."""
    due = [
        (concern, state)
        for state in states
        if (concern := state.concerns.get("refine") or state.concerns.get("promote"))
        and evidence.is_in_chosen_home(state.skill)
    ]
    return sorted(due, key=lambda each: (-each[0].severity, each[1].evaluation.quality_score or 0))


def _decide_all(evidence: CurrentEvidence, decisions: list[_Decision]) -> None:
    for number, (concern, state) in enumerate(decisions, 1):
        place = short_path(state.skill.folder if state.path else state.evaluation.home)
        say(f"[{number}/{len(decisions)}] {concern.title}  ({one_line(place)})")
        score = f"{t('report.score')}: {score_text(state.evaluation)}"
        say(indent("\n".join([str(concern.reason), score, *advice_lines(state.evaluation)]), "  "))
        try:
            _decide(evidence, state)
        except WardenError as error:
            warn(str(error))
        say()


def _decide(evidence: CurrentEvidence, state: SkillState) -> None:
    name, is_ready = one_line(state.name), "promote" in state.concerns
    if is_ready:
        copies = plan_promotion(evidence.library, evidence.ledger.history(state.skill))
        say(t("actions.ask_promote", name=name, path=short_path(copies.installed.parent)))
    else:
        say(t("actions.ask_refine", name=name))
    choices = click.Choice([_ACT, _SNOOZE, _SKIP])
    choice = click.prompt(t("actions.choice"), type=choices, default=_SKIP)
    if choice == _SNOOZE:
        snooze_skill(evidence, state.skill, None)
    elif choice == _ACT and is_ready:
        confirm_and_promote(evidence, state.skill, force=False, yes=False)
    elif choice == _ACT:
        say(brief_written(evidence.anew(), state.skill)[0])


def _questions(evidence: CurrentEvidence) -> list[Question]:
    now, chosen = time.time(), {skill.id for skill in evidence.scope.skills()}
    found = open_questions(evidence, now - _REMEMBERED_SECONDS)
    return [q for q in found if q.skill.id in chosen and quiet_at(evidence, q.use) < now]


def _ask_all(evidence: CurrentEvidence, questions: list[Question]) -> None:
    for number, question in enumerate(questions, 1):
        say(f"[{number}/{len(questions)}] {question.title}")
        say(indent(str(question.reason), "  "))
        if (choice := _choose(list(answers().values()))) is not None:
            verdict, note = list(answers())[choice], ""
            if verdict != OK:
                with _unless_input_ends():
                    note = click.prompt(t("questions.note"), default="", show_default=False)
            try:
                entry = record_answer(evidence, question, Verdict(verdict, note))
                say("\n".join(recorded_lines(entry, verdict)))
            except WardenError as error:
                warn(str(error))
        say()


@contextmanager
def _unless_input_ends() -> Iterator[None]:
    """Skips the questions when the input ends, as piped decisions hold no answers."""
    try:
        yield
    except click.Abort as abort:
        if not isinstance(abort.__context__, EOFError):
            raise
        say()
