"""Chooses the buttons of a popup, and carries out a press."""

import asyncio
from pathlib import Path

from ....handlers.base.errors import WardenError
from ....handlers.base.text import one_line
from ....handlers.catalog.catalog import SkillId
from ....handlers.messages import Message, joined, message, t
from ....handlers.notify.notice import Concern, Notice, Severity
from ....handlers.platform.opener import open_report
from ....handlers.reports.paths import dashboard_index, page_beside
from ....handlers.usage.questions import QuestionNotice, answers
from ...attention.snoozes import snooze
from ...loop.logs import log
from ...loop.worker import in_worker
from ..context import Context
from .jobs import answer_question, press_button


class Buttons:
    def __init__(self, context: Context) -> None:
        self._context = context

    def offered(self, notice: Notice) -> dict[str, str]:
        if isinstance(notice, QuestionNotice):
            return answers()
        keys = [notice.kind] if notice.kind in ("promote", "refine") else []
        keys += ["open"] if notice.report or notice.kind in ("summary", "usage") else []
        concerns = self._context.attention.concerns.all()
        keys += ["snooze"] if any(concern.slot == notice.slot for concern in concerns) else []
        return {key: t(f"notify.button_{key}") for key in keys}

    async def press(self, notice: Notice, key: str) -> Concern | None:
        """Returns the answer to show, if the press needs one."""
        config = self._context.config
        try:
            if isinstance(notice, QuestionNotice):
                # An answer would replace the popup that the verdict may bring.
                await in_worker(answer_question, config, notice.question, key)
                log.info("button_done", button=key, skill=notice.skill)
                return None
            if key == "snooze":
                snooze(self._context.database, notice.slot, config.notify.snooze_hours)
                return None
            if key == "open":
                index = dashboard_index(config.reports_dir)
                page = page_beside(Path(notice.report)) if notice.report else index
                await asyncio.to_thread(open_report, page)
                return None
            skill = SkillId(notice.skill_id or "")
            said, path = await in_worker(press_button, config, key, skill, notice.skill or "")
            if path:
                await asyncio.to_thread(open_report, path)
        except WardenError as error:
            log.warning("button_failed", button=key, skill=notice.skill, cause=str(error))
            return _answer(notice, Severity.WARNING, message("daemon.button_failed"), error.message)
        log.info("button_done", button=key, skill=notice.skill)
        title = message(f"actions.title_{key}", name=one_line(notice.skill or "", 64))
        return _answer(notice, Severity.NEWS, title, joined([said]))


def _answer(notice: Notice, severity: Severity, title: Message, reason: Message) -> Concern:
    return Concern(
        kind="health",
        severity=severity,
        title=title,
        reason=reason,
        home=notice.home,
        skill=notice.skill,
        skill_id=notice.skill_id,
    )
