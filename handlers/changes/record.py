"""Records one verdict in the log and the registry, in git-skill-manager's formats."""

import errno
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..base.errors import WardenError, describe_os_error
from ..base.files import MB, open_private
from ..base.json_values import is_amount
from ..base.tail import LINE_LIMIT
from ..base.text import short_path
from ..catalog.catalog import Skill
from ..catalog.homes import Home
from ..feedback import rules
from ..feedback.account import is_unlocated
from ..feedback.ledger import Ledger
from ..feedback.registry import Entry
from ..feedback.verdicts import OK
from ..messages import message
from .registry_edit import RegistryEdit, as_entry, blank_entry, editing


@dataclass(frozen=True)
class Verdict:
    verdict: str
    note: str = ""
    duration: float | None = None
    subagent_calls: int | None = None
    co_skills: Sequence[str] = ()
    sprint_id: str | None = None


def record(ledger: Ledger, skill: Skill, verdict: Verdict, home: Home | None = None) -> Entry:
    """Writes the verdict to a home's log and registry, and returns the skill's own new history.

    Unless a home is given, it is the one that has the skill's latest verdict.
    """
    history = ledger.history(skill)
    latest = history.entry.history[-1:]
    homes = (s.account.home for s in history.registered if latest and latest == s.verdicts[-1:])
    home, is_logged = home or next(homes, history.home), False
    try:
        with editing(home) as registry:
            line = _enter(registry, ledger, home, skill, verdict)
            # The log first: a verdict that reaches only the log can be restored, and is noticed.
            append_line(home.log, line)
            is_logged = True
    except (OSError, WardenError) as error:
        if isinstance(error, WardenError) and not is_logged:
            raise
        cause = describe_os_error(error) if isinstance(error, OSError) else error.message
        if getattr(error, "errno", None) == errno.EROFS and os.environ.get("CLAUDECODE"):
            cause = message("record.sandboxed", path=home.path)
        outcome = "record.only_logged" if is_logged else "record.not_recorded"
        raise WardenError(message(outcome, cause=cause, log=home.log)) from error
    return ledger.history(skill).entry


def _enter(
    registry: RegistryEdit, ledger: Ledger, home: Home, skill: Skill, verdict: Verdict
) -> bytes:
    """Adds the verdict to the entry of the skill's name, and returns the line for the log."""
    name = skill.place_in(home.path).name
    entry = registry.entry(name) or registry.add(
        blank_entry(home, skill, datetime.now(UTC).isoformat())
    )
    now, node = datetime.now(UTC), registry.frame.get("node")
    # With ~, so that the label also holds on another machine that shares these files.
    label = {} if is_unlocated(skill) else {"skill_id": short_path(skill.id)}
    line = _log_line(name, verdict, now, node.get("id") if isinstance(node, dict) else None, label)
    # The note as the log holds it: an argument that is not UTF-8 must pair up all the same.
    note = json.loads(line)["note"]
    feedback = {
        "timestamp": now.isoformat(),
        "verdict": verdict.verdict,
        "note": note,
        "refined": False,
    }
    entry["feedback_history"] = [*(entry.get("feedback_history") or []), feedback | label]
    updated = as_entry(entry)
    ledger.replace(home, updated)
    if verdict.verdict != OK and rules.has_reached_threshold(ledger.history(skill).entry):
        entry["pending_refinement"] = updated.pending_refinement = True
    _update_running_metrics(entry, updated, verdict, now)
    return line


def count_verdicts(entry: dict[str, Any], updated: Entry) -> dict[str, Any]:
    """Updates the counts in the entry's metrics, from which git-skill-manager scores."""
    metrics = entry["metrics"] = entry.get("metrics") or {}
    metrics["total_executions"] = len(updated.history)
    metrics["ok_rate"] = round(rules.ok_count(updated) / len(updated.history), 3)
    return metrics


def _log_line(
    name: str, verdict: Verdict, now: datetime, node_id: object, label: dict[str, str]
) -> bytes:
    event = {
        "event_id": f"evt-{now:%Y%m%dT%H%M%S}-{os.urandom(3).hex()}",
        "skill_name": name,
        "timestamp": now.isoformat(),
        "duration_sec": verdict.duration,
        "verdict": verdict.verdict,
        "note": verdict.note,
        "subagent_calls": verdict.subagent_calls,
        "co_executed_skills": list(verdict.co_skills),
        "context": {"sprint_id": verdict.sprint_id, "node_id": node_id},
    }
    line = json.dumps(event | label, ensure_ascii=False).encode(errors="replace") + b"\n"
    if len(line) > LINE_LIMIT:
        raise WardenError(message("record.too_long", limit=LINE_LIMIT // MB))
    return line


def append_line(log: Path, line: bytes) -> None:
    with open(log, "a+b", buffering=0, opener=open_private) as file:
        size = file.tell()
        unfinished = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
        content, written = b"\n" + line if unfinished else line, 0
        try:
            while written < len(content):
                written += file.write(content[written:])
            os.fsync(file.fileno())
        except OSError as error:
            # Half a line would stay broken for good. Another writer's line is never cut off.
            if written and os.fstat(file.fileno()).st_size == size + written:
                file.truncate(size)
            error.filename = str(log)
            raise


def _update_running_metrics(
    entry: dict[str, Any], updated: Entry, verdict: Verdict, now: datetime
) -> None:
    metrics, total = count_verdicts(entry, updated), len(updated.history)
    metrics["last_executed_at"] = now.isoformat()
    averaged = {"avg_duration_sec": verdict.duration, "avg_subagent_calls": verdict.subagent_calls}
    for key, value in averaged.items():
        if value is not None:
            before: Any = metrics.get(key)
            known = is_amount(before) and is_amount(value)
            metrics[key] = round(before + (value - before) / total, 1) if known else value
