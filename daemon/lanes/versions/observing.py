"""Gathers what the other lanes have stored about one skill."""

from collections.abc import Sequence

from ....handlers.agents.transcripts.use import Use
from ....handlers.feedback.registry import Feedback
from ....handlers.versions.results import Observations, Outcome, verdict_outcomes
from ....handlers.versions.timeline import Timeline
from ...store.database import Database
from ...store.suites import SuiteRecords
from ...store.triggers import TriggerRecords
from ...store.usage import UsageRecords
from ..suites.section import suites_of


def observe(database: Database, timeline: Timeline, verdicts: Sequence[Feedback]) -> Observations:
    uses, history = uses_of(database, timeline), SuiteRecords(database).history
    suites = suites_of(database, set(timeline.paths))
    runs = [run for name in suites for run in history.within(name).values()]
    outcomes = []
    for run in sorted(runs, key=lambda run: run.time):
        verdict = run.last_run.result
        outcomes.append(Outcome(run.time, verdict, verdict != "ERROR" and not run.is_partial))
    scores = TriggerRecords(database).scores.get(name=str(timeline.path)) or []
    scores = sorted(scores, key=lambda score: score.time)
    return Observations(verdict_outcomes(verdicts, uses), uses, outcomes, scores)


def uses_of(database: Database, timeline: Timeline) -> list[Use]:
    records = UsageRecords(database)
    uses = (use for path in timeline.paths for use in records.uses(path))
    return sorted(uses, key=lambda use: use.time)
