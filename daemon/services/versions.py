"""A skill's versions, for commands and pages: finding, keeping and comparing them."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from ...handlers.base.errors import RefusalError, WardenError
from ...handlers.base.files import real_path
from ...handlers.base.text import command_line, one_line
from ...handlers.catalog.catalog import Place, Skill
from ...handlers.catalog.naming import ambiguous, skills_called
from ...handlers.catalog.skills import Library, Registration
from ...handlers.changes.restore import replace_file
from ...handlers.checks.finding import Checked
from ...handlers.messages import message
from ...handlers.versions.archive import Archive
from ...handlers.versions.capture import read_folder
from ...handlers.versions.results import Observations, verdict_times
from ...handlers.versions.store import VersionStore
from ...handlers.versions.suspect import Suspect, suspect_of
from ...handlers.versions.timeline import Cause, Timeline
from ..config.settings import Config
from ..lanes.usage.queries import UsageLookup
from ..lanes.versions.observing import observe
from ..store.database import reading
from ..store.usage import UsageRecords
from .health import by_name


@dataclass(frozen=True)
class Subject:
    """A skill with its versions. If its folder is there, the latest is what that now holds."""

    skill: Skill
    archive: Archive
    has_folder: bool = True
    # Whether the catalog lacks it, as when its SKILL.md or the link to it was deleted.
    is_gone: bool = False
    # The folders of deleted skills that had the same name, and now answer only to their paths.
    namesakes: tuple[Path, ...] = ()

    @property
    def timeline(self) -> Timeline:
        return self.archive.timeline

    def version_called(self, typed: str) -> str:
        """The beginning of a version's name is enough."""
        found = [each for each in self.timeline.versions if each.startswith(typed.lower())]
        name, shown = self.skill.name, one_line(typed, 40)
        if not (found and typed):
            command = command_line("history", name)
            raise WardenError(
                message("versions.unknown", name=one_line(name), version=shown, command=command)
            )
        if len(found) > 1:
            raise WardenError(message("versions.several", version=shown, versions=", ".join(found)))
        return found[0]


def find_subject(
    config: Config, library: Library, name: str, check: Callable[[Skill], Checked] | None = None
) -> Subject:
    """Finds a deleted skill too. It keeps the present version, as the daemon may not have."""
    store = VersionStore(config.versions_dir)
    living = [each for each in library.catalog.skills if os.path.isdir(each.path)]
    with store.locked():
        store.follow_updates(living)
        departed = {each.timeline.path: each for each in store.archives(except_of=living)}
        gone = skills_called([_as_skill(each.timeline) for each in departed.values()], name)
        if skill := _meant_among(gone, skills_called(living, name), name):
            if not os.path.isdir(skill.path):
                return Subject(skill, departed[skill.path], has_folder=False, is_gone=True)
            return Subject(skill, store.keep(skill, read_folder(skill.path)), is_gone=True)
        skill = library.resolve(name)
        present = read_folder(skill.path)
        findings = check(skill).findings if check else None
        namesakes = tuple(each.path for each in gone if not os.path.isdir(each.path))
        return Subject(skill, store.keep(skill, present, findings=findings), namesakes=namesakes)


def was_deleted(config: Config, living: list[Skill], name: str) -> bool:
    """Whether versions are kept of a skill of that name that the catalog no longer has."""
    departed = VersionStore(config.versions_dir).archives(except_of=living)
    return bool(skills_called([_as_skill(each.timeline) for each in departed], name))


def _meant_among(gone: list[Skill], living: list[Skill], name: str) -> Skill | None:
    """A living skill has the name first, but no plugin takes it from a person's deleted one."""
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


def registrations_of(library: Library, subject: Subject) -> list[Registration]:
    """The registries' entries whose verdicts are about this folder."""
    registered, unreadable = library.registered()
    if unreadable:
        raise next(iter(unreadable.values()))
    found = []
    for each in registered:
        if each.name in subject.skill.names:
            folders = set(map(real_path, library.folders(each.home, each.entry)))
            if subject.skill.path in folders or (subject.is_gone and not folders):
                found.append(each)
    return found


def observations_of(config: Config, library: Library, subject: Subject) -> Observations:
    verdicts = [v for each in registrations_of(library, subject) for v in each.entry.history]
    with reading(config.state_dir) as database:
        seen = observe(database, subject.timeline, verdicts)
        coverage = UsageRecords(database).coverage(config)
        lookup = UsageLookup(database, by_name(library.catalog.skills).__getitem__)
        tally = lookup.of(subject.skill, coverage).tally(coverage)
    return structs.replace(seen, uses_are_known=bool(seen.uses) or tally is not None)


def suspect_in(config: Config, library: Library, folder: Path) -> Suspect | None:
    """None also if the versions cannot be read, since a brief is of use without them."""
    try:
        subject = find_subject(config, library, str(folder))
        seen = observations_of(config, library, subject)
        history = [v for each in registrations_of(library, subject) for v in each.entry.history]
        timed = zip(verdict_times(history, seen.uses), history, strict=True)
        return suspect_of(subject.archive, seen, [t for t, each in timed if t and each.is_open])
    except WardenError:
        return None


def rewrite_file(
    config: Config, skill: Skill, file: str, old: bytes, new: bytes, cause: Cause
) -> str:
    """Replaces a file that still holds `old`. Returns the version that undoes it."""
    refuse_plugin(skill)
    store = VersionStore(config.versions_dir)
    with store.locked():
        present = read_folder(skill.path)
        kept = present.content.files.get(file)
        if kept and kept.omitted:
            why = message(f"versions.{kept.omitted}")
            raise RefusalError(message("versions.no_way_back", path=skill.path / file, why=why))
        if (skill.path / file).read_bytes() != old:
            raise WardenError(message("versions.changed_meanwhile", path=skill.path / file))
        store.keep(skill, present).save()
        replace_file(skill.path / file, new)
        store.keep(skill, read_folder(skill.path), cause)
    return present.content.version


def refuse_plugin(skill: Skill) -> None:
    if any(place.plugin for place in skill.places):
        raise RefusalError(message("versions.of_plugin", name=one_line(skill.name)))
