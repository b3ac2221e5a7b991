"""Writes the pages whose inputs changed, and caches what each page was drawn from."""

import hashlib
import os
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import structs

from ...handlers import messages, reports
from ...handlers.base.errors import WardenError
from ...handlers.base.files import Signature, signature, write_atomically
from ...handlers.base.parallel import map_in_processes
from ...handlers.catalog.catalog import Skill
from ...handlers.feedback.events import Event
from ...handlers.reports.html.freshness import DAEMON_SHEET, PAGES_SHEET, daemon_sheet, pages_sheet
from ...handlers.reports.html.pages import INDEX_DAYS, render_index, render_skill, render_suite
from ...handlers.reports.html.renderer import RenderedPage
from ...handlers.reports.html.time_series import DAY, VerdictCount, count_verdicts, wall_seconds
from ...handlers.reports.html.views import SkillView
from ...handlers.reports.ownership import (
    is_foreign,
    is_generated,
    remove_unmarked_pages,
    write_generated,
)
from ...handlers.reports.paths import dashboard_index
from ...handlers.snapshot.snapshot import SkillState
from ...handlers.versions.store import VersionStore
from ..store.collection import to_stored
from ..store.skills import SkillRecords
from .evidence import StoredEvidence
from .overview import overview_of
from .publisher import write_report

# Not in the database, where each write would call for another drawing.
CACHE_FILE = "dashboard-cache.json"
# A file's time can lag behind the clock by this much.
_CLOCK_TICK_SECONDS = 0.02


class DrawnPage(msgspec.Struct):
    inputs: str  # a hash of all that it was drawn from
    file: Signature | None
    stamp: str
    # A skill's recent history, so that the index is charted without reading any events.
    days: list[VerdictCount] = []
    # A skill's Markdown report, as it was when it last agreed with the page.
    report: Signature | None = None

    def is_current(self, path: Path, inputs: str) -> bool:
        return self.inputs == inputs and self.file == signature(path)


class PublishedEvidence(StoredEvidence):
    """Takes the log's figures as they were last published, so that a redrawing reads no log."""

    with_log = False

    def states(self, skills: Sequence[Skill]) -> list[SkillState]:
        stored = SkillRecords(self.database).log_figures.all()
        return [
            replace(state, evaluation=structs.replace(state.evaluation, **structs.asdict(figures)))
            if (figures := stored.get(state.id))
            else state
            for state in super().states(skills)
        ]


