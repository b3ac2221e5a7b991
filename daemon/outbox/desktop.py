"""The channel that shows popups, and catches a desktop up on what it missed."""

import asyncio

from ...handlers.messages import t
from ...handlers.notify.desktop import Desktop
from ...handlers.notify.notice import Notice, announce, summarise
from ..alarm import Alarm
from ..buttons import Buttons
from ..context import Context
from ..logs import log
from .queue import Outbox

CHANNEL = "desktop"
BURST = 5
_MISSED = "desktop_missed"
_RETRY_SECONDS = 30


class DesktopChannel:
    def __init__(self, context: Context, outbox: Outbox, buttons: Buttons | None) -> None:
        """Without `buttons`, popups offer none: after `run --once` nobody would hear a press."""
        self._context = context
        self._outbox = outbox
        self._buttons = buttons
        self._alarm = Alarm()
        self._desktop = Desktop(self._pressed, self._presence_changed)
        self._enabled = asyncio.Event()
        self._presence_known = False
        self._said_absent = False
        self._kinds_shown: dict[str, str] = {}
        self._to_withdraw: set[str] = set()
        outbox.on_withdraw = self._withdraw

    @property
    def busy(self) -> bool:
        return bool(self._outbox.pending(CHANNEL, limit=1))

    def configure(self) -> None:
        wanted = self._context.config.notify.desktop
        self._outbox.subscribe(CHANNEL, self._alarm.ring if wanted else None)
        if wanted:
            self._enabled.set()

    def rescan(self, *, thorough: bool) -> None:
        """It reads no files."""

    async def run(self) -> None:
        await self._enabled.wait()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._desktop.run())
            while True:
                await self._alarm.wait()
                if self._presence_known and self._context.config.notify.desktop:
                    await self._deliver()

    async def _deliver(self) -> None:
        flags = self._context.state.flags
        while self._to_withdraw:
            await self._desktop.withdraw(self._to_withdraw.pop())
        pending = self._outbox.pending(CHANNEL)
        latest = {notice.slot: notice for _, notice in pending}
        missed = flags.get(name=_MISSED) or len(latest) > BURST
        if missed:
            concerns = list(self._context.state.concerns.everything().values())
            missed = bool(concerns) and not await self._show(announce(summarise(concerns)))
        else:
            for notice in latest.values():
                missed = missed or not await self._show(notice)
        with self._context.state.transaction():
            flags.put(missed, name=_MISSED)
            self._outbox.done(*(position for position, _ in pending))
        if missed and self._desktop.present:
            self._alarm.ring_within(_RETRY_SECONDS)

    async def _show(self, notice: Notice) -> bool:
        self._kinds_shown[notice.slot] = notice.kind
        buttons = self._buttons.offered(notice) if self._buttons else {}
        return self._desktop.present and await self._desktop.show(notice, buttons)

    def _withdraw(self, outdated: Notice) -> None:
        for position, notice in self._outbox.pending(CHANNEL):
            if (notice.slot, notice.kind) == (outdated.slot, outdated.kind):
                self._outbox.done(position)
        # A skill's popup may by now be about something else.
        if self._kinds_shown.get(outdated.slot) == outdated.kind:
            self._close(outdated.slot)

    def _close(self, slot: str) -> None:
        self._kinds_shown.pop(slot, None)
        self._to_withdraw.add(slot)
        self._alarm.ring()

    def _pressed(self, notice: Notice, key: str) -> None:
        log.info("button_pressed", button=key, skill=notice.skill)
        self._close(notice.slot)
        if self._buttons:
            self._buttons.press(notice, key)

    def _presence_changed(self, present: bool) -> None:
        self._presence_known = True
        if present:
            log.info("desktop_found")
        elif not self._said_absent:
            self._said_absent = True
            file = self._context.config.notifications_file
            log.warning("no_desktop", detail=t("daemon.no_desktop", path=file))
        self._alarm.ring()
