"""Checks a skill as a merge would leave it, so that no fault spreads from one copy to another."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import structs

from ..base.text import one_line, short_path
from ..checks.checker import findings_with, repaired
from ..checks.contents import Lookups
from ..checks.copies import local_paths
from ..checks.finding import Finding
from ..checks.overlay import Overlay
from ..checks.placement import Placements
from ..checks.settings import CheckSettings
from ..messages import Message, message
from ..skills.content import digest_of_bytes
from ..versions.content import Content, changed_paths
from ..versions.copies import Copy, ignore_files
from .fix import executable_mode


class Rewrite(NamedTuple):
    copy: Copy
    before: Content
    after: Content

    @property
    def is_change(self) -> bool:
        return bool(changed_paths(self.before, self.after))


class _Outlook(NamedTuple):
    findings: list[Finding]
    # The paths and tasks of its project that the skill names, and that are there.
    references: set[str]

    @property
    def faults(self) -> list[Finding]:
        return list(filter(_is_fault, self.findings))


@dataclass(frozen=True)
class MergeChecker:
    placements: Placements
    settings: CheckSettings

    def objection(self, rewrites: Sequence[Rewrite]) -> Message | None:
        """Returns the first harm that the merge would do to one of the skills."""
        outlooks = [self._outlook(each.copy, each.before) for each in rewrites]
        named = {reference for each in outlooks for reference in each.references}
        for rewrite, old in zip(rewrites, outlooks, strict=True):
            copy, _, after = rewrite
            if not rewrite.is_change:
                continue
            new, path = self._outlook(copy, after), short_path(copy.skill.folder)
            if file := _left_behind(rewrite, rewrites):
                return message("merges.needs_file", path=path, file=one_line(file))
            more = Counter(e.code for e in new.faults) - Counter(e.code for e in old.faults)
            if fault := next((each for each in new.faults if each.code in more), None):
                return message("merges.brings", path=path, code=fault.code, finding=fault.message)
            if old.references - new.references and named - old.references - new.references:
                return message("merges.other_project", path=path)
        return None

    def cured(self, rewrite: Rewrite) -> set[str]:
        """Returns the codes of the findings that the new files no longer have."""
        old, new = (self._outlook(rewrite.copy, each) for each in (rewrite.before, rewrite.after))
        return {each.code for each in old.findings} - {each.code for each in new.findings}

    def mended(self, rewrite: Rewrite) -> Content:
        """Returns the new files with the fixes that they need, apart from renames and new links."""
        copy, _, content = rewrite
        planned, skill = _overlay(copy, content), copy.skill
        lookups = Lookups.after(planned, skill.path)
        overlay = repaired(skill, self.placements.of(skill), self.settings, lookups, planned)
        if overlay.entry_from or overlay.links:
            return content
        files = dict(content.files)
        for path in overlay.rewritten.keys() & files.keys():
            data = overlay.rewritten[path]
            files[path] = structs.replace(files[path], data=data, digest=digest_of_bytes(data))
        for path in (overlay.executable - planned.executable) & files.keys():
            files[path] = structs.replace(files[path], mode=executable_mode(files[path].mode))
        return Content(files, content.folder_modes)

    def _outlook(self, copy: Copy, content: Content) -> _Outlook:
        overlay, skill = _overlay(copy, content), copy.skill
        lookups = Lookups.after(overlay, skill.path)
        found = findings_with(skill, self.placements.of(skill), self.settings, lookups, overlay)
        return _Outlook(found, set(lookups.resolved))


def _overlay(copy: Copy, content: Content) -> Overlay:
    changed = changed_paths(copy.present, content)
    files = {path: content.files[path] for path in changed if path in content.files}
    return Overlay(
        rewritten={p: f.data for p, f in files.items() if not (f.omitted or f.is_link)},
        executable=frozenset(path for path, file in files.items() if file.mode & 0o100),
        removed=frozenset(changed).difference(files),
    )


def _is_fault(finding: Finding) -> bool:
    is_broken_link = finding.code == "REF_BROKEN" and finding.severity != "info"
    return finding.needs_attention or finding.is_serious or is_broken_link


def _left_behind(rewrite: Rewrite, others: Sequence[Rewrite]) -> str | None:
    """Returns a file of another copy that the new text names, and that the merge does not bring."""
    copy, before, after = rewrite
    changed = changed_paths(before, after)
    old, new = (b"".join(c.files[p].data for p in changed if p in c.files) for c in (before, after))
    theirs = [each.after for each in others]
    # What git ignores, such as a cache or a login, is for each copy to make for itself.
    is_ignored = local_paths([], ignore_files(theirs))
    for path in sorted({path for each in theirs for path in each.files}.difference(after.files)):
        # A bare name, such as `data` or `.gitignore`, is more often a word or the project's file.
        name = re.compile(
            re.escape(os.fsencode(path if "/" in path else f"/{path}")) + rb"(?![\w.-]*\w)"
        )
        if not name.search(new) or name.search(old) or path == ".env":
            continue
        if not (is_ignored(path) or os.path.lexists(copy.skill.path / path)):
            return path
    return None
