"""The suites in a skill's report."""

from pathlib import Path

from ....handlers.base.files import real_path
from ....handlers.reports.skill_report import SkillReport
from ....handlers.suites.status import SuiteStatus
from ...services.section import Section
from ...store.database import Database
from ...store.suites import SuiteRecords


class SuiteSection(Section):
    def fill(self, report: SkillReport) -> None:
        report.suites = suites_of(self.database, {skill.path for skill in report.skills})
        last_edit = max(report.edits, default=0)
        report.stale_suites = [
            name
            for name, status in report.suites.items()
            # The hashes also differ when fixtures lie inside the skill, hence the time.
            if status.skill_hash not in report.contents and last_edit > status.time
        ]


def suites_of(database: Database, real_folders: set[Path]) -> dict[str, SuiteStatus]:
    statuses = SuiteRecords(database).statuses.within().items()
    return {name: each for name, each in statuses if real_path(each.skill) in real_folders}
