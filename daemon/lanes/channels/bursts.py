"""Waits for a burst of news to end, so that one summary covers it."""

from ..context import Context
from ..lane import Lane

QUIET_SECONDS = 1.0


class Bursts(Lane):
    longest_debounce = 15.0

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        context.attention.on_gathered = self._wait

    def configure(self) -> None:
        # An earlier run may have ended with news still unannounced.
        self.context.attention.release()
        self.wake()

    async def step(self) -> None:
        self.context.attention.announce_gathered()

    def _wait(self) -> None:
        self.debounce(QUIET_SECONDS)
        self.wake()
