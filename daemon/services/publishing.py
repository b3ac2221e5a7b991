"""Keeps a skill's Markdown report, and the decision that it asks for, up with what is stored."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import structs

from ...handlers.base.errors import WardenError, describe_os_error
from ...handlers.base.files import write_atomically
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.homes import Home
from ...handlers.checks.concerns import beside_promotion
from ...handlers.feedback.evaluation import Evaluation, concern_of
from ...handlers.messages import joined, message
from ...handlers.notify.notice import Concern
from ...handlers.reports.ownership import MARK
from ...handlers.reports.paths import skill_report
from ...handlers.reports.skill_markdown import render_skill_report
from ...handlers.skills.content import walk
from ..attention.concerns import Announce
from ..lanes.context import Context
from ..store.checks import CheckRecords, StoredCatalog, key_of
from ..store.concerns import ConcernKey
from ..store.feedback import DECISIONS, FeedbackRecords
from .skill_reports import SkillReports

WRITING_FAILED = ConcernKey("reports")
# Few enough for the event loop.
_FILES_LOOKED_AT = 200


def report_path(context: Context, home: Home, name: str) -> Path:
    return skill_report(context.config.reports_dir, home, name)


def about_skill(context: Context, skill: Skill, concern: Concern) -> Concern:
    """The concern, tied to the skill's popup and report."""
    for home, name in SkillReports(context.database, context.library).keys_of(skill):
        return _with_report(context, home, name, concern)
    return structs.replace(concern, skill=skill.name)


def _with_report(context: Context, home: Home, name: str, concern: Concern) -> Concern:
    report = str(report_path(context, home, name))
    return structs.replace(concern, home=str(home.path), skill=name, report=report)


def publish_skill(context: Context, home: Home, name: str, when: Announce = Announce.NEVER) -> None:
    """Rewrite the skill's report and raise its decision, or remove both if nothing is stored."""
    scope, attention = str(home.path), context.attention
    report = SkillReports(context.database, context.library).get(home, name)
    concern = None
    if report and not report.health.is_gone:
        concern = concern_of(report.evaluation, home, context.library)
    waiting = FeedbackRecords(context.database).promotions_unannounced
    if is_owed := waiting.get(scope, name):
        waiting.delete(scope, name)
    if report and concern and concern.kind == "promote":
        # `promote` would refuse a serious finding, so the popup waits for a check without one.
        if any(finding.is_serious for finding in report.findings):
            concern = None
        if is_owed or when is Announce.NOW:
            when = Announce.NOW if when is Announce.NOW else Announce.SOON
            if not concern or _awaits_check(context, home, report.evaluation):
                waiting.put(True, scope, name)
                when = Announce.NEVER
    for kind, topic in DECISIONS.items():
        if concern is None or concern.kind != kind:
            attention.clear(topic.key(name, scope))
    if report and concern:
        if concern.kind == "promote" and (caveat := beside_promotion(report.findings)):
            concern = structs.replace(concern, reason=joined([concern.reason, caveat]))
        concern = _with_report(context, home, name, concern)
        attention.raise_concern(DECISIONS[concern.kind].key(name, scope), concern, when)
    path = report_path(context, home, name)
    try:
        if report:
            text = render_skill_report(report, concern.command if concern else "")
            write_atomically(path, f"{text}\n{MARK}")
        elif os.path.lexists(path):
            path.unlink()
        else:
            return
    except OSError as error:
        # A failure here never holds back the notification.
        attention.raise_trouble(
            WRITING_FAILED, message("daemon.reports_failed"), describe_os_error(error)
        )
    else:
        attention.clear(WRITING_FAILED)


def _awaits_check(context: Context, home: Home, evaluation: Evaluation) -> bool:
    """Whether the check lane has yet to see the skill as it is. It publishes it when it has."""
    for folder in context.library.direct_folders(home, evaluation.origin)[:1]:
        records = CheckRecords(context.database)
        skill = records.catalog.at(folder)
        if not (record := skill and records.folders.get(*key_of(skill.folder))):
            return True
        with suppress(OSError, WardenError):
            files = islice(walk(folder), _FILES_LOOKED_AT)
            return any(record.checked_at < each.stat().st_mtime <= time.time() for each in files)
    return False


def publish_names(context: Context, names: Iterable[str]) -> None:
    """In every home, since a change can move a skill from one home's reports to another's."""
    for name in dict.fromkeys(names):
        for home in context.library.homes:
            publish_skill(context, home, name)


def publish_folder(context: Context, folder: Path) -> None:
    if skill := StoredCatalog(context.database).at(folder):
        publish_names(context, skill.names)
