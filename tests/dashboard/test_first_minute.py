"""The pages of a library that has transcripts and no verdicts, in Chromium and Firefox."""

import json
import re
import shutil
import threading
import time

import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.daemon.lanes.dashboard.lane import redraw
from skillwarden.handlers.reports.html.freshness import DAEMON_SHEET, daemon_sheet
from support.conversations import Conversation
from support.homes import write_skill
from support.programs import wait_for
from support.world import World

NAMES = "#skill-table tbody th a"
NOTICE = "#freshness p"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("library"))
    world.env["SKILL_CHAR_BUDGET"] = "4000"
    world.configure(notify={"desktop": False})
    skills = world.home.skills
    for number in range(40):
        write_skill(skills, f"spare-{number}", f"Use when asked for item{number} or part{number}.")
    write_skill(skills, "dear", "Use when asked for a long thing. " * 9)
    write_skill(skills, "bad-yaml", "[never closed")
    pdf = write_skill(skills, "pdf", "Fills in PDF forms. Use when asked to fill in a PDF form.")
    (pdf / "evals").mkdir()
    query = {"query": "Fill in these forms", "should_trigger": True}
    (pdf / "evals/trigger-eval.json").write_text(json.dumps([query]))
    notes = write_skill(skills, "notes", "Writes release notes. Use when asked for release notes.")
    names = [folder.name for folder in skills.iterdir()]
    listing = "".join(f"<skill>\n  <name>{name}</name>\n</skill>\n" for name in names)
    for days_ago in (30.5, 20, 10, 5, 0):
        talk = Conversation(world.home.path, world.project, days_ago)
        talk.write("system.message", content=f"<available_skills>\n{listing}</available_skills>")
        talk.use(pdf, "A private request")
    talk.run_script(pdf, 1)
    talk.invoke(notes)
    for name in ("deleted", "old-name"):
        write_skill(skills, name)
        world.home.register(name, "local")
    world.run("run", "--once")
    shutil.rmtree(skills / "deleted")
    shutil.rmtree(skills / "old-name")
    write_skill(skills, "new-name")
    # The order of two changes in one tick of the file system's clock is unknown.
    time.sleep(0.02)
    write_skill(skills, "pdf", f"Draws maps. Use when asked for a map. {MARKUP}")
    world.run("run", "--once")
    return world


@pytest.fixture
def index(browser, library):
    browser.open(library.reports / "index.html")
    return browser


def page_of(world, name):
    return world.reports / f"skills/copilot/{name}.html"


@pytest.mark.slow
def test_the_overview_gives_five_answers(either, library):
    either.open(library.reports / "index.html")
    listed = library.json("list", "--agent", "copilot")

    assert either.texts(".items h3")[0].startswith("bad-yaml")
    assert either.words("#used li") == ["pdf ~/.copilot 5", "notes ~/.copilot 1"]
    assert either.words("#unused .answer") == ["41 skills never used"]
    assert re.fullmatch(r"dear ~/.copilot \d+ tokens", either.words("#unused li")[0])
    assert either.texts("#unused .command code") == ["skillwarden disable --unused"]
    [listing] = either.words("#listings li")
    assert listing.startswith("Copilot CLI ≈ ")
    assert f"{len(listed)} skills" in listing
    assert "descriptions are cut or left out" in listing
    assert either.texts("#changes li a")[:2] == ["pdf", "new-name"]


def test_the_filter_calls_no_unused_or_broken_skill_healthy(index):
    assert index.value("[...byId('by-state').options].map(each => each.text)") == [
        "All skills",
        "broken (1)",
        "attention (1)",
        "unknown (42)",
        "healthy (1)",
        "used (2)",
        "unused (41)",
    ]


def test_deleted_and_renamed_skills_leave_the_table_and_keep_their_pages(index):
    index.click("#show-all")
    index.click("#gone summary")

    assert {"deleted", "old-name", "new-name"} & set(index.texts(NAMES)) == {"new-name"}
    assert sorted(index.texts("#gone a")) == ["deleted", "old-name"]


def test_empty_columns_are_left_out_and_named(index):
    assert {"Uses", "Score", "Verdicts"} & set(index.texts("#skill-table thead th")) == {"Uses"}
    assert index.texts("#columns summary")[0].endswith("empty: Score, Verdicts")


def test_an_answer_leads_to_its_rows(either, library):
    either.open(library.reports / "index.html")

    either.click("#unused .onward")

    assert (either.texts(NAMES)[0], either.texts("#shown")) == ("dear", ["41 of 45"])


@pytest.mark.slow
def test_going_back_or_reloading_keeps_the_sort_the_rows_and_the_place(either, library):
    either.open(library.reports / "index.html")
    wait_for(lambda: either.texts(NOTICE))
    either.click("th.skill button")
    either.click("th.skill button")
    either.click("#show-all")
    link = "#skill-table tr:nth-child(35) a"
    either.value(f"document.querySelector('{link}').scrollIntoView({{block: 'center'}})")
    rows, place = either.texts(NAMES), either.value("scrollY")
    assert (rows[0], len(rows), place > 900) == ("spare-39", 45, True)

    either.follow(link)
    assert either.texts("h1") == [rows[34]]

    for come_back in (either.back, either.reload):
        come_back()
        assert either.texts(NAMES) == rows
        wait_for(lambda: abs(either.value("scrollY") - place) < 2)


