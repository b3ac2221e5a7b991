"""Lists the suites, each with its last and next run."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from ....handlers.base.errors import WardenError
from ....handlers.base.files import real_path
from ....handlers.base.times import format_time
from ....handlers.reports.suite_changes import last_run_line
from ....handlers.skills.content import content_hash
from ....handlers.skills.folders import is_skill
from ....handlers.suites.definition import Suite, UnconfiguredSuite
from ....handlers.suites.plan import plan_suite
from ....handlers.suites.runner import digest_inputs
from ....handlers.suites.status import SuiteStatus
from ...config.settings import Config
from ...store.state import reading
from ...store.suites import SuiteRecords
from .schedule import next_runs_of
from .selection import unconfigured_suites


class ListedSuite(msgspec.Struct):
    name: str
    skill: str | None = None
    runner: str | None = None
    configured: bool = True
    unit_tests_left_out: bool = False
    fixtures: list[str] = []
    cases: list[str] = []
    schedule: str | None = None
    on_change: bool = False
    next_run: str | None = None
    last_run: str | None = None
    verdict: str | None = None
    # Unlike `verdict`, this text separates the last run from the results of earlier runs.
    last_run_summary: str | None = None
    stale: bool = False
    # Whether some fixtures have no result for the skill as it was in the last run.
    partial: bool = False
    error: str | None = None


def list_suites(config: Config, skills: Iterable[Path]) -> list[ListedSuite]:
    """Lists the configured suites, then the own suites of `skills` and of skills tested before."""
    suites, broken = config.suites()
    with reading(config.state_dir) as database:
        statuses = SuiteRecords(database).statuses.within()
        upcoming = {run.name: run.time for run in next_runs_of(config, database)}
    listed = [
        _entry(config, suite, statuses.get(name), upcoming.get(name))
        for name, suite in suites.items()
    ]
    listed += [ListedSuite(name, error=str(error)) for name, error in broken.items()]
    folders = (*skills, *(Path(status.skill) for status in statuses.values()))
    for skill in filter(is_skill, {real_path(folder): folder for folder in folders}.values()):
        for suite in unconfigured_suites(config, skill, suites.values()):
            listed.append(_entry(config, suite, statuses.get(suite.name), None))
    return listed


def _entry(
    config: Config, suite: Suite, status: SuiteStatus | None, next_run: str | None
) -> ListedSuite:
    entry = ListedSuite(suite.name, str(suite.skill), suite.agent or "command")
    entry.configured = not isinstance(suite, UnconfiguredSuite)
    entry.unit_tests_left_out = suite.leaves_out_tests
    entry.schedule, entry.on_change, entry.next_run = suite.schedule, suite.on_change, next_run
    try:
        plan = plan_suite(suite, config.path, everything=True, usual_judge=config.judge.agent)
        entry.fixtures, entry.cases = plan.fixtures, [ready.case.id for ready in plan.cases]
        if status:
            entry.verdict, entry.last_run = status.result, format_time(status.time)
            entry.last_run_summary, entry.partial = last_run_line(status), not status.is_complete
            skill, _ = digest_inputs(suite, config.own_folders)
            entry.stale = content_hash(skill) != status.skill_hash
    except WardenError as error:
        entry.error = str(error)
    return entry
