"""Tracks a skill's trigger results from run to run, and reports the queries that regress."""

from collections.abc import Mapping

from msgspec import Struct, structs

from ..base.text import command_line, one_line
from ..messages import Message, joined, message
from ..notify.notice import Concern, Severity, bullet, first_lines
from ..skills.content import content_hash
from .results import Mode, Overlap, QueryResult, TriggerRun, total_up

_QUERIES_NAMED = 3


class TriggerStatus(Struct, frozen=True):
    # The last run that could be made. It stays while the trigger set is unreadable.
    run: TriggerRun | None = None
    error: Message | None = None
    overlaps: list[Overlap] = []
    # Queries that once passed, and whose last measurement failed.
    regressed: list[str] = []
    # Queries that passed when last measured, and could not be measured this time.
    presumed_passing: list[str] = []
    # Why the agent does not offer the skill. That may be meant, so it is no concern here.
    not_offered: Message | None = None
    # Why the judge that the config names could not confirm the regressions.
    unconfirmed: Message | None = None
    # The `description_key` of the description that was estimated.
    description: str = ""

    @property
    def regressions(self) -> list[QueryResult]:
        regressed = set(self.regressed)
        return [each for each in self.run.misses if each.query in regressed] if self.run else []


class Measurement(Struct, frozen=True):
    """What a judge or an agent did with a query, under one description."""

    result: QueryResult
    # The skill that the offline matcher gave the query to at the time, if another skill.
    estimated_winner: str | None

    def overrules(self, estimate: QueryResult) -> bool:
        """Tells whether the measurement still holds, which it does until the rival changes."""
        is_unrivalled = bool(self.result.passed) and not estimate.winner
        return estimate.judged or is_unrivalled or estimate.winner == self.estimated_winner


def description_key(description: str) -> str:
    return content_hash({"": " ".join(description.split())})


def measurement_key(description: str, result: QueryResult) -> str:
    """Returns the key of a query's measurement. `description` is a `description_key`."""
    return content_hash({result.query: f"{result.should_trigger} {description}"})


def with_measurements(status: TriggerStatus, known: Mapping[str, Measurement]) -> TriggerStatus:
    """Replaces each estimate for which a measurement holds."""
    if not (status.run and known):
        return status
    results = []
    for estimate in status.run.results:
        measured = known.get(measurement_key(status.description, estimate))
        results.append(measured.result if measured and measured.overrules(estimate) else estimate)
    passing = {each.query for each in results if each.passed}
    run = structs.replace(status.run, results=results, summary=total_up(results))
    regressed = [query for query in status.regressed if query not in passing]
    return structs.replace(status, run=run, regressed=regressed)


def status_after(found: TriggerStatus, before: TriggerStatus | None) -> TriggerStatus:
    """Returns the new status `found`, with the queries that regressed since `before` marked."""
    if before is None or before.run is None:
        return found
    if found.run is None:
        if not found.error:
            return found
        return structs.replace(before, error=found.error, overlaps=found.overlaps)
    labels = {each.query: each.should_trigger for each in before.run.results}
    passing = {each.query for each in before.run.results if each.passed}
    passing.update(before.presumed_passing)
    if found.run.listing != before.run.listing and found.run.description_listed is False:
        # What passed on its description for another agent has not got worse on its name alone.
        passing.clear()
    # A query whose label was edited is a new test.
    kept = [each for each in found.run.results if labels.get(each.query) == each.should_trigger]
    regressed = [
        each.query
        for each in kept
        if (each.passed is False and each.query in passing)
        or (not each.passed and each.query in before.regressed)
    ]
    presumed = [each.query for each in kept if each.passed is None and each.query in passing]
    return structs.replace(found, regressed=regressed, presumed_passing=presumed)


def with_judged(status: TriggerStatus, judged: TriggerRun) -> TriggerStatus:
    """Replaces estimates with the judge's answers. An unanswered query keeps its estimate."""
    if status.run is None:
        return status
    answers = {(each.query, each.should_trigger): each for each in judged.results if each.judged}
    results = [answers.get((each.query, each.should_trigger), each) for each in status.run.results]
    run = structs.replace(status.run, results=results, summary=total_up(results))
    error = next((each.error for each in judged.results if each.error), None)
    return structs.replace(status, run=run, unconfirmed=error)


def is_news(now: TriggerStatus, before: TriggerStatus | None) -> bool:
    before = before or TriggerStatus()
    return bool(set(now.regressed) - set(before.regressed) or (now.error and not before.error))


def trigger_concern(
    name: str, path: str, mode: Mode, status: TriggerStatus, judge: str | None = None
) -> Concern | None:
    failing, name = status.regressions, one_line(name, 64)
    if status.error:
        title, reason = message("triggers.title_error", name=name), status.error
    elif failing:
        title = message("triggers.title", name=name, count=len(failing))
        reason = first_lines([_describe_miss(each) for each in failing], _QUERIES_NAMED)
        if all(each.judged for each in failing):
            mode, reason = "judged", joined([reason, message("triggers.confirmed")])
        elif mode == "heuristic" and not all(each.runs for each in failing):
            # In the title too, since a summary of many concerns shows nothing else.
            title = message("triggers.title_estimate", title=title)
            reason = joined(
                filter(None, [reason, message("triggers.estimate"), status.unconfirmed])
            )
    else:
        return None
    how = ["--heuristic"] if mode in ("heuristic", "judged") else ["--agent", mode]
    if mode == "judged" and judge:
        how = ["--judge", judge]
    return Concern(
        kind="trigger",
        severity=Severity.WARNING,
        title=title,
        reason=reason,
        command=command_line("trigger", "--skill-path", path, *how),
    )


def _describe_miss(result: QueryResult) -> Message:
    query = message("triggers.quoted", text=one_line(result.query, 80))
    return bullet(joined([query, describe_outcome(result)], ": "))


def describe_outcome(result: QueryResult) -> Message:
    if result.triggered is None:
        return message("triggers.unmeasured")
    if result.triggered:
        return message("triggers.fires_wrongly" if result.passed is False else "triggers.fires")
    if result.winner:
        return message("triggers.taken", winner=one_line(result.winner, 64))
    return message("triggers.silent")
