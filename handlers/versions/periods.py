"""Describes a version that has just come: what changed, when, and whether it emptied the skill."""

import re
import time
from itertools import islice

from ..skills.content import is_source
from ..skills.folders import SKILL_FILE
from .content import Content, Reading, changed_paths
from .timeline import Cause, Period, Timeline

_FILES_NAMED = 20
# A file's time may be this much early, which must not give an edit the result just before it.
_CLOCK_TICK = 0.01
# To lose nine tenths of less than this is an ordinary edit.
_SUBSTANTIAL = 500
_FRONTMATTER = re.compile(r"(?s)\A\s*---[ \t]*\n(?:.*?\n)??---[ \t]*(?:\n|\Z)")
_HEADING = re.compile(r"(?m)^#{1,6}(?:[ \t].*)?$")


def new_period(timeline: Timeline, before: Content, now: Reading, cause: Cause) -> Period:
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
        left_out=dict(islice(content.left_out.items(), _FILES_NAMED)),
        body_size=_body_size(content),
        other_size=sum(
            len(file.data) for p, file in content.files.items() if p != SKILL_FILE and is_source(p)
        ),
    )
    if periods and cause != "restore":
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
