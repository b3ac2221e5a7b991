"""The uses in a skill's report."""

from ....handlers.reports.skill_report import SkillReport
from ...services.section import Section
from ...store.checks import StoredCatalog
from ...store.usage import UsageRecords
from .queries import UsageLookup


class UsageSection(Section):
    def fill(self, report: SkillReport) -> None:
        coverage = UsageRecords(self.database).shown().coverage
        for skill in report.skills[:1]:
            lookup = UsageLookup(self.database, StoredCatalog(self.database).named)
            report.usage = lookup.of(skill, coverage).tally(coverage)
