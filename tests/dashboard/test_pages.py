"""Which pages are written, and when."""

import threading
import time

import pytest

from skillwarden.daemon.lanes.lane import MANY_SKILLS
from skillwarden.daemon.services.dashboard import CACHE_FILE
from skillwarden.daemon.store.attention import AttentionRecords
from skillwarden.daemon.store.events import EventTable
from skillwarden.daemon.store.state import writing
from skillwarden.handlers.base.files import signature
from skillwarden.handlers.catalog.catalog import id_of
from skillwarden.handlers.messages import set_language
from skillwarden.handlers.reports.html.freshness import DAEMON_SHEET
from skillwarden.handlers.reports.ownership import MARK
from support.homes import write_skill
from support.programs import wait_for
from support.suites import SampleSuite


@pytest.fixture
def pages(world):
    """Of a skill with a verdict, and of one that is known only by its folder in a workspace."""
    write_skill(world.home.skills, "used")
    write_skill(world.project / ".github/skills", "idle")
    world.configure(watch={"workspaces": [world.project]})
    world.home.register("used", "local")
    world.home.record("used")
    world.run("run", "--once")
    return world.reports / "skills/copilot"


def index_of(world):
    return (world.reports / "index.html").read_text()


def test_with_no_database_it_says_how_to_begin_and_creates_none(world, draw):
    draw()

    assert "No skills yet" in index_of(world)
    assert [path.name for path in world.state.iterdir()] == ["reports"]


@pytest.mark.slow
def test_only_the_skill_that_changed_is_drawn_again(world, pages):
    before = signature(pages / "idle.html")

    world.home.record("used", "broken", "It lost \u202ethe header")
    world.run("run", "--once")

    assert signature(pages / "idle.html") == before
    assert "It lost the header" in (pages / "used.html").read_text()


@pytest.mark.slow
def test_the_index_is_charted_without_reading_events_unless_cancelled(
    world, pages, draw, monkeypatch
):
    monkeypatch.delattr(EventTable, "of")
    (world.reports / "index.html").write_text(f"old{MARK}")
    cancel = threading.Event()
    cancel.set()

    draw(cancel)
    assert (index_of(world), len(list(pages.glob("*.html")))) == (f"old{MARK}", 2)

    draw()
    assert "Latest: 77.0" in index_of(world)


@pytest.mark.slow
def test_report_rewrites_only_what_changed(world, pages):
    def written():
        files = [*world.reports.rglob("*.html"), *world.reports.rglob("*.md")]
        return {(path.name, signature(path)) for path in files}

    world.run("report")
    before = written()
    world.run("report")
    assert written() == before

    world.home.record("used", "broken")
    (pages / "idle.md").write_text(f"old{MARK}")
    world.run("report")
    changed = {name for name, _ in written() - before}
    assert changed == {"index.html", "used.html", "used.md", "idle.md"}


@pytest.mark.slow
def test_a_large_library_is_whole_before_the_pages_say_live(world):
    names = [f"skill-{number}" for number in range(MANY_SKILLS + 5)]
    for name in names:
        write_skill(world.home.skills, name, "[never closed")
        world.home.register(name, "local")
    sheet = world.reports / DAEMON_SHEET

    world.start()
    wait_for(lambda: sheet.exists() and "live" in sheet.read_text(), timeout=120)

    assert index_of(world).count('data-health="broken"') == len(names)
    assert all("**broken**" in world.report(name) for name in names)
    [summary] = world.notifications()
    assert summary["title"] == f"{len(names)} things need attention"


def test_a_damaged_page_or_another_language_is_drawn_again(pages, draw):
    (pages / "used.html").write_bytes(b"\xff" + MARK.encode())
    draw()
    assert "healthy" in (pages / "used.html").read_text()

    set_language("ja")
    draw()
    assert '<html lang="ja"' in (pages / "used.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("damage", [b"", b'{"skills/\xff', b'{"index.html": 1}'])
def test_a_damaged_cache_costs_only_a_redrawing(world, pages, draw, damage):
    (world.state / CACHE_FILE).write_bytes(damage)
    draw()
    redrawn = signature(pages / "used.html")
    draw()

    assert "Latest: 77.0" in index_of(world)
    assert signature(pages / "used.html") == redrawn


@pytest.mark.slow
def test_pages_of_what_is_gone_are_removed_and_other_files_stay(world, pages, draw):
    SampleSuite(world).configure({"watch": {"workspaces": [world.project]}})
    draw()
    assert (world.reports / "suites/sync/index.html").exists()
    (pages / "mine.html").write_text("<p>mine</p>")

    world.configure()
    world.run("report")

    left = {page.name for page in world.reports.glob("*/*/*.html")}
    assert left == {"used.html", "mine.html"}


@pytest.mark.slow
def test_like_items_are_grouped_and_a_snoozed_item_says_so(world, draw):
    folders = [write_skill(world.home.skills, name, "[never closed") for name in "abcdefghi"]
    world.run("run", "--once")
    with writing(world.state) as database:
        AttentionRecords(database).snoozes.put(time.time() + 60, name=id_of(folders[0]))
        AttentionRecords(database).snoozes.put(time.time() - 60, name=id_of(folders[1]))

    draw()

    assert "Likewise 8 more" in index_of(world)
    assert index_of(world).count("Snoozed until") == 1
