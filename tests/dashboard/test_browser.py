"""The pages of one library, as headless Chromium shows them."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from skillwarden.handlers.reports.html.freshness import DAEMON_SHEET, PAGES_SHEET
from support.homes import write_skill
from support.programs import wait_for
from support.suites import SampleSuite
from support.world import World

MARKUP = """<script>document.title="ran"</script><img src=x onerror="document.title='ran'">"""
ODD_NAME = """"><b id=bold>a#b?c%41 &amp;</b></title></svg>"""
NAMES = "#skill-table tbody th a"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("library"))
    home = world.home
    for number in range(30):
        write_skill(home.skills, f"filler-{number}")
    evals = write_skill(home.skills, "csv-report") / "evals"
    evals.mkdir()
    (evals / "trigger-eval.json").write_text(
        json.dumps([{"query": MARKUP, "should_trigger": True}])
    )
    verdicts = {
        "csv-report": ["ok", "broken", "broken", "broken"],
        "release-notes": ["ok", "ok"],
        ODD_NAME: ["needs-improvement"],
        "long" * 40: ["ok"],
    }
    for name, given in verdicts.items():
        home.register(name, "local" if name == "csv-report" else "workspace")
        for verdict in given:
            home.record(name, verdict, MARKUP + "x" * 200)
    suite = SampleSuite(world)
    suite.set_rules("addItem")
    tables = [suite.table(isolation="folder"), suite.table(name="idle"), {"name": ODD_NAME}]
    world.configure(suite=tables, notify={"desktop": False})
    world.run("suite", "run", "sync", "--all", status=1)
    world.run("run", "--once")
    return world.reports


@pytest.fixture
def index(browser, reports):
    browser.open(reports / "index.html")
    return browser


@pytest.mark.slow
def test_every_page_is_inert_self_contained_and_fits_a_phone(browser, reports):
    pages = [page for page in reports.rglob("*.html") if "filler" not in page.name]
    assert len(pages) == 8

    for page in pages:
        browser.open(page, width=360, dark=True)
        browser.value("document.querySelectorAll('details').forEach(e => e.open = true)")

        assert browser.value("document.documentElement.scrollWidth") <= 360, page
        assert browser.value("document.querySelectorAll('script, img, #bold').length") == 1
        sheets = {(reports / name).as_uri() for name in (PAGES_SHEET, DAEMON_SHEET)}
        assert {url.partition("?")[0] for url in browser.requests()} - sheets == {page.as_uri()}
        assert browser.complaints() == []
        for link in map(urlsplit, browser.value("[...document.links].map(a => a.href)")):
            target = Path(unquote(link.path)).read_text()
            assert link.scheme == "file"
            assert not link.fragment or f'id="{link.fragment}"' in target


def test_a_note_and_a_query_holding_a_script_stay_text(browser, reports):
    browser.open(reports / "skills/copilot/csv-report.html")

    assert browser.texts("#notes li p") == [MARKUP + "x" * 200] * 3
    assert MARKUP in browser.texts("#triggers")[0]
    assert browser.value("document.title") == "csv-report · skillwarden"


def test_the_policy_lets_no_other_script_run(index):
    index.value(
        "document.body.append(Object.assign(document.createElement('script'),"
        " {text: 'window.ran = true'}))"
    )

    assert index.value("window.ran") is None


def test_the_first_stop_of_the_keyboard_skips_the_navigation(index):
    index.press("Tab")
    index.press("Enter")
    index.press("Tab")

    assert index.value("document.activeElement.closest('section').id") == "attention"


def test_a_command_is_copied_by_keyboard(index):
    index.value("navigator.clipboard.writeText = async (text) => { window.copied = text }")

    index.tab_to(".copy")
    index.press("Enter")

    wait_for(lambda: index.texts(":focus") == ["Copied"])
    assert index.value("window.copied") == index.texts(".command code")[0]


def test_sorting_by_keyboard_leaves_the_unscored_last_both_ways(index):
    rising = [ODD_NAME, "csv-report", "long" * 40, "release-notes"]
    order = "document.querySelector('[aria-sort]').ariaSort"
    index.tab_to("th.score button")

    index.press("Enter")
    assert (index.value(order), index.texts(NAMES)[:4]) == ("ascending", rising)

    index.press(" ")
    assert (index.value(order), index.texts(NAMES)[:4]) == ("descending", rising[::-1])


def test_filtering_by_keyboard_reaches_the_rows_that_are_folded_away(index):
    assert "filler-9" not in index.texts(NAMES)

    index.tab_to("#by-name")
    index.type("FILLER-9")
    assert (index.texts(NAMES), index.texts("#shown")) == (["filler-9"], ["1 of 34"])

    index.tab_to("#by-state")
    index.press("ArrowDown")
    assert (index.texts(NAMES), index.texts("#no-match")) == ([], ["No skill matches the filter."])


def test_show_all_unfolds_the_table(index):
    index.tab_to("#show-all")
    index.press("Enter")

    assert index.texts(":focus") == [index.texts(NAMES)[25]]
    assert len(index.texts(NAMES)) == 34


def test_without_scripts_everything_shows_and_no_control_is_dead(browser, reports):
    browser.open(reports / "index.html", scripts=False)

    assert len(browser.texts(NAMES)) == 34
    assert browser.texts("button, input, select") == []


def test_suites_show_what_failed_what_never_ran_and_what_is_broken(index, reports):
    assert index.texts("#suites .state") == ["FAIL", "Not run yet", "ERROR"]

    index.open(reports / "suites/sync/index.html")

    assert index.texts("#fixtures .bullets li") == ["BROKEN_REF: cart_v1.ts is wrong"]
    assert index.texts(".subject code")[0].endswith("/sync/eval-report.md")
    assert index.value("document.querySelectorAll('a[href$=\".md\"]').length") == 0


def test_reset_clears_an_empty_filter_and_the_sort(index):
    worst_first = index.texts(NAMES)
    assert index.texts("#reset") == []
    index.click("th.skill button")
    index.press("/")
    index.type("no such skill")
    assert index.texts(NAMES) == []

    index.click("#reset")

    assert index.texts(NAMES) == worst_first
    assert index.texts("#reset, [aria-sort]") == []


def test_the_filter_is_two_tab_presses_away(index):
    for key in ("Tab", "Tab", "Enter"):
        index.press(key)

    wait_for(lambda: index.value("document.activeElement.id") == "by-name")


def test_the_navigation_fits_a_finger(browser, reports):
    browser.open(reports / "index.html", width=360)

    heights = browser.value("[...document.querySelectorAll('nav a')].map(a => a.offsetHeight)")
    assert min(heights) >= 44


@pytest.mark.parametrize("with_sheets", [True, False])
def test_served_without_a_daemon_it_does_not_keep_asking_for_a_missing_file(
    browser, reports, tmp_path, with_sheets
):
    for name in ["index.html", *[PAGES_SHEET, DAEMON_SHEET] * with_sheets]:
        shutil.copy(reports / name, tmp_path)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser.open(f"http://127.0.0.1:{server.server_port}/index.html")
        wait_for(lambda: browser.value("html.dataset.state") == "unkept")
        server.shutdown()

    answers = [each["response"] for each in browser.events("Network.responseReceived")]
    assert (
        all(each["status"] == 200 for each in answers if ".css" in each["url"]) or not with_sheets
    )
    assert browser.value("hasSheets") is with_sheets
