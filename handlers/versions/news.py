"""Puts updates into words, and many of them into one notification."""

from collections.abc import Sequence

from msgspec import Struct

from ..base.text import command_line, one_line
from ..messages import Message, joined, message
from ..notify.notice import SUMMARY_LINES, Concern, Severity, bullet, first_lines
from .timeline import Power, Update

_POWERS_NAMED = 4
_NAMES_SHOWN = 5


class Arrival(Struct, frozen=True):
    """One skill's update, which the person has yet to be told of."""

    name: str
    skill_id: str
    path: str
    update: Update

    @property
    def is_urgent(self) -> bool:
        return bool(self.update.gained or self.update.lost_edit)


def describe_power(power: Power) -> Message:
    return message(f"updates.power_{power.kind}", what=power.what)


def update_lines(update: Update) -> list[Message]:
    lines = [message("updates.gained", powers=describe_power(each)) for each in update.gained]
    return [message("updates.overwrote"), *lines] if update.lost_edit else lines


def update_notice(arrivals: Sequence[Arrival]) -> Concern:
    urgent = [each for each in arrivals if each.is_urgent]
    urgent.sort(key=lambda each: not each.update.lost_edit)
    first, is_one = urgent[0], len({each.skill_id for each in urgent}) == 1
    has_loss, name = first.update.lost_edit, one_line(first.name, 64)
    key = ("lost" if has_loss else "gained") + ("_title" if is_one else "_titles")
    sources = first_lines(list(dict.fromkeys(a.update.source for a in urgent)), 3, ", ")
    lines = first_lines([bullet(_summary(each)) for each in urgent], SUMMARY_LINES)
    command = ["fix" if has_loss else "diff", first.path] if is_one else ["history"]
    return Concern(
        kind="update",
        severity=Severity.WARNING,
        title=message(f"updates.{key}", name=name, count=len({a.skill_id for a in arrivals})),
        reason=joined([lines, message("updates.from", source=sources)]),
        command=command_line(*(["status"] if has_loss and not is_one else command)),
        skill=first.name if is_one else None,
        skill_id=first.skill_id if is_one else None,
    )


def digest_line(arrivals: Sequence[Arrival]) -> Message:
    names = list(dict.fromkeys(one_line(each.name, 40) for each in arrivals))
    listed = first_lines(names, _NAMES_SHOWN, ", ")
    return message("updates.digest", names=listed, command=command_line("history"))


def _summary(arrival: Arrival) -> Message:
    update = arrival.update
    parts = [message("updates.overwrote")] if update.lost_edit else []
    if update.gained:
        powers = first_lines(list(map(describe_power, update.gained)), _POWERS_NAMED, "; ")
        parts.append(message("updates.gained", powers=powers))
    return joined([one_line(arrival.name, 64), joined(parts, " ")], ": ")
