"""Prepares the diffs between a skill's versions for the skill's page."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...base.text import shorten
from ...versions.archive import Archive
from ...versions.diffs import FileDiff, compare
from ...versions.timeline import Period

MOST_VERSIONS = 10
# For each change, so that one rewritten manual does not bury the page.
_MOST_LINES = 300
_LONGEST_LINE = 1000
_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


@dataclass(frozen=True)
class ShownDiff:
    diff: FileDiff
    # Each with its kind.
    lines: list[tuple[str, str]]


@dataclass(frozen=True)
class VersionDiff:
    before: Period
    files: list[ShownDiff]

    def count(self, sign: str) -> int:
        return sum(line.startswith(sign) for file in self.files for line in file.diff.lines)

    @property
    def lines_left_out(self) -> int:
        return sum(len(file.diff.lines) - len(file.lines) for file in self.files)


def latest_changes(archive: Archive) -> dict[tuple[str, float], VersionDiff]:
    """Returns the diff of each recent version, keyed by version and start time."""
    periods = archive.timeline.periods[-MOST_VERSIONS - 1 :]
    read = pairwise((period, archive.content(period.version)) for period in periods)
    return {
        (after.version, after.since): VersionDiff(before, _shown(compare(old, new)))
        for (before, old), (after, new) in read
    }


def _shown(diffs: Sequence[FileDiff]) -> list[ShownDiff]:
    shown, room = [], _MOST_LINES
    for diff in diffs:
        lines = [shorten(line.expandtabs(4), _LONGEST_LINE) for line in diff.lines[:room]]
        shown.append(ShownDiff(diff, [(_KINDS.get(line[:1], "same"), line) for line in lines]))
        room -= len(lines)
    return shown
