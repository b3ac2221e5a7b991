"""Builds the concerns about a harmful edit, an overwritten edit and copies that differ."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from ..base.text import command_line, one_line, short_path
from ..base.times import local_time
from ..checks.copies import differing_files
from ..messages import Message, joined, message
from ..notify.notice import Concern, Severity, bullet, first_lines
from .blame import Blame
from .copies import Copy
from .timeline import LostEdit, Period, Timeline

_FILES_NAMED = 3


class CopyStatus(Struct, frozen=True, omit_defaults=True):
    """What a skill's namesakes show about it."""

    # The folders of a set of copies that have come apart. Only the first has the `drift`.
    copies: list[Path] = []
    drift: Message | None = None
    # Whether a personal skill has the edits that were overwritten in this plugin's skill.
    edits_are_copied: bool = False


def describe_drift(family: Sequence[Copy]) -> Message | None:
    first = family[0]
    unlike = (each for each in family if each.likeness != first.likeness)
    compared = (differing_files(first.skill.path, each.skill.path) for each in unlike)
    if not (files := sorted({path for each in compared for path in each})):
        return None
    folders = first_lines([one_line(short_path(c.skill.folder)) for c in family], 4, ", ")
    return message("updates.drifted", folders=folders, files=_listed(files))


def drift_concern(name: str, found: CopyStatus, address: Sequence[str]) -> Concern | None:
    if not found.drift:
        return None
    apart = message("updates.apart_hint", command=command_line("fix", "--apart", found.copies[-1]))
    return Concern(
        kind="drift",
        severity=Severity.WARNING,
        title=message("actions.drift_title", name=one_line(name, 64)),
        reason=joined([found.drift, apart]),
        command=command_line("fix", *address),
    )


def describe_loss(lost: LostEdit) -> Message:
    time, files = local_time(lost.time), _listed(lost.files)
    return message("updates.lost", source=lost.source, files=files, time=time)


def lost_concern(name: str, edits: Sequence[LostEdit], address: Sequence[str]) -> Concern:
    diff = command_line("diff", *address, edits[-1].base, edits[-1].edited)
    return Concern(
        kind="update",
        severity=Severity.WARNING,
        title=message("updates.lost_title", name=one_line(name, 64)),
        reason=joined([*map(describe_loss, edits), message("updates.see_edit", command=diff)]),
        command=command_line("fix", *address),
    )


def _listed(files: Sequence[str]) -> Message:
    return first_lines([one_line(path, 60) for path in files], _FILES_NAMED, ", ")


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
