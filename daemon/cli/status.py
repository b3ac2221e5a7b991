"""Shows what is wrong and the command for each fault, and then what the daemon watches."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import msgspec

from ...handlers.base.text import one_line, short_path
from ...handlers.base.times import format_time, local_time, parse_time
from ...handlers.messages import joined, message, t
from ...handlers.notify.notice import Concern
from ...handlers.reports.paths import dashboard_index
from ...handlers.reports.phrases import health_counts
from ...handlers.reports.todo_text import brief_reason, render_todo
from ...handlers.snapshot.snapshot import Snapshot, Todo
from ..services.status import DaemonStatus, daemon_status
from .options import json_option
from .output import print_json, say
from .scope import evidence_in, whole_scope

MOST_TODO = 20
SCREEN_LINES = 40
# An agent reads the JSON into its context. For a smaller library it is whole, as programs expect.
LARGE_LIBRARY = 100
MOST_BYTES = 9800
_PLACES_NAMED = 4
_SHORT_REASON = 80


@click.command("status", help=t("cli.status"))
@click.option("--all", "everything", is_flag=True, help=t("cli.status_all"))
@json_option
def command(everything: bool, as_json: bool) -> None:
    with evidence_in(whole_scope()) as evidence:
        snapshot = evidence.snapshot()
        status = daemon_status(evidence)
        failing = (state for state in snapshot.skills if state.failed_scripts)
        errors = {state.path: evidence.script_error(state.usage) for state in failing}
    todo = [_with_error(item, errors.get(item.path)) for item in snapshot.todo]
    if as_json:
        print_json(_as_json(status, snapshot, todo, everything), 2 if everything else None)
        return
    footer = ["", *_footer(status, snapshot, everything)]
    room = None if everything else SCREEN_LINES - len(footer)
    say("\n".join([*render_todo(todo, snapshot.snoozes, room), *footer]))


def _with_error(item: Todo, line: str | None) -> Todo:
    if not line:
        return item
    reason = joined([item.reason, message("usage.script_error", line=line)])
    return msgspec.structs.replace(item, reason=reason, kind=f"{item.kind} {line}")


def _as_json(
    status: DaemonStatus, snapshot: Snapshot, things: list[Todo], everything: bool
) -> dict[str, Any]:
    most, concerns = None if everything else MOST_TODO, snapshot.concerns
    todo = [_todo_as_json(each, everything) for each in things[:most]]
    attention = [_concern_as_json(each, snapshot) for each in concerns]
    whole = msgspec.to_builtins(status) | {
        "checked": True,
        "health": snapshot.health,
        "unchecked": 0,
        "todo": todo,
        "todo_total": len(snapshot.todo),
        "attention": attention,
        "attention_total": len(concerns),
    }
    if not everything and len(snapshot.skills) >= LARGE_LIBRARY:
        del attention[MOST_TODO:]
        _shrink(whole)
    return whole


def _shrink(whole: dict[str, Any]) -> None:
    """Gives up the concerns first, which `todo` repeats, then long reasons, and then items."""

    def is_too_large() -> bool:
        return len(json.dumps(whole, default=str)) > MOST_BYTES

    while whole["attention"] and is_too_large():
        whole["attention"].pop()
    for item in reversed(whole["todo"]):
        if is_too_large():
            item["reason"] = one_line(item["reason"], _SHORT_REASON)
    while whole["todo"][1:] and is_too_large():
        whole["todo"].pop()


def _todo_as_json(item: Todo, in_full: bool) -> dict[str, object]:
    reason = item.reason if in_full else brief_reason(item)
    about = {"name": item.name, "path": item.path, "health": item.health}
    return about | {"reason": reason, "command": item.command}


def _concern_as_json(concern: Concern, snapshot: Snapshot) -> dict[str, object]:
    until = snapshot.snoozes.get(concern.slot)
    words = {
        "severity": concern.severity.name.lower(),
        "snoozed_until": until and format_time(until),
    }
    fields = msgspec.structs.asdict(concern)
    return {key: value for key, value in fields.items() if key != "covers"} | words


def _footer(status: DaemonStatus, snapshot: Snapshot, everything: bool) -> Iterator[str]:
    if snapshot.skills:
        yield health_counts(snapshot.health)
    since = local_time(parse_time(status.started) or 0)
    yield (
        t("status.running", pid=status.pid, since=since) if status.running else t("status.stopped")
    )
    places = list(_watched(status, everything))
    if everything:
        yield from [t("status.watching"), *(f"  {place}" for place in places)]
    elif places:
        more = [t("notify.and_more", count=n)] if (n := len(places[_PLACES_NAMED:])) else []
        yield f"{t('status.watching')} {'; '.join([*places[:_PLACES_NAMED], *more])}"
    for home in status.homes:
        if count := home.broken_lines.count:
            yield f"{short_path(home.path)}: {t('library.broken_lines', count=count)}"
            yield from (f"  {line}" for line in home.broken_lines.listed[: 3 if everything else 1])
    for run in status.next_runs[: None if everything else 1]:
        yield t("status.next_run", time=local_time(parse_time(run.time) or 0), name=run.name)
    if (dashboard := dashboard_index(Path(status.reports_dir))).exists() or everything:
        yield t("status.reports", path=short_path(dashboard))


def _watched(status: DaemonStatus, everything: bool) -> Iterator[str]:
    for home in status.homes:
        if home.exists or everything:
            contents = t("status.skills", count=home.skills) if home.exists else t("status.absent")
            yield f"{short_path(home.path)}: {contents}"
    for path, count in status.shared_folders.items():
        yield f"{short_path(path)}: {t('status.skills', count=count)}"
    if status.plugin_skills:
        yield f"{t('status.plugins')}: {t('status.skills', count=status.plugin_skills)}"
    yield from (f"{short_path(path)}: {t('status.project')}" for path in status.projects)
    yield from (f"{short_path(path)}: {t('status.captures')}" for path in status.feedback_files)
