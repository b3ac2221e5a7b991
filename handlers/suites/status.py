"""Tracks where a suite stands after its runs, and decides what about a new run is news."""

from difflib import get_close_matches

from msgspec import Struct, field, structs

from ..base.text import command_line, one_line, percent
from ..base.times import local_time
from ..evals.results import EvalResult, EvalSummary, Result
from ..evals.trend import TrendAlert
from ..messages import Message, joined, message
from ..notify.notice import Concern, Severity, bullet, first_lines
from ..skills.content import content_hash
from .results import FixtureScore, Issue, SuiteRun, UnitTestRun, worst

UNIT_TESTS = ""  # the part that is Layer 1; the others are named for their fixtures
EVALS = "evals.json"  # the one part of task evals
_ITEMS_NAMED = 4


class FixtureStatus(Struct, frozen=True):
    """The latest result of one fixture, or of the unit tests, which count as one more."""

    result: Result = field(name="verdict")
    error: Message | None = None
    recall: float | None = None
    stability: float | None = None
    # Failing tests, or expected issues that any run missed.
    missed: list[str] = []
    false_positives: list[str] = []
    # When it was run. None in what the first release stored.
    time: float | None = None
    # Its last measured result that differed from this one, so that a rerun erases no comparison.
    earlier: "FixtureStatus | None" = None
    # How many runs since then have repeated this result.
    repeats: int = 0
    # Expected issues that no run missed.
    found: list[str] = []
    # Whether the skill has changed since, and only other fixtures have been run.
    outdated: bool = False

    @property
    def identity(self) -> object:
        """Returns what makes two results equal. A report may reword a false positive each time."""
        return self.result, self.recall, set(self.missed), len(self.false_positives)

    @property
    def newly_missed(self) -> list[str]:
        earlier = self.earlier
        return [each for each in self.missed if each not in earlier.missed] if earlier else []

    @property
    def has_more_false_positives(self) -> bool:
        return len(self.false_positives) > len((self.earlier or self).false_positives)

    @property
    def no_longer_missed(self) -> list[str]:
        if not self.earlier or self.result == "ERROR":
            return []
        return [each for each in self.earlier.missed if each not in self.missed]


class SuiteStatus(Struct, frozen=True):
    """The latest result of each part. A run of one fixture leaves the others as they were."""

    skill: str
    time: float
    skill_hash: str
    parts: dict[str, FixtureStatus]
    # Since the run before. None for a first run.
    skill_changed: bool | None = None
    evals: EvalSummary | None = None
    # How many fixtures the suite had, whether or not they have been run.
    fixture_count: int = 0

    @property
    def result(self) -> Result:
        return worst(part.result for part in self.parts.values())

    @property
    def recall(self) -> float | None:
        known = [part.recall for part in self.parts.values() if part.recall is not None]
        return sum(known) / len(known) if known else None

    @property
    def fixtures(self) -> dict[str, FixtureStatus]:
        return {name: part for name, part in self.parts.items() if name not in (UNIT_TESTS, EVALS)}

    @property
    def listed_parts(self) -> dict[str, FixtureStatus]:
        """Returns the fixtures and the unit tests. Task evals are shown in a form of their own."""
        return {name: part for name, part in self.parts.items() if name != EVALS}

    @property
    def fixture_total(self) -> int:
        return max(self.fixture_count, len(self.fixtures))

    @property
    def last_run(self) -> "SuiteStatus":
        parts = {n: part for n, part in self.parts.items() if part.time in (None, self.time)}
        return structs.replace(self, parts=parts, fixture_count=self.fixture_total)

    @property
    def left_over(self) -> dict[str, FixtureStatus]:
        """Returns the earlier results of the fixtures that the last run left out."""
        return {n: part for n, part in self.parts.items() if part.time not in (None, self.time)}

    @property
    def is_partial(self) -> bool:
        return len(self.last_run.fixtures) < self.fixture_total

    @property
    def is_complete(self) -> bool:
        """Whether every fixture has a result for the skill as the last run found it."""
        return sum(not part.outdated for part in self.fixtures.values()) == self.fixture_total

    def named(self, result: Result) -> dict[str, FixtureStatus]:
        return {name: part for name, part in self.parts.items() if part.result == result}