def write_dashboard(
    evidence: StoredEvidence, cancel: threading.Event, *, with_reports: bool = False
) -> None:
    """Makes every page match the snapshot, and removes the pages of vanished skills and suites."""
    config = evidence.config
    folder, now = config.reports_dir, time.time()
    index = dashboard_index(folder)
    if os.path.lexists(index) and not is_generated(index):
        raise WardenError(messages.message("report.foreign_index", path=index))
    content = overview_of(config, evidence.database, evidence.snapshot())
    cache, appearance = config.state_dir / CACHE_FILE, _appearance()
    before, versions = _read_cache(cache), VersionStore(config.versions_dir)
    if not before:
        remove_unmarked_pages(_pages_in(folder))

    def draw(skill: SkillView, inputs: str, events: list[Event]) -> tuple[str, DrawnPage]:
        page = _write(folder / skill.page, render_skill(skill, events, versions, now), inputs)
        page.days = _recent(count_verdicts(events, DAY), now)
        return skill.page, page

    due, pages = [], dict(before)
    for skill in content.skills:
        state, page = skill.state, before.get(skill.page)
        inputs = _hash(appearance, replace(skill, state=replace(state, now=0)), state.health)
        if not (page and page.is_current(folder / skill.page, inputs)):
            due.append((skill, inputs, evidence.ledger.history(state.skill).events()))
    for name, page in map_in_processes(draw, due):
        if cancel.is_set():
            return
        pages[name] = page
    drawn: dict[str, DrawnPage] = {}
    in_the_way, outdated = None, set(SkillRecords(evidence.database).outdated.names())
    for skill in content.skills:
        if cancel.is_set():
            return
        state, page = skill.state, pages[skill.page]
        report = signature(state.report)
        # The daemon's event loop writes these itself, from newer evidence than its worker has.
        if not report or (with_reports and report != page.report):
            try:
                write_report(state)
                report = signature(state.report)
            except WardenError as error:
                # A person's file in the place of one report holds no page back.
                in_the_way, report = error, None
        elif report != page.report and (state.id in outdated or not is_generated(state.report)):
            report = None
        drawn[skill.page] = structs.replace(page, report=report)
    days = {name: page.days for name, page in drawn.items()}
    for suite in content.suites:
        path, inputs, page = folder / suite.page, _hash(appearance, suite), before.get(suite.page)
        if not (page and page.is_current(path, inputs)):
            page = _write(path, render_suite(suite, now), inputs)
        drawn[suite.page] = page
    # After the pages that it links to, and before any that it linked to goes.
    shown = [each.inputs for each in drawn.values()]
    inputs = _hash(appearance, shown, replace(content, skills=[]), wall_seconds(now) // DAY)
    if not ((page := before.get(index.name)) and page.is_current(index, inputs)):
        page = _write(index, render_index(content, days, now), inputs)
    drawn[index.name] = page
    write_atomically(folder / PAGES_SHEET, pages_sheet({n: p.stamp for n, p in drawn.items()}))
    # Open pages ask for it every few seconds, also when no daemon has ever run.
    if not os.path.lexists(folder / DAEMON_SHEET):
        write_atomically(folder / DAEMON_SHEET, daemon_sheet(0))
    for path in _pages_in(folder):
        if "/".join(path.parts[-3:]) not in drawn and is_generated(path):
            path.unlink(missing_ok=True)
    current = {skill.state.report for skill in content.skills}
    for path in (
        p for home in evidence.library.homes for p in folder.glob(f"skills/{home.label}/*.md")
    ):
        # A newer report is about a skill that has come since the snapshot.
        if (
            path not in current
            and is_generated(path)
            and path.stat().st_mtime < now - _CLOCK_TICK_SECONDS
        ):
            path.unlink(missing_ok=True)
    if drawn != before and (content.skills or content.suites or before) and not is_foreign(cache):
        write_atomically(cache, msgspec.json.encode(drawn))
    if in_the_way:
        raise in_the_way


def _pages_in(folder: Path) -> list[Path]:
    return [*folder.glob("skills/*/*.html"), *folder.glob("suites/*/index.html")]


def _read_cache(path: Path) -> dict[str, DrawnPage]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, DrawnPage])
    except (OSError, ValueError):
        return {}


def _appearance() -> str:
    """Returns a hash of what shapes every page: language, time zone, wording and code."""
    folders = [Path(package.__path__[0]) for package in (messages, reports)]
    files = sorted(path for each in folders for path in each.rglob("*.*") if path.suffix != ".pyc")
    words = messages.language(), messages.program()
    return _hash(words, time.tzname, time.timezone, [*map(signature, files)])


def _hash(*values: object) -> str:
    encoded = msgspec.msgpack.encode(values, enc_hook=to_stored)
    return hashlib.blake2b(encoded, digest_size=12).hexdigest()


def _write(path: Path, page: RenderedPage, inputs: str) -> DrawnPage:
    write_generated(path, page.html)
    return DrawnPage(inputs, signature(path), page.stamp)


def _recent(days: list[VerdictCount], now: float) -> list[VerdictCount]:
    """Returns the days that the index may chart, and one before for the score to start from."""
    oldest = wall_seconds(now) - (INDEX_DAYS + 7) * DAY
    earlier = [day for day in days if day.start < oldest]
    return earlier[-1:] + days[len(earlier) :]