def test_a_skill_that_does_not_load_says_so_and_why(browser, library):
    browser.open(page_of(library, "bad-yaml"))

    assert browser.texts(".subject .state") == ["broken"]
    assert "No open problem" not in browser.texts("main")[0]
    assert browser.texts(".items .command code")[0] == "skillwarden fix bad-yaml --home copilot"
    [copilot] = browser.words("#agents li")
    assert copilot.startswith("Copilot CLI Not offered.")
    assert "YAML" in copilot
    assert "Fix: " in copilot


def test_a_skills_page_shows_its_agents_and_uses_and_no_prompt(either, library):
    either.open(page_of(library, "pdf"))

    assert either.words("#agents li")[0].startswith("Copilot CLI Offered")
    uses = either.words("#latest-uses tbody tr")
    assert len(uses) == 5
    assert uses[0].endswith("Copilot CLI By model script failed project")
    assert either.words("#usage figcaption") == ["Uses per day 5 in this span"]
    assert "private request" not in page_of(library, "pdf").read_text()


def test_a_change_leads_to_its_diff_which_stays_text(either, library):
    either.open(library.reports / "index.html")
    new, old = (each["version"] for each in library.json("history", "pdf"))

    either.follow("#changes a")

    assert either.texts(".version > code") == [new, old]
    assert either.texts(".diff .removed")[0].startswith("-description: Fills in PDF forms.")
    assert either.texts(".diff .added")[0].endswith(MARKUP)
    assert either.texts("#versions .command code") == [
        f"skillwarden restore pdf --home copilot {old}"
    ]
    top = "document.querySelector('#versions {}').getBoundingClientRect().top".format
    assert either.value(top(".command")) < either.value(top(".diff"))
    assert "Uses: 1, with a failed script in 1" in either.texts("#versions")[0]
    history = either.words("#trigger-history tbody tr")
    assert [row[17:] for row in history] == ["Estimated offline 0/1", "Estimated offline 1/1"]


@pytest.mark.slow
def test_a_skill_that_an_edit_emptied_is_not_healthy_and_a_long_diff_is_cut(browser, world):
    file = write_skill(world.home.skills, "pdf") / "SKILL.md"
    front = file.read_text().partition("# pdf")[0]
    file.write_text(front + "".join(f"Step {number}.\n" for number in range(400)))
    world.run("run", "--once")
    file.write_text(front)
    world.run("run", "--once")

    browser.open(page_of(world, "pdf"))

    assert browser.texts(".subject .state") == ["attention"]
    assert len(browser.texts(".diff pre span")) == 300
    assert "more lines are left out" in browser.texts("#versions")[0]


def test_a_skill_with_one_version_shows_its_results(browser, library):
    browser.open(page_of(library, "notes"))

    [version] = browser.words(".version")
    assert "Uses: 1" in version


def test_an_unused_skill_says_how_to_switch_it_off(browser, library):
    browser.open(page_of(library, "dear"))

    assert "offered for 30 days and never used" in browser.texts("#usage")[0]
    assert browser.texts("#usage code") == ["skillwarden disable --unused"]


@pytest.mark.slow
def test_an_open_page_says_when_it_is_out_of_date(either, world):
    def wait_until_it_says(words):
        wait_for(lambda: words in "".join(either.texts(f"{NOTICE}, .updated .state")))

    write_skill(world.home.skills, "a")
    daemon = world.start()
    wait_for(lambda: (world.reports / DAEMON_SHEET).exists() and page_of(world, "a").exists())
    either.open(page_of(world, "a"))
    wait_until_it_says("Live")

    write_skill(world.home.skills, "a", "[never closed")
    wait_until_it_says("This page is out of date. Reload")
    either.follow("#reload")
    assert either.texts(".subject .state") == ["broken"]

    daemon.stop()
    either.reload()
    wait_until_it_says("No daemon is keeping this page current")

    shutil.rmtree(world.home.skills / "a")
    world.run("report")
    wait_until_it_says("no longer watched")


def test_a_redrawing_that_changes_nothing_is_no_news_and_a_killed_daemon_is_noticed(
    browser, library, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(library.user))
    config = ConfigSource(library.config, named=False).load()
    browser.open(library.reports / "index.html")
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 600)
    redraw(threading.Event(), config)
    monkeypatch.undo()

    for ahead, state in ((60, "starting"), (60, "live"), (-1, "unkept")):
        sheet = daemon_sheet(time.time() + ahead, is_catching_up=state == "starting")
        (library.reports / DAEMON_SHEET).write_text(sheet)
        browser.value("lookForChanges()")
        wait_for(lambda state=state: browser.value("html.dataset.state") == state)
