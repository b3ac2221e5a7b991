"""What a skill's uses show to be wrong with it: a script that stopped working, a missed trigger."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..agents.transcripts.use import Use
from ..base.errors import WardenError
from ..base.text import command_line, one_line, short_path
from ..base.times import local_time
from ..messages import message
from ..notify.notice import Concern, Severity
from ..skills.content import is_code, walk
from ..skills.folders import SKILL_FILE

FAILURES_IN_A_ROW = 3
# Older evidence is no longer worth anyone's attention.
RECENT_SECONDS = 30 * 86400


def failing_uses(uses: Sequence[Use], edited_at: float) -> list[Use]:
    """The failures since the script last worked and the skill was edited, if they are enough.

    `uses` come oldest first. One that ran no script says nothing, and one that failed and then
    succeeded, as when the model mends its arguments, shows that the script works.
    """
    worked = [use.time for use in uses if use.script_worked]
    since = max([edited_at, *worked])
    failed = [use for use in uses if use.trouble == "script_failed" and use.time > since]
    return failed if worked and len(failed) >= FAILURES_IN_A_ROW else []


def recent_failures(folder: Path, uses: Sequence[Use]) -> list[Use]:
    """The `failing_uses` of the skill as it is now, unless they have lapsed."""
    # The folder is looked at last, as most skills have no failures.
    failed = failing_uses(uses, 0)
    if not failed or failed[-1].time < time.time() - RECENT_SECONDS:
        return []
    edited_at = last_edit(folder)
    return [] if edited_at is None else failing_uses(uses, edited_at)


def last_edit(folder: Path) -> float | None:
    """None if the skill is gone. What a script writes beside SKILL.md is no edit."""
    try:
        newest = (folder / SKILL_FILE).stat().st_mtime
    except OSError:
        return None
    with suppress(WardenError):
        for file in walk(folder):
            if is_code(str(file.relative_to(folder))):
                with suppress(OSError):
                    newest = max(newest, file.stat().st_mtime)
    return newest


def script_concern(name: str, home: str | None, failed: Sequence[Use]) -> Concern:
    path = short_path(Path(failed[0].folder))
    return Concern(
        kind="usage",
        severity=Severity.WARNING,
        title=message("alerts.script", name=one_line(name, 64)),
        reason=message(
            "alerts.script_reason",
            count=len(failed),
            time=local_time(failed[0].time),
            path=one_line(path, 200),
        ),
        command=command_line("usage", "--skill", failed[0].folder),
        home=home,
        skill=name,
    )


def missed_concern(name: str, home: str | None, missed: Sequence[Use]) -> Concern:
    return Concern(
        kind="usage",
        severity=Severity.NEWS,
        title=message("alerts.missed", name=one_line(name, 64), count=len(missed)),
        reason=message("alerts.missed_reason", time=local_time(missed[-1].time)),
        command=command_line("usage", "--missed", "--skill", missed[-1].folder),
        home=home,
        skill=name,
    )
