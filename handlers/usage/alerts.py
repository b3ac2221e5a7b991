"""Finds the faults that a skill's uses show: a failing script, corrections, missed triggers."""

from collections.abc import Sequence
from pathlib import Path

from ..agents.transcripts.use import Use
from ..base.text import command_line, one_line, short_path
from ..base.times import local_time
from ..messages import message
from ..notify.notice import Concern, Severity

FAILURES_IN_A_ROW = 2
REPEATED_CORRECTIONS = 2
# Older evidence is no longer worth anyone's attention.
RECENT_SECONDS = 30 * 86400


def failing_uses(uses: Sequence[Use], edited_at: float) -> list[Use]:
    """Returns the failures since the script last worked or was edited, if they are enough.

    `uses` come oldest first. One that ran no script says nothing, and one that failed and then
    succeeded, as when the model mends its arguments, shows that the script works.
    """
    worked = [use.time for use in uses if use.script_worked and not use.ends_in_failure]
    since = max([edited_at, *worked])
    failed = [use for use in uses if use.ends_in_failure and use.time > since]
    return failed if len(failed) >= FAILURES_IN_A_ROW else []


def last_failure(uses: Sequence[Use]) -> Use | None:
    """Returns the latest use that ran a script, if the script failed."""
    ran = next((use for use in reversed(uses) if use.script_worked or use.ends_in_failure), None)
    return ran if ran and ran.ends_in_failure else None


def script_concern(name: str, folder: Path, failed: Sequence[Use], *, ever_worked: bool) -> Concern:
    path, title = short_path(folder), "alerts.script" if ever_worked else "alerts.script_never"
    return Concern(
        kind="usage",
        severity=Severity.WARNING,
        title=message(title, name=one_line(name, 64)),
        reason=message(
            "alerts.script_reason",
            count=len(failed),
            time=local_time(failed[0].time),
            path=one_line(path, 200),
        ),
        command=command_line("usage", "--skill", folder),
    )


def corrections_concern(name: str, address: Sequence[str], corrected: Sequence[Use]) -> Concern:
    return Concern(
        kind="usage",
        severity=Severity.WARNING,
        title=message("alerts.corrected", name=one_line(name, 64), count=len(corrected)),
        reason=message("alerts.corrected_reason", time=local_time(corrected[-1].time)),
        command=command_line("improve", address[0], "--body", *address[1:]),
    )


def missed_concern(name: str, folder: Path, missed: Sequence[Use]) -> Concern:
    return Concern(
        kind="usage",
        severity=Severity.NEWS,
        title=message("alerts.missed", name=one_line(name, 64), count=len(missed)),
        reason=message("alerts.missed_reason", time=local_time(missed[-1].time)),
        command=command_line("usage", "--missed", "--skill", folder),
    )
