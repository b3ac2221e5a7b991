"""What needs attention, and the notification that says so."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from enum import IntEnum
from typing import Literal

import msgspec

from ..base.text import command_line, one_line, printable, shorten
from ..messages import Message, joined, message, t

Kind = Literal[
    "promote",
    "refine",
    "drift",
    "check",
    "trigger",
    "suite",
    "usage",
    "edit",
    "update",
    "summary",
    "health",
]

SUMMARY_LINES = 6
_TITLE_LIMIT = 120
_BODY_LIMIT = 2000


class Severity(IntEnum):
    NEWS = 0
    WARNING = 1
    CRITICAL = 2


class Concern(msgspec.Struct, frozen=True, kw_only=True):
    """Something that stays true until a person acts on it. It is put into words when shown."""

    kind: Kind
    severity: Severity
    title: Message
    reason: Message
    command: str = ""
    home: str | None = None
    skill: str | None = None
    report: str | None = None
    skill_id: str | None = None
    # `status` and the dashboard list it, but no summary or reminder does.
    is_quiet: bool = False
    # Its command is `fix`, which a popup's button then offers.
    is_fixable: bool = False
    # For a summary of open concerns, their slots.
    covers: tuple[str, ...] = ()

    @property
    def slot(self) -> str:
        return _slot(self.kind, self.home, self.skill_id, one_line(self.title, _TITLE_LIMIT))


class Notice(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    time: str
    kind: Kind
    home: str | None
    skill: str | None
    title: str
    body: str
    severity: Severity
    report: str | None
    skill_id: str | None = None
    covers: tuple[str, ...] = ()

    @property
    def slot(self) -> str:
        """Notices with the same slot replace each other on the desktop."""
        return _slot(self.kind, self.home, self.skill_id, self.title)


def _slot(kind: Kind, home: str | None, skill_id: str | None, title: str) -> str:
    return skill_id or (kind if kind == "summary" else f"{kind} {home} {title}")


def announce(concern: Concern) -> Notice:
    next_step = f"\n{t('notify.next', command=concern.command)}" if concern.command else ""
    return Notice(
        id=os.urandom(8).hex(),
        time=datetime.now(UTC).isoformat(timespec="milliseconds"),
        kind=concern.kind,
        home=concern.home,
        skill=concern.skill,
        title=one_line(concern.title, _TITLE_LIMIT),
        body=shorten(printable(str(concern.reason)), _BODY_LIMIT) + next_step,
        severity=concern.severity,
        report=concern.report,
        skill_id=concern.skill_id,
        covers=concern.covers,
    )


def merge(notices: Sequence[Notice]) -> Notice:
    """Joins a slot's notices into the worst one, with a line for each other kind."""
    by_kind = {notice.kind: notice for notice in notices}
    *others, worst = sorted(by_kind.values(), key=lambda notice: (notice.severity, notice.time))
    also = "".join(f"\n{t('notify.also', title=each.title)}" for each in others)
    return msgspec.structs.replace(worst, body=worst.body + also)


def bullet(item: Message | str) -> Message:
    return joined(["•", item], " ")


def first_lines(lines: Sequence[Message | str], most: int, separator: str = "\n") -> Message:
    """Returns the lines that a popup has room for, and says how many more there are."""
    if len(lines) <= most:
        return joined(lines, separator)
    return joined([*lines[:most], message("notify.and_more", count=len(lines) - most)], separator)


def trouble(title: Message, reason: Message, home: str | None = None) -> Concern:
    """Returns a concern about a fault in what skillwarden itself reads or writes."""
    return Concern(kind="health", severity=Severity.WARNING, title=title, reason=reason, home=home)


def worst_first(concerns: Sequence[Concern]) -> list[Concern]:
    return sorted(concerns, key=lambda concern: (-concern.severity, str(concern.title)))


def summarise(concerns: Sequence[Concern]) -> Concern:
    """Returns many concerns as one, for when a notification for each would be noise."""
    titles = [bullet(one_line(each.title, 100)) for each in worst_first(concerns)]
    return Concern(
        kind="summary",
        severity=Severity.WARNING if concerns else Severity.NEWS,
        title=message("notify.summary" if concerns else "notify.all_well", count=len(concerns)),
        reason=first_lines(titles, SUMMARY_LINES) if titles else message("notify.all_well_body"),
        command=command_line("status"),
    )


def summarise_open(concerns: Sequence[Concern]) -> Concern:
    """Returns a summary that holds only for as long as some of the concerns stay open."""
    slots = tuple(dict.fromkeys(each.slot for each in concerns))
    return msgspec.structs.replace(summarise(concerns), covers=slots)