def status_after(run: SuiteRun, before: SuiteStatus | None) -> SuiteStatus:
    measured = {UNIT_TESTS: _unit_part(run.unit_tests)} if run.unit_tests else {}
    measured |= {name: _fixture_part(score) for name, score in run.fixtures.items()}
    if run.evals:
        measured[EVALS] = _evals_part(run.evals)
    parts, changed = {}, None
    if before:
        changed = before.skill_hash != content_hash(run.skill_before)
        parts = {
            name: structs.replace(
                part, time=part.time or before.time, outdated=part.outdated or changed
            )
            for name, part in before.parts.items()
            if name in run.all_fixtures or name in measured
        }
    for name, part in measured.items():
        parts[name] = _following(structs.replace(part, time=run.started), parts.get(name))
    return SuiteStatus(
        skill=run.skill,
        time=run.started,
        skill_hash=content_hash(run.skill_after),
        parts=parts,
        skill_changed=changed,
        evals=run.evals.summary() if run.evals else None,
        fixture_count=len(run.all_fixtures),
    )


def _following(part: FixtureStatus, before: FixtureStatus | None) -> FixtureStatus:
    # A run that could not be measured is nothing to compare with.
    if before and before.result == "ERROR":
        before = before.earlier
    if before is None:
        return part
    if part.recall is not None:
        before = _in_words_of(part, before)
    if part.identity == before.identity:
        return structs.replace(part, earlier=before.earlier, repeats=before.repeats + 1)
    # An error keeps the whole of the result before it, for the run after it to go on from.
    earlier = before if part.result == "ERROR" else structs.replace(before, earlier=None)
    return structs.replace(part, earlier=earlier)


def _in_words_of(now: FixtureStatus, before: FixtureStatus) -> FixtureStatus:
    """Returns the earlier result, with its misses worded as the ground truth words them now.

    A miss that left the ground truth is taken for the nearest entry that is new there, if any.
    """
    current = [*now.missed, *now.found]
    new = [each for each in current if each not in before.missed and each not in before.found]
    missed = [each for each in before.missed if each in current]
    for gone in (each for each in before.missed if each not in current):
        for reworded in get_close_matches(gone, new, n=1, cutoff=0):
            new.remove(reworded)
            missed.append(reworded)
    earlier = before.earlier and _in_words_of(now, before.earlier)
    return structs.replace(before, missed=missed, earlier=earlier)


def is_news(now: SuiteStatus, before: SuiteStatus | None) -> bool:
    if before is None:
        return now.result != "PASS"
    newly_failing = now.named("FAIL").keys() - before.named("FAIL").keys()
    known = _causes(before)
    # An error that was stored as plain words may have had any cause.
    new_cause = None not in known and not _causes(now) <= known
    return now.result != before.result or bool(newly_failing) or new_cause


def suite_concern(name: str, now: SuiteStatus, before: SuiteStatus | None, report: str) -> Concern:
    """Returns a concern about the failures, newest first, or about the suite's recovery."""
    lines = _failure_lines(now) + _error_lines(now)
    if now.result == "PASS":
        lines = [message("suite.all_pass")]
    # It tells of the last run, so it does not explain a failure that an earlier one left.
    if now.last_run.result == now.result:
        lines += _skill_change_lines(now)
    regressed = now.result == "FAIL" and (
        (before is not None and before.result == "PASS")
        or all(p.earlier and p.earlier.result == "PASS" for p in now.named("FAIL").values())
    )
    severity = Severity.CRITICAL if regressed else Severity.WARNING
    again = command_line("suite", "run", name, *([] if now.evals else ["--all"]))
    return Concern(
        kind="suite",
        severity=Severity.NEWS if now.result == "PASS" else severity,
        title=message(f"suite.title_{'regressed' if regressed else now.result}", name=name),
        reason=joined(lines),
        command="" if now.result == "PASS" else again,
        skill=now.skill.rpartition("/")[2],
        report=report,
    )


def change_concern(name: str, change: TrendAlert, now: SuiteStatus, concern: Concern) -> Concern:
    """Rewords the suite's `concern` for a skill that got worse or is no longer needed."""
    lines = [change.reason, *(_skill_change_lines(now) if change.kind == "worse" else [])]
    return structs.replace(
        concern,
        severity=Severity.WARNING if change.kind == "worse" else Severity.NEWS,
        title=message(f"evals.title_{change.kind}", name=name),
        reason=joined(lines),
    )


