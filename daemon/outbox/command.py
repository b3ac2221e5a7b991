"""The channel that runs notify.command."""

from ...handlers.errors import WardenError
from ...handlers.messages import t
from ...handlers.notify.command import run_notify_command
from ...handlers.notify.file import notice_json
from ...handlers.notify.notice import Notice
from ...handlers.notify.quiet_hours import is_quiet
from ..alarm import Alarm
from ..context import Context, Part
from .queue import Outbox

CHANNEL = "command"
_TOPIC = "notify command"


class CommandChannel(Part):
    def __init__(self, context: Context, outbox: Outbox) -> None:
        self._context = context
        self._outbox = outbox
        self._alarm = Alarm()

    @property
    def busy(self) -> bool:
        return bool(self._due())

    def configure(self) -> None:
        wanted = self._context.config.notify.command
        self._outbox.subscribe(CHANNEL, self._alarm.ring if wanted else None)
        if not wanted:
            self._context.attention.clear("", _TOPIC)

    def rescan(self, *, thorough: bool) -> None:
        # Quiet hours may have ended.
        if self._context.config.notify.command and self._due():
            self._alarm.ring()

    async def run(self) -> None:
        while True:
            await self._alarm.wait()
            while pending := self._due():
                position, notice = pending[0]
                await self._deliver(notice_json(notice))
                self._outbox.done(position)

    def _due(self) -> list[tuple[int, Notice]]:
        quiet = is_quiet(self._context.config.notify.quiet_hours)
        return [] if quiet else self._outbox.pending(CHANNEL, limit=1)

    async def _deliver(self, payload: bytes) -> None:
        settings, attention = self._context.config.notify, self._context.attention
        try:
            await run_notify_command(settings.command, payload, settings.command_timeout)
        except WardenError as error:
            attention.raise_trouble("", _TOPIC, t("daemon.command_failed"), str(error))
        else:
            attention.clear("", _TOPIC)
