"""Records which version of a skill was in place when, and what each new version changed."""

import re
import time
from bisect import bisect_right
from itertools import islice
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..skills.content import is_source
from ..skills.folders import SKILL_FILE
from .content import Capture, Content, Omission, changed_paths

# A version was first seen, or came from an edit or an installer, or was written by a command.
Cause = Literal["first", "edit", "update", "restore", "improve", "fix", "promote", "undo"]
# A `command` runs when the skill loads, and `model` is the lifting of what hid it from the model.
PowerKind = Literal["script", "hook", "tool", "command", "mcp", "host", "model"]
_FILES_NAMED = 20
# A file's time may be this much early, which must not give an edit the result just before it.
_CLOCK_TICK = 0.01
# To lose nine tenths of less than this is an ordinary edit.
_SUBSTANTIAL = 500
_FRONTMATTER = re.compile(r"(?s)\A\s*---[ \t]*\n(?:.*?\n)??---[ \t]*(?:\n|\Z)")
_HEADING = re.compile(r"(?m)^#{1,6}(?:[ \t].*)?$")


class Power(Struct, frozen=True):
    kind: PowerKind
    what: str


class Update(Struct):
    source: str
    gained: list[Power]
    # Whether it overwrote a person's edit.
    lost_edit: bool = False


class LostEdit(Struct):
    """An edit that an update overwrote, which leads from the version `base` to `edited`."""

    base: str
    edited: str
    source: str
    time: float
    # The files that still lack it, and the last version in which any did.
    files: list[str] = []
    open_in: str = ""
    # Whether an update is marked as the one that overwrote it.
    is_told: bool = False


class Period(Struct, kw_only=True, omit_defaults=True):
    """A span of time in which one version was in place. A version that returns has several."""

    version: str
    since: float
    cause: Cause
    # The first of the files that differ from the period before, and how many do.
    changed: list[str] = []
    changed_count: int = 0
    # Whether the changed files include instructions or code, and not only data such as a log.
    is_edit: bool = True
    left_out: dict[str, Omission] = {}
    # How many findings have each code. None if it was not checked.
    findings: dict[str, int] | None = None
    # The length of SKILL.md's body without its headings, and of all other instructions and code.
    body_size: int | None = None
    other_size: int = 0
    # If the skill has lost its instructions, the last version that had them.
    emptied_from: str | None = None
    update: Update | None = None
    # Whether an installed skill's whole folder was made again, perhaps by an unfinished update.
    is_remade: bool = False
    # The id of the change that wrote it, or whose undoing did.
    change: str | None = None

    def note_left_out(self, content: Content) -> None:
        self.left_out = dict(islice(content.left_out.items(), _FILES_NAMED))


class Timeline(Struct, kw_only=True):
    name: str
    # With links resolved.
    path: Path
    is_plugin: bool
    # The link by which the agents reach it, if any.
    link: Path | None = None
    # Oldest first.
    periods: list[Period] = []
    # When its folder was found to be gone.
    gone_at: float | None = None
    # Where the earlier versions went, if their file was damaged.
    damaged_file: Path | None = None
    lost_edits: list[LostEdit] = []

    @property
    def open_edits(self) -> list[LostEdit]:
        """Returns the overwritten edits that have not been dealt with, oldest first."""
        return [each for each in self.lost_edits if each.files]

    @property
    def latest(self) -> Period:
        return self.periods[-1]

    @property
    def versions(self) -> list[str]:
        """Returns the distinct versions, starting with the most recent."""
        return list(dict.fromkeys(period.version for period in reversed(self.periods)))

    def stays_of(self, version: str) -> list[Period]:
        return [period for period in self.periods if period.version == version]

    def last_edit(self, before: float = float("inf")) -> Period | None:
        """Returns the latest period that began with a change to instructions or code."""
        return next(
            (p for p in reversed(self.periods[1:]) if p.is_edit and p.since <= before), None
        )

    def version_at(self, time: float) -> str | None:
        """Returns the version in place at the time, or None before the oldest kept version."""
        position = bisect_right(self.periods, time, key=lambda period: period.since)
        return self.periods[position - 1].version if position else None


def new_period(timeline: Timeline, before: Content, now: Capture, cause: Cause) -> Period:
    content, periods = now.content, timeline.periods
    changed = changed_paths(before, content)
    # The change may be older than its discovery, as when the daemon was not running.
    since = min(now.last_change(changed) + (_CLOCK_TICK if periods else 0), time.time())
    period = Period(
        version=content.version,
        since=max(since, periods[-1].since) if periods else since,
        cause=cause if periods else "first",
        changed=changed[:_FILES_NAMED] if periods else [],
        changed_count=len(changed) if periods else 0,
        is_edit=any(map(is_source, changed)),
        body_size=_body_size(content),
        other_size=sum(
            len(file.data) for p, file in content.files.items() if p != SKILL_FILE and is_source(p)
        ),
    )
    period.note_left_out(content)
    if cause == "restore":
        # Going back to a shorter version empties nothing, but an emptied version is still so.
        stays = timeline.stays_of(period.version)
        period.emptied_from = stays[-1].emptied_from if stays else None
    elif periods:
        period.emptied_from = _emptied_from(periods[-1], period)
    return period


def _body_size(content: Content) -> int | None:
    entry = content.files.get(SKILL_FILE)
    if entry is None or entry.omitted or entry.is_link:
        return None
    text = "\n".join(entry.data.decode("utf-8-sig", errors="replace").splitlines())
    body = _FRONTMATTER.sub("", text)
    return len(_HEADING.sub("", body).strip().encode())


def _emptied_from(before: Period, now: Period) -> str | None:
    if now.body_size is None or before.body_size is None:
        return None
    if before.emptied_from and now.body_size <= before.body_size:
        return before.emptied_from
    # Text that moved from SKILL.md into another file is not lost.
    left = now.body_size + max(now.other_size - before.other_size, 0)
    is_gutted = before.body_size >= _SUBSTANTIAL and left <= before.body_size / 10
    return before.version if is_gutted or (before.body_size and not now.body_size) else None
