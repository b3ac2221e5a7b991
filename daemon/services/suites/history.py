"""Keeps a suite's runs, whoever started them."""

from msgspec import structs

from ....handlers.notify.notice import Concern
from ....handlers.reports.paths import suite_report
from ....handlers.suites.results import SuiteRun
from ....handlers.suites.status import SuiteStatus, status_after, suite_concern
from ...config.settings import Config
from ...store.concerns import ConcernTable
from ...store.database import Database
from ...store.skills import SkillRecords
from ...store.suites import FAILING, SuiteRecords


def record_run(database: Database, run: SuiteRun) -> tuple[SuiteStatus, SuiteStatus | None]:
    """Stores the run, and returns the suite's status after and before it."""
    records = SuiteRecords(database)
    before = records.statuses.get(name=run.suite)
    status = status_after(run, before)
    records.statuses.put(status, name=run.suite)
    records.history.put(status, run.suite, f"{run.started:.6f}")
    skills = SkillRecords(database)
    skills.mark_outdated([skills.identities().resolve(status.skill, status.time)])
    return status, before


def concern_about(
    config: Config, database: Database, name: str, now: SuiteStatus, before: SuiteStatus | None
) -> Concern:
    concern = suite_concern(name, now, before, str(suite_report(config.reports_dir, name)))
    skill = SkillRecords(database).identities().resolve(now.skill, now.time)
    return structs.replace(concern, skill_id=skill)


def record_manual_run(database: Database, config: Config, run: SuiteRun) -> SuiteStatus:
    """Stores the run without a notification, as the person has just seen the result."""
    status, before = record_run(database, run)
    if status.result == "PASS":
        ConcernTable(database).delete(FAILING.key(run.suite))
    else:
        concern = concern_about(config, database, run.suite, status, before)
        ConcernTable(database).put(FAILING.key(run.suite), concern)
    return status
