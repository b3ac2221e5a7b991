"""Finds the edit that a brief asks an agent to look at first."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..messages import Message, message
from .archive import Archive
from .blame import blame_of
from .concerns import describe_declines
from .diffs import FileDiff, compare
from .results import Observations


@dataclass(frozen=True)
class Suspect:
    old: str
    new: str
    reason: Message
    evidence: list[Message]
    diffs: list[FileDiff]


def suspect_of(
    archive: Archive, observed: Observations, problem_times: Sequence[float]
) -> Suspect | None:
    """Returns the likeliest harmful edit. `problem_times` are when the open problems arose."""
    timeline = archive.timeline

    def suspect(old: str, new: str, key: str, evidence: list[Message]) -> Suspect:
        diffs = compare(archive.content(old), archive.content(new))
        return Suspect(old, new, message(f"versions.suspect_{key}"), evidence, diffs)

    if whole := timeline.latest.emptied_from:
        return suspect(whole, timeline.latest.version, "emptied", [])
    if blame := blame_of(timeline, observed):
        return suspect(blame.good_version, blame.edit.version, "worse", describe_declines(blame))
    if problem_times and (edit := timeline.last_edit(before=min(problem_times))):
        previous = timeline.periods[timeline.periods.index(edit) - 1]
        return suspect(previous.version, edit.version, "unproven", [])
    return None
