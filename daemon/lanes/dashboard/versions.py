"""Gives a skill's view its versions, with what was observed of each."""

from ....handlers.feedback.registry import decode_entry
from ....handlers.reports.history_text import result_lines
from ....handlers.reports.html.versions import MOST_VERSIONS
from ....handlers.reports.html.views import SkillView
from ....handlers.versions.results import results_of
from ...store.database import Database
from ...store.feedback import FeedbackRecords
from ...store.triggers import TriggerRecords
from ...store.versions import VersionRecords
from ..versions.observing import observe


def add_versions(database: Database, skill: SkillView) -> None:
    if not skill.own:
        return
    records, path = VersionRecords(database), str(skill.own.path)
    scores = TriggerRecords(database).scores.get(name=path) or []
    skill.trigger_scores = [score for score in scores if score.passed + score.failed]
    if not (timeline := records.timelines.get(name=path)):
        skill.periods = list(filter(None, [records.only_versions.get(name=path)]))
        return
    entry = FeedbackRecords(database).registry_entries.get(skill.report.evaluation.home, skill.name)
    seen = observe(database, timeline, decode_entry(entry).history if entry else [])
    skill.periods = timeline.periods[-MOST_VERSIONS:]
    skill.last_edit = timeline.last_edit()
    for period in skill.periods:
        results = results_of(period.version, timeline, seen)
        skill.results[period.version] = list(result_lines(results))
