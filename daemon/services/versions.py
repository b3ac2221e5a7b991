"""Keeps the versions of skills, and finds them for commands."""

import os
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from ...handlers.base.errors import RefusalError, WardenError
from ...handlers.base.text import command_line, one_line
from ...handlers.catalog.catalog import Place, Skill, SkillId
from ...handlers.catalog.names import ambiguous, skills_called
from ...handlers.messages import message
from ...handlers.skills.content import is_source
from ...handlers.versions.archive import Archive
from ...handlers.versions.capture import StillChangingError, read_folder
from ...handlers.versions.news import Arrival
from ...handlers.versions.store import VersionStore
from ...handlers.versions.timeline import Timeline
from ..config.settings import Config
from ..store.checks import CheckRecord
from ..store.database import Database
from ..store.skills import SkillRecords
from ..store.versions import UNANNOUNCED, VersionRecords
from .evidence import StoredEvidence
from .scope import Scope

QUIET_SECONDS = 1.0


class KeptVersions(Struct):
    timelines: dict[SkillId, Timeline] = {}
    # The skills that were put off because their files were still being written.
    unsettled: list[SkillId] = []
    failures: dict[SkillId, str] = {}


def keep_versions(
    config: Config,
    database: Database,
    skills: Sequence[Skill],
    checks: Mapping[SkillId, CheckRecord],
    patient: Collection[SkillId] = (),
    cancel: threading.Event | None = None,
) -> KeptVersions:
    """Keeps the present version of each checked skill whose files have changed since it was kept.

    The `patient` skills are put off if they have only just changed.
    """
    records, kept = VersionRecords(database), KeptVersions()
    stamps, store = records.stamps.within(), VersionStore(config.versions_dir)
    # The records are read before the files, because an installer writes them last.
    installs = {s.id: store.tracker.installers.stamp(s) for s in skills if s.id in checks}
    known = records.install_stamps.all()
    due = [
        s
        for s in skills
        if s.id in checks
        and (stamps.get(s.id) != checks[s.id].files_stamp or known.get(s.id, "") != installs[s.id])
    ]
    if not due:
        return kept
    with store.locked():
        store.follow(skills, SkillRecords(database).identities())
    done = []
    # A new skill comes last, to be known as part of its plugin's update.
    for skill in sorted(due, key=lambda each: each.id not in stamps):
        if cancel and cancel.is_set():
            break
        # The catalog also has dead links and lone files, so that the checks can tell of them.
        if os.path.isdir(skill.path):
            _keep(store, skill, checks[skill.id], skill.id in patient, kept)
        done += [] if skill.id in kept.unsettled else [skill.id]
    if any(store.tracker.untold.values()):
        with store.locked():
            kept.timelines |= store.tell_of_plugins()
    with database.transaction():
        for skill_id in done:
            records.stamps.put(checks[skill_id].files_stamp, name=skill_id)
            records.install_stamps.put(skill_id, installs[skill_id] or None)
            store_timeline(database, skill_id, kept.timelines.get(skill_id))
    return kept


def store_timeline(database: Database, skill: SkillId, timeline: Timeline | None) -> None:
    """Stores the copy of a timeline, and leaves its new updates for the daemon to announce."""
    records = VersionRecords(database)
    if timeline and (timeline.periods[1:] or timeline.latest.update):
        told = records.last_arrival.get(skill) or 0
        for period in timeline.periods:
            if period.update and period.since > told:
                records.last_arrival.put(skill, period.since)
                arrival = Arrival(timeline.name, skill, str(timeline.path), period.update)
                records.arrivals.put(arrival, UNANNOUNCED, f"{skill} {period.since}")
        SkillRecords(database).mark_outdated([skill])
    records.timelines.put(skill, timeline)


def _keep(
    store: VersionStore, skill: Skill, check: CheckRecord, is_patient: bool, kept: KeptVersions
) -> None:
    # It is read under the lock, or what `restore` has just replaced could become the latest.
    with store.locked():
        try:
            present = read_folder(skill.path)
            changed_at = present.last_change(list(filter(is_source, present.content.files)))
            if is_patient and abs(time.time() - changed_at) < QUIET_SECONDS:
                kept.unsettled.append(skill.id)
            else:
                archive = store.keep(skill, present, findings=check.checked.findings)
                kept.timelines[skill.id] = archive.timeline
        except StillChangingError:
            kept.unsettled.append(skill.id)
        except WardenError as error:
            kept.failures[skill.id] = str(error)


