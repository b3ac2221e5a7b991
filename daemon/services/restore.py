"""Brings a version back, together with that version's open problems."""

from dataclasses import dataclass
from os.path import lexists
from pathlib import Path

from ...handlers.agents.transcripts.use import Use
from ...handlers.base.errors import WardenError
from ...handlers.base.files import real_path
from ...handlers.catalog.library import Library
from ...handlers.changes.installation import clear_interrupted
from ...handlers.changes.restore import Restoration, plan_restoration, restore
from ...handlers.feedback.ledger import History
from ...handlers.feedback.registry import Feedback
from ...handlers.messages import message
from ...handlers.versions.capture import read_folder
from ...handlers.versions.content import Content
from ...handlers.versions.results import verdict_times
from ...handlers.versions.store import VersionStore
from ..config.settings import Config
from .versions import VersionedSkill


@dataclass(frozen=True)
class RestorePlan:
    target: VersionedSkill
    version: str
    files: Restoration
    # The link by which the agents reached it, if that is gone.
    missing_link: Path | None

    @property
    def is_empty(self) -> bool:
        return self.files.is_empty and not self.missing_link


def plan_restore(target: VersionedSkill, version: str) -> RestorePlan:
    archive, timeline = target.archive, target.timeline
    present = archive.content(timeline.latest.version) if target.has_folder else Content()
    link = timeline.link if timeline.link and not lexists(timeline.link) else None
    files = plan_restoration(timeline.path, present, archive.content(version))
    return RestorePlan(target, version, files, link)


def restore_version(config: Config, plan: RestorePlan) -> str:
    """Returns the version that is now in place, which is a new one if files were left alone."""
    store, skill = VersionStore(config.versions_dir), plan.target.skill
    with store.locked():
        if skill.path.exists():
            if (present := read_folder(skill.path)).content != plan.files.present:
                raise WardenError(message("versions.changed_meanwhile", path=skill.path))
            # On disk for good, before the only other copy goes.
            store.keep(skill, present).save()
        restore(plan.files)
        if link := plan.missing_link:
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(skill.path)
        return store.keep(skill, read_folder(skill.path), "restore").timeline.latest.version


def clear_leftovers(library: Library, target: VersionedSkill) -> list[Path]:
    """Clears what a killed restore left. Returns the backups of any folder that it had moved."""
    root = real_path(target.skill.path.parent)
    return clear_interrupted(root, library.home_for(target.skill)) if library.homes else []


def problems_to_settle(
    history: History, uses: list[Use], plan: RestorePlan
) -> tuple[list[Feedback], list[Feedback]]:
    """Returns the undone versions' open problems, and the restored version's closed problems."""
    timeline, verdicts = plan.target.timeline, history.entry.history
    first_seen, closed, reopened = timeline.stays_of(plan.version)[0].since, [], []
    for time, verdict in zip(verdict_times(verdicts, uses), verdicts, strict=True):
        is_its_own = timeline.version_at(time or 0) == plan.version
        if verdict.is_open and not is_its_own and (time or 0) > first_seen:
            closed.append(verdict)
        elif verdict.closed_by_restore and is_its_own:
            reopened.append(verdict)
    return closed, reopened
