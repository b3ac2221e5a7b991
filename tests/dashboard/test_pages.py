"""Which pages are written, and when."""

import threading
import time

import pytest

from skillwarden.daemon.services.dashboard import CACHE_FILE
from skillwarden.daemon.store.attention import AttentionRecords
from skillwarden.daemon.store.events import EventTable
from skillwarden.daemon.store.state import writing
from skillwarden.handlers.base.files import signature
from skillwarden.handlers.catalog.catalog import id_of
from skillwarden.handlers.messages import set_language
from skillwarden.handlers.reports.ownership import MARK
from support.homes import write_skill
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


def test_a_damaged_page_or_another_language_is_drawn_again(pages, draw):
    (pages / "used.html").write_bytes(b"\xff")
    draw()
    assert "healthy" in (pages / "used.html").read_text()

    set_language("ja")
    draw()
    assert '<html lang="ja"' in (pages / "used.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("damage", [b"", b"\xff", b'{"\xff": 1}', b"[]"])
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
def test_a_long_list_is_folded_and_a_snoozed_item_says_so(world, draw):
    folders = [write_skill(world.home.skills, name, "[never closed") for name in "abcdefghi"]
    world.run("run", "--once")
    with writing(world.state) as database:
        AttentionRecords(database).snoozes.put(time.time() + 60, name=id_of(folders[0]))
        AttentionRecords(database).snoozes.put(time.time() - 60, name=id_of(folders[1]))

    draw()

    assert "Show 6 more" in index_of(world)
    assert index_of(world).count("Snoozed until") == 1