class VersionedSkill(Struct, frozen=True):
    """A skill with its versions. If the folder exists, the latest version is its content."""

    skill: Skill
    archive: Archive
    # The arguments that name the skill in a command.
    address: list[str]
    has_folder: bool = True
    # Whether the catalog lacks it, as when its SKILL.md or the link to it was deleted.
    is_gone: bool = False
    # The folders of deleted skills that had the same name, and now answer only to their paths.
    namesakes: tuple[Path, ...] = ()

    @property
    def timeline(self) -> Timeline:
        return self.archive.timeline

    def version_called(self, typed: str) -> str:
        """Returns the version whose name begins with what was typed."""
        found = [each for each in self.timeline.versions if each.startswith(typed.lower())]
        name, shown = one_line(self.skill.name), one_line(typed, 40)
        if not (found and typed):
            command = command_line("history", *self.address)
            raise WardenError(
                message("versions.unknown", name=name, version=shown, command=command)
            )
        if len(found) > 1:
            raise WardenError(message("versions.several", version=shown, versions=", ".join(found)))
        return found[0]


def find_versions(evidence: StoredEvidence, scope: Scope, name: str) -> VersionedSkill:
    """Returns the versions of a living or deleted skill, after keeping the present version."""
    store = VersionStore(scope.config.versions_dir)
    living = [each for each in scope.library.catalog.skills if os.path.isdir(each.path)]
    with store.locked():
        store.follow(living, SkillRecords(evidence.database).identities())
        departed = {each.timeline.path: each for each in store.archives(except_of=living)}
        gone = skills_called([_as_skill(each.timeline) for each in departed.values()], name)
        if skill := _meant_among(gone, skills_called(living, name), name):
            has_folder = os.path.isdir(skill.path)
            archive = (
                store.keep(skill, read_folder(skill.path)) if has_folder else departed[skill.path]
            )
            return VersionedSkill(skill, archive, [str(skill.path)], has_folder, is_gone=True)
        skill = scope.resolve(name)
        namesakes = tuple(each.path for each in gone if not os.path.isdir(each.path))
        archive = store.keep(skill, read_folder(skill.path))
        return VersionedSkill(skill, archive, evidence.address(skill), namesakes=namesakes)


def in_plugin(skills: Sequence[Skill], name: str) -> list[Skill]:
    """Returns the skills of a plugin, whose name may be followed by @ and its marketplace."""
    plugin, _, market = name.partition("@")
    return [
        skill
        for skill in skills
        if any(place.plugin == plugin for place in skill.places)
        and (not market or market in skill.path.parts)
    ]


def with_siblings(skills: Sequence[Skill], name: str) -> list[Skill]:
    """Returns the skills of that name and the others in their plugins, which share an update."""
    called = skills_called(skills, name)
    plugins = {place.plugin for skill in called for place in skill.places if place.plugin}
    return [s for s in skills if s in called or any(p.plugin in plugins for p in s.places)]


def was_deleted(config: Config, living: list[Skill], name: str) -> bool:
    """Returns whether versions are kept of a skill of that name that the catalog lacks."""
    departed = VersionStore(config.versions_dir).archives(except_of=living)
    return bool(skills_called([_as_skill(each.timeline) for each in departed], name))


def _meant_among(gone: list[Skill], living: list[Skill], name: str) -> Skill | None:
    """Returns the deleted skill that is meant. A living namesake outside plugins comes first."""
    if any(each.origin != "plugin" for each in living):
        return None
    found = [each for each in gone if not living or each.origin != "plugin"]
    if len(found) > 1:
        raise ambiguous(name, (skill.path for skill in found))
    return found[0] if found else None


def _as_skill(timeline: Timeline) -> Skill:
    plugin, _, own = timeline.name.partition(":") if timeline.is_plugin else ("", "", timeline.name)
    origin = "plugin" if timeline.is_plugin else "personal"
    place = Place(timeline.link or timeline.path, origin, plugin=plugin or None, called=own)
    return Skill(timeline.path, [place])


def refuse_plugin(skill: Skill) -> None:
    if skill.is_from_plugin:
        raise RefusalError(message("versions.of_plugin", name=one_line(skill.name)))
