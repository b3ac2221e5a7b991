"""Builds the concerns about an edit that made a skill worse or emptied it."""

from collections.abc import Sequence

from ..base.text import command_line, one_line
from ..base.times import local_time
from ..messages import Message, joined, message
from ..notify.notice import Concern, Severity, bullet, first_lines
from .blame import Blame
from .timeline import Period, Timeline

_FILES_NAMED = 3


def worse_concern(timeline: Timeline, blame: Blame, address: Sequence[str]) -> Concern:
    reason = joined([describe_edit(blame.edit), *map(bullet, describe_declines(blame))])
    return _concern("worse", timeline, reason, address, blame.good_version)


def emptied_concern(timeline: Timeline, whole_version: str, address: Sequence[str]) -> Concern:
    key = "gutted_reason" if timeline.latest.body_size else "emptied_reason"
    edit = timeline.last_edit() or timeline.latest
    reason = joined([describe_edit(edit), message(f"versions.{key}")])
    return _concern("emptied", timeline, reason, address, whole_version)


def describe_edit(edit: Period) -> Message:
    return message("versions.edited", time=local_time(edit.since), files=changed_files(edit))


def changed_files(period: Period) -> Message:
    names = [one_line(path, 60) for path in period.changed[:_FILES_NAMED]]
    return first_lines(names + [""] * (period.changed_count - len(names)), len(names), ", ")


def describe_declines(blame: Blame) -> list[Message]:
    return [
        message(
            f"versions.decline_{each.kind}",
            before=each.before.good,
            before_total=each.before.total,
            after=each.after.good,
            after_total=each.after.total,
        )
        for each in blame.declines
    ]


def _concern(
    key: str, timeline: Timeline, reason: Message, address: Sequence[str], good: str
) -> Concern:
    if not timeline.is_plugin:
        undo = message("versions.go_back", command=command_line("restore", *address, good))
        reason = joined([reason, undo])
    return Concern(
        kind="edit",
        severity=Severity.CRITICAL,
        title=message(f"versions.{key}", name=one_line(timeline.name, 64)),
        reason=reason,
        command=command_line("diff", *address, good),
    )
