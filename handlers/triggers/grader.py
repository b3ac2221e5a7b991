"""Grades the outcome of each query, and after a miss says what to change in the description."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import structs

from ..base.text import command_line, one_line
from ..messages import Message, joined, message
from .results import Estimate, Mode, QueryResult, TriggerRun, total_up
from .roster import Roster
from .trigger_set import TriggerCase

_WORDS_NAMED = 4


class TriggerTest(NamedTuple):
    name: str  # as the roster lists it
    roster: Roster
    cases: Sequence[TriggerCase]


def finish_run(
    test: TriggerTest, mode: Mode, results: list[QueryResult], cost_usd: float | None = None
) -> TriggerRun:
    """Totals the results of a test, and adds the notes on its listing."""
    roster, notes = test.roster, test.roster.notes
    is_described = bool(roster.description_of(test.name))
    if not is_described:
        # Rewording a description that the model never sees would change nothing.
        hint = message("triggers.hint_unlisted")
        results = [structs.replace(each, hint=each.hint and hint) for each in results]
        if not roster.names_only:
            values = {"name": one_line(test.name), "command": command_line("list", test.name)}
            notes = [*notes, message("triggers.own_description_dropped", **values)]
    totals = total_up(results)
    return TriggerRun(test.name, mode, results, totals, cost_usd, roster.agent, is_described, notes)


def untested_run(name: str, mode: Mode, cases: Sequence[TriggerCase], error: Message) -> TriggerRun:
    results = [
        QueryResult(query=query, should_trigger=label, triggered=None, passed=None, error=error)
        for query, label in map(structs.astuple, cases)
    ]
    return TriggerRun(name, mode, results, total_up(results), error=error)


def grade(
    case: TriggerCase, triggered: bool | None, rival: str | None, estimate: Estimate, **details: Any
) -> QueryResult:
    """Compares the outcome with the case's label. `details` are further fields of the result."""
    is_known = case.should_trigger is not None and triggered is not None
    passed = case.should_trigger == triggered if is_known else None
    winner = None if triggered else rival
    return QueryResult(
        query=case.query,
        should_trigger=case.should_trigger,
        triggered=triggered,
        passed=passed,
        winner=winner,
        hint=_hint(not triggered, estimate, winner) if passed is False else None,
        **details,
    )


def _hint(should_trigger: bool, estimate: Estimate, winner: str | None) -> Message:
    if not should_trigger:
        key, words = "too_eager", estimate.match.shared
    elif estimate.excluded:
        key, words = "excluded", estimate.excluded
    else:
        key, words = "outranked" if winner else "unmatched", estimate.missing
    if not words:
        key = "vague" if should_trigger else "no_boundary"
    return message(
        f"triggers.hint_{key}", words=quote_words(words), winner=one_line(winner or "", 64)
    )


def quote_words(words: Sequence[str]) -> Message:
    named = (one_line(word, 40) for word in words[:_WORDS_NAMED])
    return joined((message("triggers.quoted", text=word) for word in named), ", ")
