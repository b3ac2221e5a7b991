"""Shows notifications as popups, and summarises those that the desktop missed."""

import asyncio
from contextlib import suppress

from ....handlers.messages import t
from ....handlers.notify.notice import Notice, announce, merge, summarise_open
from ....handlers.notify.quiet_hours import is_quiet
from ....handlers.platform.desktop import Desktop, PopupId
from ...attention.concerns import BURST
from ...attention.snoozes import concerns_awake, snoozed_slots
from ...loop.logs import log
from ...store.skills import SkillRecords
from ..context import Context
from ..lane import Lane
from .buttons import Buttons

CHANNEL = "desktop"
_MISSED = "desktop_missed"
_RETRY_SECONDS = 30
_CLOSING_SECONDS = 2


class DesktopChannel(Lane):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._outbox = context.attention.outbox
        self._records = context.attention.records
        # After a single pass, nobody would hear a press.
        self._buttons = None if context.single_pass else Buttons(context)
        self._desktop = Desktop(self._pressed, self._presence_changed)
        self._enabled = asyncio.Event()
        self._presses: asyncio.Queue[tuple[Notice, str]] = asyncio.Queue()
        self._presence_known = False
        self._said_absent = False
        self._was_quiet = False
        self._snoozed: set[str] = set()
        self._kinds_shown: dict[str, str] = {}
        self._summary: Notice | None = None
        self._to_withdraw: set[str] = set()
        # A daemon that was killed could not close its popups.
        self._left_over = self._records.popups.get() or []
        self._outbox.on_withdraw = self._withdraw
        context.attention.screen = None if context.single_pass else self

    @property
    def can_ask(self) -> bool:
        return self.context.config.notify.desktop and self._desktop.present and not self._is_quiet

    async def ask(self, notice: Notice) -> bool:
        self._to_withdraw.discard(notice.slot)
        return await self._show(notice)

    def is_showing(self, notice: Notice) -> bool:
        return self._desktop.is_showing(notice.slot) and notice.slot not in self._to_withdraw

    def take_down(self, notice: Notice) -> None:
        self._close(notice.slot)

    @property
    def busy(self) -> bool:
        return bool(self._due())

    def configure(self) -> None:
        wanted = self.context.config.notify.desktop
        self._outbox.subscribe(CHANNEL, self.wake if wanted else None)
        if wanted:
            self._enabled.set()
        self.rescan(thorough=False)

    def rescan(self, *, thorough: bool) -> None:
        """Follows snoozes and quiet hours by the wall clock, so that they hold across a sleep."""
        snoozed = set(snoozed_slots(self.context.database))
        for slot in snoozed - self._snoozed:
            self._close(slot)
        for slot in set(self._records.snoozes.names()) - snoozed:
            self._remind(slot)
        if self._was_quiet and not self._is_quiet:
            self.wake()
        self._snoozed, self._was_quiet = snoozed, self._is_quiet

    async def run(self) -> None:
        await self._enabled.wait()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._desktop.run())
            tasks.create_task(self._answer_presses())
            await super().run()

    async def stop(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_CLOSING_SECONDS):
                await asyncio.gather(*map(self._desktop.close, self._desktop.popups_with_buttons()))

    async def step(self) -> None:
        while self._left_over and self._desktop.present:
            await self._desktop.close(PopupId(*self._left_over.pop()))
        if self._presence_known and self.context.config.notify.desktop:
            await self._deliver()

    @property
    def _is_quiet(self) -> bool:
        return is_quiet(self.context.config.notify.quiet_hours)

    def _due(self) -> list[tuple[int, Notice]]:
        snoozed = snoozed_slots(self.context.database)
        pending = [] if self._is_quiet else self._outbox.pending(CHANNEL)
        return [(position, notice) for position, notice in pending if notice.slot not in snoozed]

    async def _deliver(self) -> None:
        if self._summary and not self._still_true(self._summary):
            self._to_withdraw.add(self._summary.slot)
            self._summary = None
        while self._to_withdraw:
            await self._desktop.withdraw(self._to_withdraw.pop())
        if self._is_quiet:
            self._was_quiet = True
            return
        due = self._due()
        by_slot: dict[str, list[Notice]] = {}
        for notice in filter(None, (self._still_true(notice) for _, notice in due)):
            by_slot.setdefault(notice.slot, []).append(notice)
        missed_before = bool(self._records.flags.get(name=_MISSED))
        missed = missed_before or len(by_slot) > BURST
        if missed and self._desktop.present:
            concerns = concerns_awake(self.context.database)
            missed = bool(concerns) and not await self._show(announce(summarise_open(concerns)))
        else:
            for notices in by_slot.values():
                missed = missed or not await self._show(merge(notices))
        with self.context.database.transaction():
            if missed != missed_before:
                self._records.flags.put(missed, name=_MISSED)
            self._outbox.done(*(position for position, _ in due))
        if missed and self._desktop.present:
            self.wake_within(_RETRY_SECONDS)

    def _still_true(self, notice: Notice) -> Notice | None:
        """Follows renamed skills, and leaves out of a summary what is mended or snoozed by now."""
        if not (notice.covers or self._moved_to(notice.slot)):
            return notice
        slots = {self._moved_to(each) or each for each in notice.covers or [notice.slot]}
        left = [each for each in concerns_awake(self.context.database) if each.slot in slots]
        if not notice.covers:
            return next((announce(each) for each in left if each.kind == notice.kind), None)
        if {each.slot for each in left}.issuperset(notice.covers):
            return notice
        return announce(summarise_open(left) if left[1:] else left[0]) if left else None

    def _moved_to(self, slot: str) -> str | None:
        return SkillRecords(self.context.database).identities().moved_to(slot)

    async def _show(self, notice: Notice) -> bool:
        if not self._desktop.present:
            return False
        self._kinds_shown[notice.slot] = notice.kind
        self._summary = notice if notice.kind == "summary" else self._summary
        buttons = self._buttons.offered(notice) if self._buttons else {}
        shown = await self._desktop.show(notice, buttons)
        self._records.popups.put(list(self._desktop.popups_with_buttons()))
        return shown

    def _remind(self, slot: str) -> None:
        """Ends a snooze, and queues each open concern of the slot that is not queued already."""
        still_open = [each for each in self.context.attention.concerns.all() if each.slot == slot]
        queued = {notice.kind for _, notice in self._outbox.pending(CHANNEL) if notice.slot == slot}
        with self.context.database.transaction():
            self._records.snoozes.delete(name=slot)
            for concern in still_open:
                if concern.kind not in queued:
                    self._outbox.post(announce(concern), only=CHANNEL)
        self.wake()

    def _withdraw(self, outdated: Notice) -> None:
        for position, notice in self._outbox.pending(CHANNEL):
            is_same = (notice.slot, notice.kind) == (outdated.slot, outdated.kind)
            # A renamed skill has the concern again under its new id.
            if is_same and not self._moved_to(notice.slot):
                self._outbox.done(position)
        if self._summary and outdated.slot in self._summary.covers:
            self.wake()
        # A skill's popup may by now be about something else.
        if self._kinds_shown.get(outdated.slot) == outdated.kind:
            self._close(outdated.slot)

    def _close(self, slot: str) -> None:
        self._kinds_shown.pop(slot, None)
        self._to_withdraw.add(slot)
        self.wake()

    def _pressed(self, notice: Notice, key: str) -> None:
        log.info("button_pressed", button=key, skill=notice.skill)
        self._close(notice.slot)
        self._presses.put_nowait((notice, key))

    async def _answer_presses(self) -> None:
        while self._buttons:
            # The answer skips the outbox, because it is only for the person at the desktop.
            if answer := await self._buttons.press(*await self._presses.get()):
                self._to_withdraw.discard(answer.slot)
                await self._show(answer)

    def _presence_changed(self, present: bool) -> None:
        self._presence_known = True
        if present:
            log.info("desktop_found")
        elif not self._said_absent:
            self._said_absent = True
            file = self.context.config.notifications_file
            log.warning("no_desktop", detail=t("daemon.no_desktop", path=file))
        self.wake()
