"""Brings a version back, with the open problems that belong to it."""

from dataclasses import dataclass
from os.path import lexists
from pathlib import Path

from ...handlers.base.errors import WardenError
from ...handlers.base.files import real_path
from ...handlers.catalog.skills import Library
from ...handlers.changes.installation import clear_interrupted
from ...handlers.changes.refinement import Settlement
from ...handlers.changes.restore import Restoration, plan_restoration, restore
from ...handlers.messages import message
from ...handlers.versions.capture import read_folder
from ...handlers.versions.content import Content
from ...handlers.versions.results import verdict_times
from ...handlers.versions.store import VersionStore
from ..config.settings import Config
from ..lanes.versions.observing import uses_of
from ..store.database import reading
from .versions import Subject, registrations_of


@dataclass(frozen=True)
class Plan:
    subject: Subject
    version: str
    files: Restoration
    # The link by which the agents reached it, if that is gone.
    missing_link: Path | None

    @property
    def is_empty(self) -> bool:
        return self.files.is_empty and not self.missing_link


def plan_restore(subject: Subject, version: str) -> Plan:
    archive, timeline = subject.archive, subject.timeline
    present = archive.content(timeline.latest.version) if subject.has_folder else Content()
    link = timeline.link if timeline.link and not lexists(timeline.link) else None
    files = plan_restoration(timeline.path, present, archive.content(version))
    return Plan(subject, version, files, link)


def carry_out(config: Config, plan: Plan) -> str:
    """Returns the version that is now in place, which is a new one if files were left alone."""
    store, skill = VersionStore(config.versions_dir), plan.subject.skill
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


def clear_leftovers(library: Library, subject: Subject) -> list[Path]:
    """Clears what a killed restore left. Returns the backups of any folder that it had moved."""
    root = real_path(subject.skill.path.parent)
    return clear_interrupted(root, library.home_for(root)) if library.homes else []


def plan_settlements(config: Config, library: Library, plan: Plan) -> list[Settlement]:
    """The problems of the versions that it undoes are closed, and its own open again."""
    timeline, settlements = plan.subject.timeline, []
    first_seen = timeline.stays_of(plan.version)[0].since
    with reading(config.state_dir) as database:
        uses = uses_of(database, timeline)
    for skill in registrations_of(library, plan.subject):
        history, settlement = skill.entry.history, Settlement(skill, [], [])
        for time, verdict in zip(verdict_times(history, uses), history, strict=True):
            is_its_own = timeline.version_at(time or 0) == plan.version
            if verdict.is_open and not is_its_own and (time or 0) > first_seen:
                settlement.closed.append(verdict)
            elif verdict.closed_by_restore and is_its_own:
                settlement.reopened.append(verdict)
        if settlement.closed or settlement.reopened:
            settlements.append(settlement)
    return settlements
