"""The trigger tests in a skill's report."""

from ....handlers.reports.skill_report import SkillReport
from ...services.section import Section
from ...store.checks import key_of
from ...store.triggers import TriggerRecords


class TriggerSection(Section):
    def fill(self, report: SkillReport) -> None:
        records = TriggerRecords(self.database)
        for skill in report.skills[:1]:
            key = key_of(skill.folder)
            statuses = records.estimates.get(*key), records.probes.get(*key)
            report.triggers = list(filter(None, statuses))
