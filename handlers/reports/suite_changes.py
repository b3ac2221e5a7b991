"""Describes a suite's last run, and how each fixture changed since its previous run."""

from collections.abc import Iterator

from ..base.text import percent
from ..base.times import local_time
from ..messages import t
from ..suites.status import UNIT_TESTS, FixtureStatus, SuiteStatus, part_name
from .phrases import headline, result_word


def last_run_line(status: SuiteStatus) -> str:
    """Describes the last run, and names the fixtures that an earlier run left failing."""
    run = status.last_run
    line = t("suite.last_run", result=result_word(run.result), time=local_time(run.time))
    if status.is_partial:
        line += t("suite.partial", count=len(run.fixtures), total=status.fixture_total)
    if names := _left_failing(status):
        line += t("suite.left_failing", names=names)
    return line


def run_figures(status: SuiteStatus) -> Iterator[str]:
    run = status.last_run
    if run.evals:
        yield headline(run.evals)
    if fixtures := run.fixtures.values():
        passed = sum(part.result == "PASS" for part in fixtures)
        yield t("suite.passing", passed=passed, count=len(fixtures))
    if status.is_partial:
        yield t("suite.not_run", count=status.fixture_total - len(run.fixtures))
    if run.recall is not None and not run.named("ERROR"):
        yield t("suite.recall_is", value=percent(run.recall))
    if tests := run.parts.get(UNIT_TESTS):
        yield f"{part_name(UNIT_TESTS)}: {result_word(tests.result)}"


def run_warnings(status: SuiteStatus) -> Iterator[str]:
    """Yields the problems that the last run's result does not show."""
    if names := [name for name, part in status.last_run.fixtures.items() if part.newly_missed]:
        yield t("suite.slipping", names=", ".join(names))
    if names := [
        n for n, part in status.last_run.fixtures.items() if part.has_more_false_positives
    ]:
        yield t("suite.noisier", names=", ".join(names))
    if names := _left_failing(status):
        yield t("suite.failed_earlier", names=names)


def _left_failing(status: SuiteStatus) -> str:
    return ", ".join(name for name, part in status.left_over.items() if part.result != "PASS")


def comparison(part: FixtureStatus) -> str | None:
    """Describes the change since the part's previous result, or returns None for a first run."""
    earlier = part.earlier
    if not earlier:
        return t("suite.same_as_before") if part.repeats else None
    before, now = _recall_and_result(earlier), _recall_and_result(part)
    since = local_time(earlier.time or 0)
    counts = {"before": len(earlier.false_positives), "now": len(part.false_positives)}
    changes = [t("suite.was", before=before, now=now, time=since)] if before != now else []
    if counts["before"] != counts["now"] and part.result != "ERROR":
        key = "more" if part.has_more_false_positives else "fewer"
        changes.append(t(f"suite.{key}_false_positives", time=since, **counts))
    change = " ".join(changes) or t("suite.other_details", time=since)
    return change + (t("suite.repeated", count=part.repeats) if part.repeats else "")


def differences(part: FixtureStatus) -> dict[str, list[str]]:
    """Returns the newly, still and no longer missed issues, keyed by heading."""
    new = part.newly_missed
    groups = {
        "newly_missed": new,
        "still_missed" if part.earlier else "missed": [m for m in part.missed if m not in new],
        "no_longer_missed": part.no_longer_missed,
    }
    return {t(f"suite.{key}"): items for key, items in groups.items() if items}


def _recall_and_result(part: FixtureStatus) -> str:
    word = result_word(part.result)
    return word if part.recall is None else f"{percent(part.recall)} ({word})"
