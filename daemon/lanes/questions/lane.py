"""Asks in a popup how a skill did, once the conversation that used it has gone quiet."""

import time

from ....handlers.usage.questions import Question, QuestionNotice, notice_of
from ...attention.concerns import Screen
from ...attention.snoozes import snoozed_slots
from ...loop.logs import log
from ...services.questions import is_answered, open_questions, quiet_at
from ...store.questions import QuestionRecords
from ..context import Context
from ..lane import Lane, Step

MOST_A_DAY = 3
# Long enough to outlast a night's quiet hours and a day's snooze.
REMEMBERED_SECONDS = 2 * 86400
_RETRY_SECONDS = 30


class QuestionLane(Lane):
    follows = (Step.TRANSCRIPTS_READ, Step.CHECKED)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = QuestionRecords(context.database)
        self._version: object = None
        self._waiting: list[Question] = []
        self._shown: list[QuestionNotice] = []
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
        for question in self._due() if time.monotonic() >= self._rest_until else ():
            if self._may_ask(screen) and not await self._ask(screen, question):
                self._rest_until = time.monotonic() + _RETRY_SECONDS
                return

    async def stop(self) -> None:
        """Forgets the open popups, which close with the daemon, so that they are asked again."""
        screen = self.context.attention.screen
        for notice in self._shown:
            if screen and screen.is_showing(notice):
                self._records.settled.put(notice.question.skill.id, None)

    @property
    def _is_on(self) -> bool:
        return self.context.config.usage.enabled and self.context.config.usage.ask

    def _find_waiting(self) -> None:
        since, settled = time.time() - REMEMBERED_SECONDS, self._records.settled
        found = open_questions(self.context.evidence(), since) if self._is_on else []
        self._waiting = [q for q in found if q.use.time > (settled.get(q.skill.id) or 0)]

    def _may_ask(self, screen: Screen) -> bool:
        return self._is_on and screen.can_ask and len(self._records.shown_today()) < MOST_A_DAY

    def _due(self) -> list[Question]:
        now, due, evidence = time.time(), [], self.context.evidence()
        self._waiting = [each for each in self._waiting if each.use.time > now - REMEMBERED_SECONDS]
        for question in self._waiting:
            if (wait := quiet_at(evidence, question.use) - now) > 0:
                self.wake_within(wait)
            elif question.skill.id not in snoozed_slots(self.context.database):
                due.append(question)
        return due

    async def _ask(self, screen: Screen, question: Question) -> bool:
        records, notice, earlier = self._records, notice_of(question), self._records.shown_today()
        # Counted first, so that no kill can lead to one popup too many.
        with self.context.database.bookkeeping():
            records.shown.put([*earlier, time.time()])
        if not await screen.ask(notice):
            records.shown.put(earlier)
            return False
        self._waiting.remove(question)
        with self.context.database.bookkeeping():
            records.settled.put(question.skill.id, question.use.time)
        self._shown = [*(each for each in self._shown if each.slot != notice.slot), notice]
        log.info("asked", skill=question.skill.name, agent=question.use.agent)
        return True

    def _withdraw_outdated(self, screen: Screen) -> None:
        for notice in self._shown:
            skill, use = notice.question.skill, notice.question.use
            if is_answered(self.context.evidence(), skill, use) or not self._is_on:
                screen.take_down(notice)
            elif skill.id in snoozed_slots(self.context.database):
                screen.take_down(notice)
                self._records.settled.put(skill.id, None)
