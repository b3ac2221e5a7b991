"""Asks in a popup how a skill did, once the conversation that used it has gone quiet."""

import time

from ....handlers.agents.transcripts.use import Use
from ....handlers.messages import message
from ....handlers.usage.questions import Question, QuestionNotice, notice_of
from ...attention.concerns import Screen
from ...attention.snoozes import snoozed_slots
from ...loop.logs import log
from ...loop.worker import in_worker
from ...store.concerns import ConcernKey
from ...store.questions import DAY, QuestionRecords
from ..checks.lane import CheckLane
from ..context import Context
from ..lane import Lane
from ..usage.lane import UsageLane

MOST_A_DAY = 3
# Long enough to outlast a night's quiet hours and a day's snooze.
REMEMBERED_DAYS = 2
_RETRY_SECONDS = 30


class QuestionLane(Lane):
    trouble = ConcernKey("questions"), message("questions.failed")
    follows = (UsageLane, CheckLane)
    in_report = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = QuestionRecords(context.database)
        self._version: object = None
        self._waiting: list[Use] = []
        self._shown: list[QuestionNotice] = []
        # By folder, so that a snoozed question does not start a worker again and again.
        self._slots: dict[str, list[str]] = {}
        self._rest_until = 0.0

    def configure(self) -> None:
        self._version = None
        self.wake()

    def rescan(self, *, thorough: bool) -> None:
        # Quiet hours, snoozes and the day end by the wall clock, and a desktop may appear.
        if thorough or self._waiting or self._shown:
            self.wake()

    async def step(self) -> None:
        if not (screen := self.context.attention.screen):
            return
        self._shown = [notice for notice in self._shown if screen.is_showing(notice)]
        if self._version != self.context.database.version:
            self._version = self.context.database.version
            self._withdraw_outdated(screen)
            self._find_waiting()
        is_resting = time.monotonic() < self._rest_until
        if is_resting or not (self._waiting and self._may_ask(screen) and (due := self._due())):
            return
        # Stays if the worker or the popup fails.
        self._rest_until = time.monotonic() + _RETRY_SECONDS
        questions = await in_worker("lanes.questions.jobs:find_questions", self.context.config, due)
        by_folder = {question.use.folder: question for question in questions}
        for use in due:
            question = by_folder.get(use.folder)
            if question is None or self._is_answered(question):
                self._settle(use)
            elif self._is_snoozed(question.slots):
                self._slots[use.folder] = question.slots
            elif self._may_ask(screen) and not await self._ask(screen, question):
                return
        self._rest_until = 0

    async def stop(self) -> None:
        """The popups close with the daemon, so those that were open are asked again."""
        screen = self.context.attention.screen
        for notice in self._shown:
            if screen and screen.is_showing(notice):
                self._records.settled.delete(name=notice.question.use.folder)

    @property
    def _is_on(self) -> bool:
        return self.context.config.usage.enabled and self.context.config.usage.ask

    def _find_waiting(self) -> None:
        settled = self._records.settled.within()
        uses = self._records.candidates(REMEMBERED_DAYS) if self._is_on else []
        # A project is watched only some seconds after its first use.
        watched = [use for use in uses if self._records.catalog.by_path.has(name=use.folder)]
        self._waiting = [use for use in watched if use.time > settled.get(use.folder, 0)]
        for folder, used_at in settled.items():
            if used_at < time.time() - REMEMBERED_DAYS * DAY:
                self._records.settled.delete(name=folder)

    def _may_ask(self, screen: Screen) -> bool:
        return self._is_on and screen.can_ask and len(self._records.shown_today()) < MOST_A_DAY

    def _due(self) -> list[Use]:
        now, due = time.time(), []
        self._waiting = [use for use in self._waiting if use.time > now - REMEMBERED_DAYS * DAY]
        for use in self._waiting:
            if (wait := self._records.quiet_at(use, self.context.config) - now) > 0:
                self.wake_within(wait)
            elif not self._is_snoozed(self._slots.get(use.folder, [])):
                due.append(use)
        return due

    async def _ask(self, screen: Screen, question: Question) -> bool:
        records, notice, use = self._records, notice_of(question), question.use
        earlier = records.shown_today()
        # Counted first, so that no kill can lead to one popup too many.
        with self.context.database.bookkeeping():
            records.shown.put([*earlier, time.time()])
        if not await screen.ask(notice):
            records.shown.put(earlier)
            return False
        self._settle(use)
        self._shown = [*(each for each in self._shown if each.slot != notice.slot), notice]
        log.info("asked", skill=question.skill, agent=use.agent)
        return True

    def _settle(self, use: Use) -> None:
        self._waiting.remove(use)
        with self.context.database.bookkeeping():
            self._records.settled.put(use.time, name=use.folder)

    def _withdraw_outdated(self, screen: Screen) -> None:
        for notice in self._shown:
            question = notice.question
            if self._is_answered(question) or not self._is_on:
                screen.take_down(notice)
            elif self._is_snoozed(question.slots):
                screen.take_down(notice)
                self._records.settled.delete(name=question.use.folder)

    def _is_answered(self, question: Question) -> bool:
        return self._records.has_logged_verdict(question.home, question.skill, question.use.time)

    def _is_snoozed(self, slots: list[str]) -> bool:
        return any(slot in snoozed_slots(self.context.database) for slot in slots)
