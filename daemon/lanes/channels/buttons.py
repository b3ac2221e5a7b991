"""Chooses the buttons of a popup, and carries out a press."""

import asyncio
from pathlib import Path

from msgspec import structs

from ....handlers.base.errors import WardenError
from ....handlers.base.text import one_line
from ....handlers.catalog.catalog import SkillId
from ....handlers.messages import Message, joined, message, t
from ....handlers.notify.notice import Concern, Notice, Severity, announce
from ....handlers.platform.opener import open_report
from ....handlers.reports.paths import dashboard_index, page_beside
from ....handlers.usage.questions import QuestionNotice, answers
from ...attention.snoozes import snooze
from ...loop.logs import log
from ...loop.worker import in_worker
from ..context import Context
from .jobs import answer_question, fix_button, press_button, undo_button


class Answer(Notice, frozen=True, kw_only=True):
    """The popup that says what a press did."""

    # The change that its Undo button takes back.
    change: str | None = None


class Buttons:
    def __init__(self, context: Context) -> None:
        self._context = context

    def offered(self, notice: Notice) -> dict[str, str]:
        if isinstance(notice, QuestionNotice):
            return answers()
        if isinstance(notice, Answer):
            return {"undo": t("notify.button_undo")} if notice.change else {}
        concerns = [c for c in self._context.attention.concerns.all() if c.slot == notice.slot]
        keys = [notice.kind] if notice.kind in ("promote", "refine") else []
        keys += ["fix"] if notice.kind == "check" and any(c.is_fixable for c in concerns) else []
        keys += ["open"] if notice.report or notice.kind in ("summary", "usage") else []
        keys += ["snooze"] if concerns else []
        return {key: t(f"notify.button_{key}") for key in keys}

    async def press(self, notice: Notice, key: str) -> Answer | None:
        """Returns the answer to show, if the press needs one."""
        config, change = self._context.config, None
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
            if isinstance(notice, Answer):
                said = await in_worker(undo_button, config, notice.change)
            elif key == "fix":
                said, change = await in_worker(fix_button, config, skill, notice.skill or "")
            else:
                said, path = await in_worker(press_button, config, key, skill, notice.skill or "")
                if path:
                    await asyncio.to_thread(open_report, path)
        except WardenError as error:
            log.warning("button_failed", button=key, skill=notice.skill, cause=str(error))
            return _answer(notice, Severity.WARNING, message("daemon.button_failed"), error.message)
        log.info("button_done", button=key, skill=notice.skill)
        title = message(f"actions.title_{key}", name=one_line(notice.skill or "", 64))
        return _answer(notice, Severity.NEWS, title, joined([said]), change)


def _answer(
    notice: Notice, severity: Severity, title: Message, reason: Message, change: str | None = None
) -> Answer:
    concern = Concern(
        kind="health",
        severity=severity,
        title=title,
        reason=reason,
        home=notice.home,
        skill=notice.skill,
        skill_id=notice.skill_id,
    )
    return Answer(**structs.asdict(announce(concern)), change=change)
