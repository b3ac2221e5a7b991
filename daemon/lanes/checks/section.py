"""The checks in a skill's report."""

from ....handlers.reports.skill_report import SkillReport
from ...services.section import Section
from ...store.checks import CheckRecords, key_of


class CheckSection(Section):
    def fill(self, report: SkillReport) -> None:
        folders = CheckRecords(self.database).folders
        records = list(filter(None, (folders.get(*key_of(each.folder)) for each in report.skills)))
        report.checks = [record.checked for record in records]
        report.contents = [record.content for record in records]
        report.edits = records[0].edits if records else []