def describe_issue(issue: Issue) -> str:
    return one_line(": ".join(filter(None, (issue.category, issue.description))), 300)


def part_name(name: str) -> Message:
    return joined([one_line(name, 80)]) if name else message("suite.unit_tests")


def _skill_change_lines(now: SuiteStatus) -> list[Message]:
    key = "suite.skill_changed" if now.skill_changed else "suite.skill_unchanged"
    return [] if now.skill_changed is None else [message(key)]


def _failure_lines(now: SuiteStatus) -> list[Message]:
    failing = now.named("FAIL")
    if not failing:
        return []
    summaries = [_failure_summary(name, part, now.time) for name, part in failing.items()]
    lines = [message("suite.failing", parts=first_lines(summaries, _ITEMS_NAMED, ", "))]
    # A fixture that still passes is named only for what this very run newly missed.
    slipping = {n: p for n, p in now.last_run.fixtures.items() if p.newly_missed and not p.repeats}
    for name, part in list((failing | slipping).items())[:_ITEMS_NAMED]:
        groups = {"failing_tests": part.missed}
        if name != UNIT_TESTS:
            new = part.newly_missed
            groups = {"newly_missed_in": new} if new else {"missed_in": part.missed}
            groups["false_alarms_in"] = part.false_positives if name in failing else []
        for heading, items in groups.items():
            if items:
                bullets = [bullet(one_line(item, 140)) for item in items]
                lines.append(message(f"suite.{heading}", name=part_name(name)))
                lines.append(first_lines(bullets, _ITEMS_NAMED))
    return lines


def _failure_summary(name: str, part: FixtureStatus, last_run: float) -> Message:
    figures: list[object] = []
    if part.recall is not None:
        figures.append(message("suite.recall_is", value=percent(part.recall)))
    if part.time and part.time != last_run:
        figures.append(message("suite.in_run_of", time=local_time(part.time)))
    if part.stability is not None and part.stability < 1:
        figures.append(message("suite.stability_is", value=part.stability))
    figures += filter(None, [part.error])
    if not figures:
        return part_name(name)
    return joined([part_name(name), " (", joined(figures, ", "), ")"], "")


def _error_lines(now: SuiteStatus) -> list[Message]:
    by_cause: dict[object, list[Message]] = {}
    for name, part in now.named("ERROR").items():
        by_cause.setdefault(part.error or "", []).append(part_name(name))
    return [
        joined([first_lines(names, _ITEMS_NAMED, ", "), cause], ": ")
        for cause, names in list(by_cause.items())[:2]
    ]


def _causes(status: SuiteStatus) -> set[str | None]:
    """Returns the errors' message keys, without the values, which differ from run to run."""
    return {_first_key(part.error) for part in status.named("ERROR").values()}


def _first_key(error: object) -> str | None:
    if not isinstance(error, Message):
        return None
    return error.key or _first_key(error.values["parts"][0])


def _unit_part(run: UnitTestRun) -> FixtureStatus:
    return FixtureStatus(run.result, run.problem, missed=[test.name for test in run.failures])


def _evals_part(evals: EvalResult) -> FixtureStatus:
    failing = [one_line(f"[{each.case}] {each.assertion}", 300) for each in evals.failing]
    return FixtureStatus(evals.result, evals.problem, missed=failing[:50])


def _fixture_part(score: FixtureScore) -> FixtureStatus:
    recalls = [run.recall for run in score.measured if run.recall is not None]
    missed = [describe_issue(miss.issue) for run in score.measured for miss in run.misses]
    found = [describe_issue(hit.issue) for run in score.measured for hit in run.hits]
    # Those of the worst run, since each run words its own differently.
    strays = max((run.false_positives for run in score.measured), key=len, default=[])
    return FixtureStatus(
        result=score.result,
        error=next((run.error for run in score.runs if run.error), None),
        recall=sum(recalls) / len(recalls) if recalls else None,
        stability=score.statistics.stability if score.statistics else None,
        missed=list(dict.fromkeys(missed)),
        false_positives=[one_line(each.finding.text, 300) for each in strays[:50]],
        found=[each for each in dict.fromkeys(found) if each not in missed],
    )
