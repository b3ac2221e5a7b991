"""Tells an installer's update from a person's edit, and follows the edits that it overwrote.

Only a change in the installer's record makes an update, and only kept versions show an edit.
"""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from ..agents.installs import Install
from ..base.errors import WardenError
from ..base.files import MB, read_bytes, real_path
from ..base.text import one_line
from ..catalog.catalog import Skill
from ..platform.inodes import inode_identity
from . import archive_files
from .archive import Archive, Installed
from .capture import read_folder, with_left_out
from .content import Capture, Content
from .installers import Installers
from .merging import lacking, merge
from .neutral import differing
from .timeline import Cause, LostEdit, Period, Power, Update

_FILES_NAMED = 20
_MOST_POWERS = 100
# An installer writes its record at most this long before the last of its files.
_RECORD_SECONDS = 1.0


@dataclass
class UpdateTracker:
    """Adds the present versions of skills to their archives, and remembers what plugins gained."""

    installers: Installers = field(default_factory=Installers)
    # The folders of the plugins that were updated.
    updated: set[Path] = field(default_factory=set)
    # By plugin: a skill whose own files stayed, and the powers that no other skill has told of.
    untold: dict[Path, tuple[Skill, Update] | None] = field(default_factory=dict)
    _plugin_powers: dict[Path, dict[str, Power]] = field(default_factory=dict)

    def note(self, archive: Archive, skill: Skill, now: Capture, cause: Cause) -> None:
        install, known = self.installers.of(skill, now.content), archive.installed
        plugin = install.plugin if install else None
        if known and install and install.mark != known.mark and plugin:
            _keep_former_release(archive, Path(known.folder), skill.path)
        is_remade = _is_remade(archive, skill.path, now)
        base = known.base if known else now.content.version
        if install and not archive.timeline.periods:
            shipped = _as_shipped(now, skill, install)
            base = archive.note(shipped, cause).version
            if plugin in self.updated:
                self._describe(archive.timeline.latest, install, Content(), shipped.content)
        elif install and known and _has_written(install, known, now, is_remade):
            base = self._note_update(archive, skill, install, known, now, is_remade)
        if not archive.timeline.periods or archive.timeline.latest.version != now.content.version:
            if cause not in ("fix", "undo"):
                _settle_conflicts(archive, now.content)
            archive.note(now, cause).is_remade = is_remade and bool(known and known.mark)
            if archive.timeline.lost_edits:
                review_lost_edits(archive, with_left_out(now.content, skill.path))
        # A lock is written in place, so one that cannot be read now says nothing.
        mark = install.mark if install else known.mark if known else ""
        powers = known.plugin_powers if known else []
        if plugin and not (known and known.mark == mark):
            powers = list(self._powers_of(plugin))
        source = _source(install) if install else known.source if known else ""
        inode = inode_identity(skill.path)
        archive.installed = Installed(source, mark, base, str(skill.path), inode, powers)

    def _note_update(
        self,
        archive: Archive,
        skill: Skill,
        install: Install,
        known: Installed,
        now: Capture,
        is_remade: bool,
    ) -> str:
        """Returns the version that the installer last wrote."""
        timeline, shipped = archive.timeline, _as_shipped(now, skill, install)
        version, plugin = shipped.content.version, install.plugin
        if not known.mark and _is_part(archive.content(timeline.latest.version), now.content):
            # The skill was seen before the record of its install.
            return version
        had_half = _drop_halves(archive, shipped.content)
        previous = timeline.latest.version
        before, around = archive.content(previous), []
        if plugin and known.mark:
            self.updated.add(plugin)
            had = set(known.plugin_powers)
            around = [power for key, power in self._powers_of(plugin).items() if key not in had]
        if version == previous or (shipped is not now and version == known.base):
            if plugin and around:
                self.untold.setdefault(plugin, (skill, Update(_source(install), around)))
            # The record can move on while an edited copy stays as it is.
            return version if is_remade or had_half or shipped is not now else known.base
        if plugin:
            self.untold[plugin] = None
        installed = archive.content(known.base) if known.base in timeline.versions else Content()
        period = archive.note(shipped, "update")
        timeline.lost_edits = [each for each in timeline.lost_edits if each.files]
        lost = LostEdit(known.base, previous, _source(install), period.since)
        if previous != known.base:
            timeline.lost_edits.append(lost)
        whole = with_left_out(shipped.content, skill.path)
        review_lost_edits(archive, whole)
        update = self._describe(period, install, before, whole, installed, around)
        update.lost_edit = any(each.files and not each.is_told for each in timeline.lost_edits)
        for each in timeline.lost_edits:
            each.is_told = True
        return version

    def _describe(
        self,
        period: Period,
        install: Install,
        before: Content,
        after: Content,
        installed: Content | None = None,
        around: list[Power] | None = None,
    ) -> Update:
        from .powers import gained

        powers = dict.fromkeys([*(around or ()), *gained(before, after, installed or before)])
        # Scripts can be many, and must not push out a hook.
        ranked = sorted(powers, key=lambda power: power.kind in ("script", "host"))
        period.update = Update(_source(install), ranked[:_MOST_POWERS])
        return period.update

    def _powers_of(self, plugin: Path) -> dict[str, Power]:
        from .powers import plugin_powers

        if plugin not in self._plugin_powers:
            self._plugin_powers[plugin] = plugin_powers(plugin)
        return self._plugin_powers[plugin]


