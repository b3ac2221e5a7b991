"""Stores the result of a skill's trigger test."""

import time

from msgspec import structs

from ....handlers.catalog.catalog import Skill
from ....handlers.notify.notice import Concern
from ....handlers.skills.content import content_hash
from ....handlers.triggers.results import Mode, TriggerRun
from ....handlers.triggers.status import TriggerStatus, is_news, status_after, with_measurements
from ....handlers.versions.results import TriggerScore
from ...loop.logs import log
from ...store.skills import SkillRecords
from ...store.triggers import TriggerRecords
from ..context import Context

SCORES_KEPT = 100


def store_result(
    context: Context,
    skill: Skill,
    mode: Mode,
    found: TriggerStatus,
    started: float | None = None,
    *,
    later: bool = False,
) -> Concern | None:
    """Stores a result, and returns its concern for the caller to announce if it is news.

    With `later`, the skill is left for the snapshot lane to publish.
    """
    is_estimate, records = mode == "heuristic", TriggerRecords(context.database)
    stored = records.estimates if is_estimate else records.probes
    before = stored.get(skill.id)
    status = status_after(found, before)
    if is_estimate:
        # An estimate that a measurement has refuted is no regression, now or after the next edit.
        measured = with_measurements(status, records.measurements.get(skill.id) or {})
        status = structs.replace(status, regressed=measured.regressed)
    if is_estimate and status == (before or TriggerStatus()):
        return None
    with context.database.transaction():
        if not is_estimate or found.run != (before and before.run):
            _note_score(records, skill, mode, found.run, started or time.time())
        stored.put(skill.id, None if status == TriggerStatus() else status)
        SkillRecords(context.database).mark_outdated([skill.id] if later else [])
        state = None if later else context.publisher().publish(skill.id)
    if found.run:
        summary = found.run.summary
        counts = {"passed": summary.passed, "failed": summary.failed, "errors": summary.errors}
        log.info("triggers_tested", skill=skill.folder.name, mode=mode, **counts)
    if state and is_news(status, before):
        return state.open_concerns.get("estimate" if is_estimate else "probe")
    return None


def _note_score(
    records: TriggerRecords, skill: Skill, mode: Mode, run: TriggerRun | None, started: float
) -> None:
    measured = [each for each in run.results if each.passed is not None] if run else []
    queries = {content_hash({r.query: str(r.should_trigger)}): bool(r.passed) for r in measured}
    passed, is_estimate = sum(bool(each.passed) for each in measured), mode == "heuristic"
    score = TriggerScore(
        started, mode, passed, len(measured) - passed, {} if is_estimate else queries
    )
    scores = records.scores.get(skill.id) or []
    same = [(each.passed, each.failed) for each in scores if each.mode == mode]
    if not is_estimate or same[-1:] != [(score.passed, score.failed)]:
        records.scores.put(skill.id, [*scores, score][-SCORES_KEPT:])
