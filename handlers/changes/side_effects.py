"""Checks a skill as a merge would leave it, so that no fault spreads from one copy to another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..base.text import short_path
from ..checks.checker import findings_with
from ..checks.contents import Lookups
from ..checks.finding import Finding
from ..checks.overlay import Overlay
from ..checks.placement import Placements
from ..checks.settings import CheckSettings
from ..messages import Message, message
from ..versions.content import Content, changed_paths
from ..versions.copies import Copy


class Rewrite(NamedTuple):
    copy: Copy
    before: Content
    after: Content


class _Outlook(NamedTuple):
    faults: list[Finding]
    # The paths and tasks of its project that the skill names, and that are there.
    references: set[str]


@dataclass(frozen=True)
class MergeChecker:
    placements: Placements
    settings: CheckSettings

    def objection(self, rewrites: Sequence[Rewrite]) -> Message | None:
        """Returns the first harm that the merge would do to one of the skills."""
        outlooks = [self._outlook(each.copy, each.before) for each in rewrites]
        named = {reference for each in outlooks for reference in each.references}
        for (copy, before, after), old in zip(rewrites, outlooks, strict=True):
            if not changed_paths(before, after):
                continue
            new, path = self._outlook(copy, after), short_path(copy.skill.folder)
            more = Counter(e.code for e in new.faults) - Counter(e.code for e in old.faults)
            if fault := next((each for each in new.faults if each.code in more), None):
                return message("merges.brings", path=path, code=fault.code, finding=fault.message)
            if old.references - new.references and named - old.references - new.references:
                return message("merges.other_project", path=path)
        return None

    def _outlook(self, copy: Copy, content: Content) -> _Outlook:
        changed = changed_paths(copy.present, content)
        files = {path: content.files[path] for path in changed if path in content.files}
        overlay = Overlay(
            rewritten={p: f.data for p, f in files.items() if not (f.omitted or f.is_link)},
            executable=frozenset(path for path, file in files.items() if file.mode & 0o100),
            removed=frozenset(changed).difference(files),
        )
        skill = copy.skill
        lookups = Lookups(supposed=overlay.presence(skill.path))
        found = findings_with(skill, self.placements.of(skill), self.settings, lookups, overlay)
        return _Outlook(list(filter(_is_fault, found)), set(lookups.resolved))


def _is_fault(finding: Finding) -> bool:
    return finding.needs_attention or (finding.code == "REF_BROKEN" and finding.severity != "info")