def absorb(archive: Archive, copy: Archive) -> None:
    """Takes over the edit of a copy that an installer has replaced by a link to this skill.

    An archive that adds nothing to the copy's is deleted, so that the copy's can take its place.
    """
    known, edited, own = copy.installed, copy.timeline.latest, archive.timeline.latest
    if not (known and known.mark):
        return
    if own.cause == "first" and (own.since > edited.since or own.version == known.base):
        archive_files.delete(archive.file)
    elif edited.version != known.base:
        present = archive.content(own.version)
        for version in (known.base, edited.version):
            if version in copy.timeline.versions and version != archive.timeline.latest.version:
                archive.note(Capture(copy.content(version), {}), "edit")
        if own.version != edited.version:
            archive.note(Capture(present, {}), "edit")
        lost = LostEdit(known.base, edited.version, known.source, time.time())
        archive.timeline.lost_edits.append(lost)
        review_lost_edits(archive, present)
        archive.save()
        copy.installed = None
        copy.save()


def _source(install: Install) -> str:
    return one_line(install.source, 200)


def _has_written(install: Install, known: Installed, now: Capture, is_remade: bool) -> bool:
    if install.mark != known.mark:
        return True
    # A second `skills add` leaves a project's lock with the same text.
    with suppress(OSError):
        if is_remade and now.content.version == known.base:
            return install.record.stat().st_mtime >= max(now.changed_at.values()) - _RECORD_SECONDS
    return False


def _is_remade(archive: Archive, folder: Path, now: Capture) -> bool:
    """Returns whether the folder was made anew since its last version, which no editor does."""
    if not (known := archive.installed):
        return False
    if known.inode and (inode := inode_identity(folder)):
        return inode != known.inode
    return min(now.changed_at.values()) > archive.timeline.latest.since


def _is_part(part: Content, whole: Content) -> bool:
    """Returns whether `part` could be `whole` while it is still being copied."""
    return all(
        path in whole.files
        and (file.digest == whole.files[path].digest or not (file.data or file.omitted))
        for path, file in part.files.items()
    )


def _drop_halves(archive: Archive, whole: Content) -> bool:
    """Drops the versions that were taken for edits before the installer wrote its lock."""
    periods, first = archive.timeline.periods, None
    for position in range(len(periods) - 1, 0, -1):
        period = periods[position]
        if period.cause != "edit" or not _is_part(archive.content(period.version), whole):
            break
        first = position if period.is_remade else first
    while first and len(periods) > first:
        archive.drop(len(periods) - 1)
    return first is not None


def _keep_former_release(archive: Archive, former: Path, present: Path) -> None:
    """Keeps an edit that nobody saw, if the agent has left the plugin's old folder on disk."""
    with suppress(WardenError):
        if former != present and real_path(former) == former and os.path.isdir(former):
            reading = read_folder(former)
            reading.content.files.pop(".orphaned_at", None)
            if reading.content.files and differing(
                archive.content(archive.timeline.latest.version), reading.content
            ):
                archive.note(reading, "edit")


def _as_shipped(now: Capture, skill: Skill, install: Install) -> Capture:
    """Returns the skill without the edits that its marketplace's clone reveals."""
    plugin, clone = install.plugin, install.clone
    with suppress(WardenError, OSError):
        if plugin and clone and _manifests(plugin) == _manifests(clone):
            theirs = read_folder(real_path(clone / skill.path.relative_to(plugin))).content.files
            edited = {
                path: structs.replace(theirs[path], mode=file.mode)
                for path, file in now.content.files.items()
                if path in theirs and theirs[path].digest != file.digest
                if not (file.is_link or theirs[path].is_link)
            }
            if edited:
                content = Content(now.content.files | edited, now.content.folder_modes)
                return Capture(content, now.changed_at)
    return now


def _manifests(plugin: Path) -> list[bytes]:
    return [read_bytes(each, MB) for each in sorted(plugin.glob(".*-plugin/plugin.json"))]


def review_lost_edits(archive: Archive, present: Content) -> None:
    """Notes which files still lack each overwritten edit, after a new version."""
    timeline = archive.timeline
    for lost in timeline.lost_edits:
        # An edit that was dealt with is open again only if that is undone.
        if lost.open_in and not lost.files and lost.open_in != timeline.latest.version:
            continue
        base, edited = archive.sides_of(lost)
        if edited is None:
            lost.files = []
        else:
            files = differing(edited, present) if base is None else lacking(base, edited, present)
            lost.files = files[:_FILES_NAMED]
        if lost.files:
            lost.open_in = timeline.latest.version
    timeline.lost_edits = [each for each in timeline.lost_edits if each.open_in]


def _settle_conflicts(archive: Archive, present: Content) -> None:
    """Closes an overwritten edit once the person has rewritten each place where it conflicts."""
    for lost in archive.timeline.open_edits:
        base, edited = archive.sides_of(lost)
        if base is None or edited is None:
            continue
        before = archive.content(archive.timeline.latest.version)
        then = merge(base, edited, before).conflicts
        merged = merge(base, edited, present)
        hunks = {hunk for each in then for hunk in each.hunks}
        changed = differing(before, present)
        is_rewritten = all(
            c.path in changed and hunks.isdisjoint(c.hunks) for c in merged.conflicts
        )
        if then and is_rewritten and not differing(present, merged.content):
            lost.files = []
