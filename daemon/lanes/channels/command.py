"""Delivers notifications to the program that notify.command names."""

import time

from ....handlers.base.errors import WardenError
from ....handlers.messages import message
from ....handlers.notify.command import run_notify_command
from ....handlers.notify.file import notice_json
from ....handlers.notify.notice import Notice, announce, summarise
from ....handlers.notify.quiet_hours import is_quiet
from ...store.concerns import ConcernKey
from ..context import Context
from ..lane import Lane

CHANNEL = "command"
COMMAND_FAILED = ConcernKey("notify command")
_MISSED = "command_missed"
_RETRY_SECONDS = 300


class CommandChannel(Lane):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._attention = context.attention
        self._outbox = context.attention.outbox
        self._retry_at = 0.0

    def configure(self) -> None:
        wanted = self.context.config.notify.command
        self._outbox.subscribe(CHANNEL, self.wake if wanted else None)
        if not wanted:
            self._attention.clear(COMMAND_FAILED)

    def rescan(self, *, thorough: bool) -> None:
        if time.monotonic() >= self._retry_at and not self._due():
            self._catch_up()
        # Quiet hours may have ended.
        if self.context.config.notify.command and self._due():
            self.wake()

    async def step(self) -> None:
        while pending := self._due():
            position, notice = pending[0]
            await self._deliver(notice_json(notice))
            self._outbox.done(position)

    def _due(self) -> list[tuple[int, Notice]]:
        quiet = is_quiet(self.context.config.notify.quiet_hours)
        return [] if quiet else self._outbox.pending(CHANNEL, limit=1)

    async def _deliver(self, payload: bytes) -> None:
        settings = self.context.config.notify
        try:
            await run_notify_command(settings.command, payload, settings.command_timeout)
        except WardenError as error:
            title = message("daemon.command_failed")
            self._attention.raise_trouble(COMMAND_FAILED, title, error.message)
            self._attention.records.flags.put(True, name=_MISSED)
            self._retry_at = time.monotonic() + _RETRY_SECONDS
        else:
            self._attention.clear(COMMAND_FAILED)
            self._catch_up()

    def _catch_up(self) -> None:
        """Sends a summary in place of the failed notices, so that a bad one blocks no others."""
        flags = self._attention.records.flags
        if flags.get(name=_MISSED):
            concerns = {
                k: c for k, c in self._attention.concerns.by_key().items() if not c.is_quiet
            }
            concerns.pop(COMMAND_FAILED, None)
            with self.context.database.transaction():
                flags.delete(name=_MISSED)
                if concerns:
                    self._outbox.post(announce(summarise(list(concerns.values()))), only=CHANNEL)
