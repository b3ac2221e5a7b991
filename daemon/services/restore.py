"""Brings a version back, together with that version's open problems."""

from os.path import lexists

from ...handlers.agents.transcripts.use import Use
from ...handlers.changes.change import Change
from ...handlers.changes.restore import Obstacle, plan_restoration
from ...handlers.feedback.ledger import History
from ...handlers.feedback.registry import Feedback
from ...handlers.versions.capture import read_folder
from ...handlers.versions.content import Content
from ...handlers.versions.results import verdict_times
from ...handlers.versions.timeline import Timeline
from .versions import VersionedSkill


def plan_restore(target: VersionedSkill, version: str) -> tuple[Change, dict[str, Obstacle]]:
    """Returns the change, and the files that differ and that it leaves alone."""
    change, timeline = Change("restore"), target.timeline
    present = read_folder(timeline.path).content if target.has_folder else Content()
    left_alone = plan_restoration(change, timeline.path, present, target.archive.content(version))
    if timeline.link and not lexists(timeline.link):
        change.link(timeline.link, timeline.path)
    return change, left_alone


def problems_to_settle(
    history: History, uses: list[Use], timeline: Timeline, version: str
) -> tuple[list[Feedback], list[Feedback]]:
    """Returns the undone versions' open problems, and the restored version's closed problems."""
    verdicts = history.entry.history
    first_seen, closed, reopened = timeline.stays_of(version)[0].since, [], []
    for time, verdict in zip(verdict_times(verdicts, uses), verdicts, strict=True):
        is_its_own = timeline.version_at(time or 0) == version
        if verdict.is_open and not is_its_own and (time or 0) > first_seen:
            closed.append(verdict)
        elif verdict.closed_by_restore and is_its_own:
            reopened.append(verdict)
    return closed, reopened
