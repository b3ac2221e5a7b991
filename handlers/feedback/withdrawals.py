"""The verdicts that a person has taken back, as withdrawn-verdicts.jsonl lists them."""

from codecs import BOM_UTF8
from contextlib import suppress

import msgspec

from ..base.tail import Tail
from ..catalog.homes import Home
from .registry import Feedback


class Withdrawal(msgspec.Struct, frozen=True):
    skill_name: str
    withdrawn_at: str
    # As the registry held it.
    feedback: Feedback
    # The key of its event, and its line in the log, if the log had it.
    event_key: int | None = None
    log_line: str | None = None

    def is_of(self, feedback: Feedback) -> bool:
        own = self.feedback
        return (own.timestamp, own.verdict) == (feedback.timestamp, feedback.verdict)


def read_withdrawals(home: Home) -> list[Withdrawal]:
    found = []
    with Tail(home.withdrawals) as tail:
        for line in tail.lines():
            # A line that was cut short is a withdrawal that never took place.
            with suppress(ValueError):
                content = (line.content or b"").removeprefix(BOM_UTF8)
                found.append(msgspec.json.decode(content, type=Withdrawal))
    return found


def withdrawn_keys(home: Home) -> set[int | None]:
    """Returns the keys of the withdrawn events, which a restored log may hold again."""
    return {each.event_key for each in read_withdrawals(home)}
