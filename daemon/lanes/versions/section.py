"""The latest edit in a skill's report."""

from ....handlers.reports.skill_report import SkillReport
from ...services.section import Section
from ...store.concerns import ConcernTable
from ...store.versions import HARMFUL_EDIT, VersionRecords


class VersionSection(Section):
    def fill(self, report: SkillReport) -> None:
        for skill in report.skills[:1]:
            if timeline := VersionRecords(self.database).timelines.get(name=str(skill.path)):
                report.last_edit = timeline.last_edit()
                report.harmful_edit = ConcernTable(self.database).get(HARMFUL_EDIT.key(skill.path))
