"""Shows whether the daemon runs, what it watches and what needs attention."""

from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from ...handlers.base.text import one_line, short_path
from ...handlers.base.times import format_time, local_time, parse_time
from ...handlers.catalog.catalog import id_of
from ...handlers.messages import t
from ...handlers.notify.notice import Concern
from ...handlers.reports.paths import dashboard_index
from ...handlers.reports.phrases import health_counts
from ...handlers.snapshot.snapshot import Snapshot, Todo
from ..services.status import DaemonStatus, daemon_status
from .options import json_option
from .output import print_json, say
from .scope import evidence_in, whole_scope

MOST_TODO = 20
_SIGNS = {
    "broken": "❌",
    "attention": "⚠️",
    None: "⚠️",
    "missing": "💡",
    "unknown": "💡",
    "healthy": "💡",
}


@click.command("status", help=t("cli.status"))
@click.option("--all", "everything", is_flag=True, help=t("cli.status_all", count=MOST_TODO))
@json_option
def command(everything: bool, as_json: bool) -> None:
    with evidence_in(whole_scope()) as evidence:
        snapshot = evidence.snapshot()
        status = daemon_status(evidence)
    todo = snapshot.todo if everything else snapshot.todo[:MOST_TODO]
    if not as_json:
        say(_render(status, snapshot, todo))
        return
    attention = [_concern_as_json(each, snapshot) for each in snapshot.concerns]
    health = {"checked": True, "health": snapshot.health, "unchecked": 0, "attention": attention}
    print_json(
        msgspec.to_builtins(status) | health | {"todo": todo, "todo_total": len(snapshot.todo)}
    )


def _concern_as_json(concern: Concern, snapshot: Snapshot) -> dict[str, object]:
    until = snapshot.snoozes.get(concern.slot)
    words = {
        "severity": concern.severity.name.lower(),
        "snoozed_until": until and format_time(until),
    }
    return msgspec.structs.asdict(concern) | words


def _todo(snapshot: Snapshot, shown: list[Todo]) -> Iterator[str]:
    total = len(snapshot.todo)
    yield t("notify.summary", count=total) + ":" if total else t("notify.all_well_body")
    for item in shown:
        first, *rest = str(item.reason).split("\n")
        subject = (
            f"{one_line(item.name or '', 64)}: " if item.health in ("broken", "attention") else ""
        )
        yield f"  {_SIGNS[item.health]} {subject}{first}"
        yield from (f"     {line}" for line in rest)
        if until := snapshot.snoozes.get((item.path and id_of(item.path)) or ""):
            yield f"     {t('status.snoozed', time=local_time(until))}"
        if item.command:
            yield f"     {t('notify.next', command=item.command)}"
    if total > len(shown):
        yield f"  {t('status.more', count=total - len(shown))}"


def _render(status: DaemonStatus, snapshot: Snapshot, todo: list[Todo]) -> str:
    since = local_time(parse_time(status.started) or 0)
    running = t("status.running", pid=status.pid, since=since)
    sections = [
        [running if status.running else t("status.stopped")],
        [t("status.watching"), *_watched(status)],
        [health_counts(snapshot.health)] if snapshot.skills else [],
        list(_todo(snapshot, todo)),
        list(_next_runs(status)),
        [t("status.reports", path=short_path(dashboard_index(Path(status.reports_dir))))],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _watched(status: DaemonStatus) -> Iterator[str]:
    for home in status.homes:
        contents = t("status.skills", count=home.skills) if home.exists else t("status.absent")
        yield f"  {short_path(home.path)}: {contents}"
        if home.broken_lines.count:
            yield f"    {t('library.broken_lines', count=home.broken_lines.count)}"
            yield from (f"    {line}" for line in home.broken_lines.listed[:3])
    for path, count in status.shared_folders.items():
        yield f"  {short_path(path)}: {t('status.skills', count=count)}"
    if status.plugin_skills:
        yield f"  {t('status.plugins')}: {t('status.skills', count=status.plugin_skills)}"
    yield from (f"  {short_path(path)}: {t('status.workspace')}" for path in status.projects)
    yield from (f"  {short_path(path)}: {t('status.captures')}" for path in status.feedback_files)


def _next_runs(status: DaemonStatus) -> Iterator[str]:
    if status.next_runs:
        yield t("status.next_runs")
    for run in status.next_runs:
        yield f"  {local_time(parse_time(run.time) or 0)}  {run.name}"
