"""Stores a skill's trigger results, and raises or clears its concern."""

import time
from pathlib import Path

from ....handlers.base.files import real_path
from ....handlers.notify.notice import Concern
from ....handlers.skills.content import content_hash
from ....handlers.triggers.results import Mode, TriggerRun
from ....handlers.triggers.status import TriggerStatus, is_news, status_after, trigger_concern
from ....handlers.versions.results import TriggerScore
from ...attention.concerns import Announce
from ...loop.logs import log
from ...services.publishing import about_skill, publish_folder
from ...store.checks import StoredCatalog, key_of
from ...store.triggers import ESTIMATE, PROBE, TriggerRecords
from ..context import Context

SCORES_KEPT = 100


def file_status(
    context: Context, folder: Path, mode: Mode, found: TriggerStatus, started: float | None = None
) -> Concern | None:
    """Returns the concern if it is news, for the caller to tell."""
    offline, key = mode == "heuristic", key_of(folder)
    records = TriggerRecords(context.database)
    stored, topic = (records.estimates, ESTIMATE) if offline else (records.probes, PROBE)
    before = stored.get(*key)
    baseline = records.last_estimate(*key) if offline else before
    status = status_after(found, baseline)
    if not offline or found.run != (before and before.run):
        _note_score(records, folder, mode, found.run, started or time.time())
    if status == (before or TriggerStatus()):
        return None
    concern = trigger_concern(folder.name, str(folder), mode, status, context.config.judge.agent)
    with context.database.transaction():
        if offline:
            records.departed.delete(*key)
            if before and not StoredCatalog(context.database).at(folder):
                records.departed.put((time.time(), before), *key)
        if status == TriggerStatus():
            stored.delete(*key)
        else:
            stored.put(status, *key)
        if concern and (skill := StoredCatalog(context.database).at(folder)):
            concern = about_skill(context, skill, concern)
            context.attention.raise_concern(topic.key(folder), concern, Announce.NEVER)
        else:
            context.attention.clear(topic.key(folder))
        publish_folder(context, folder)
    if found.run:
        summary = found.run.summary
        counts = {"passed": summary.passed, "failed": summary.failed, "errors": summary.errors}
        log.info("triggers_tested", skill=folder.name, mode=mode, **counts)
    return concern if is_news(status, baseline) else None


def _note_score(
    records: TriggerRecords, folder: Path, mode: Mode, run: TriggerRun | None, started: float
) -> None:
    measured = [each for each in run.results if each.passed is not None] if run else []
    queries = {content_hash({r.query: str(r.should_trigger)}): bool(r.passed) for r in measured}
    passed = sum(bool(each.passed) for each in measured)
    is_estimate, path = mode == "heuristic", str(real_path(folder))
    score = TriggerScore(
        started, mode, passed, len(measured) - passed, {} if is_estimate else queries
    )
    scores = records.scores.get(name=path) or []
    same = [(each.passed, each.failed) for each in scores if each.mode == mode]
    if not is_estimate or same[-1:] != [(score.passed, score.failed)]:
        records.scores.put([*scores, score][-SCORES_KEPT:], name=path)


def forget_probe(context: Context, folder: Path) -> None:
    TriggerRecords(context.database).probes.delete(*key_of(folder))
    context.attention.clear(PROBE.key(folder))
    publish_folder(context, folder)
