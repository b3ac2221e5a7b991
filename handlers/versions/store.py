"""Manages the folder of archives, which has one file for each skill."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from ..base.errors import MissingFileError, WardenError
from ..base.files import make_private_folder, open_private, real_path
from ..base.locks import acquire
from ..base.secrets import SCANNER_REVISION
from ..base.text import file_name
from ..catalog.catalog import Skill, SkillId
from ..catalog.identities import Identities
from ..checks.finding import Finding
from ..messages import message
from ..skills.content import FILE_COUNT_LIMIT, content_hash
from . import archive_files
from .archive import Archive, DamagedArchiveError
from .capture import without_secret
from .content import Capture
from .timeline import Cause, Timeline
from .updates import UpdateTracker, absorb

LOCK_SECONDS = 60
_SUFFIX = ".versions"


class VersionStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tracker = UpdateTracker()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the lock that a change to any archive needs. Reading needs none."""
        if archive_files.is_held(self.folder):
            yield
            return
        make_private_folder(self.folder)
        path = self.folder / "lock"
        with open(path, "ab", opener=open_private) as file:
            if not acquire(file, LOCK_SECONDS):
                raise WardenError(message("record.locked", path=path, seconds=LOCK_SECONDS))
            # The lock's file names the scanner that last searched the archives.
            if path.read_bytes() != (revision := b"%d" % SCANNER_REVISION):
                self._remove_secrets()
                path.write_bytes(revision)
            yield

    def _remove_secrets(self) -> None:
        """Takes the files out of all versions in which an earlier scanner missed a secret."""
        for archive in self.archives():
            with suppress(DamagedArchiveError):
                # Most files are the same from one version to the next.
                if archive.rewrite(lru_cache(FILE_COUNT_LIMIT)(without_secret)):
                    archive.save()

    def file_of(self, path: Path) -> Path:
        return self.folder / f"{file_name(path.name)}.{content_hash({'': str(path)})}{_SUFFIX}"

    def files(self) -> list[Path]:
        return sorted(self.folder.glob(f"*{_SUFFIX}"))

    def get(self, path: Path) -> Archive | None:
        """Returns the archive of the skill with that real folder."""
        try:
            return Archive.load(self.file_of(path))
        except MissingFileError:
            return None

    def archives(self, except_of: Iterable[Skill] = ()) -> Iterator[Archive]:
        """Yields the archives that can be read."""
        skipped = {self.file_of(skill.path) for skill in except_of}
        for file in self.files():
            if file not in skipped:
                with suppress(WardenError):
                    yield Archive.load(file)

    def follow(self, skills: Sequence[Skill], identities: Identities) -> None:
        """Hands an archive on to the folder that a move or an update put its skill in."""
        paths = {each.id: each.path for each in skills}
        for archive in self.archives(except_of=skills):
            timeline, former = archive.timeline, archive.file
            path = paths.get(identities.resolve(str(timeline.path), timeline.latest.since))
            if not path:
                continue
            successor = self.file_of(path)
            is_same_folder = real_path(timeline.path) == path
            if is_same_folder and archive.installed and archive_files.exists(successor):
                with suppress(DamagedArchiveError):
                    absorb(Archive.load(successor), archive)
            if not archive_files.exists(successor):
                timeline.path, timeline.link, archive.file = path, None, successor
                archive.save()
                archive_files.delete(former)

    def keep(
        self,
        skill: Skill,
        reading: Capture,
        cause: Cause = "edit",
        findings: Sequence[Finding] | None = None,
        change: str | None = None,
    ) -> Archive:
        """Makes the folder's content the skill's latest version, unless it is that already."""
        archive = self._readable(skill)
        timeline = archive.timeline
        stored = repr((timeline, archive.installed))
        timeline.name, timeline.path, timeline.gone_at = skill.name, skill.path, None
        timeline.is_plugin = skill.is_from_plugin
        timeline.link = skill.folder if skill.folder.is_symlink() else timeline.link
        former = timeline.periods[-1:]
        self.tracker.note(archive, skill, reading, cause)
        if change and [timeline.latest] != former:
            timeline.latest.change = change
        if findings is not None:
            # Which agents read the folder says nothing about a version.
            codes = (each.code for each in findings if each.code != "LOAD_UNREAD")
            timeline.latest.findings = dict(Counter(codes))
        if repr((timeline, archive.installed)) != stored:
            # A first version can be read again after a power cut, and a thousand syncs are slow.
            archive.save(durable=len(timeline.periods) > 1)
        return archive

    def tell_of_plugins(self) -> dict[SkillId, Timeline]:
        """Notes on one skill the powers of each plugin whose update left all its skills alone."""
        timelines = {}
        for skill, update in filter(None, self.tracker.untold.values()):
            archive = self._readable(skill)
            same = Capture(archive.content(archive.timeline.latest.version), {})
            findings, period = archive.timeline.latest.findings, archive.note(same, "update")
            period.update, period.findings, period.since = update, findings, time.time()
            archive.save()
            timelines[skill.id] = archive.timeline
        self.tracker.untold.clear()
        return timelines

    def _readable(self, skill: Skill) -> Archive:
        file = self.file_of(skill.path)
        fresh = Timeline(name=skill.name, path=skill.path, is_plugin=False)
        try:
            if archive := self.get(skill.path):
                archive.content(archive.timeline.latest.version)
                return archive
        except DamagedArchiveError:
            if not archive_files.is_held(self.folder):
                fresh.damaged_file = file.rename(f"{file}.damaged-{time.time_ns()}")
        return Archive(file, fresh, {})
