"""A suite's pages and reports after one run has followed another, in Chromium and Firefox."""

import shlex
import time

import pytest

from skillwarden.handlers.reports.html.pages import render_suite
from skillwarden.handlers.reports.html.views import SuiteView
from skillwarden.handlers.suites.status import FixtureStatus, SuiteStatus
from support.agents import connect_world
from support.homes import write_skill
from support.model_api import write_file
from support.suites import ISSUES, SampleSuite, start_suite

TERMS = ["addItem", "cart_v1.ts", *(f"export{word}" for word in ("Csv", "Pdf", "Xml", "Zip"))]


@pytest.fixture
def suite(world, monkeypatch):
    """Of three fixtures. `wide` has six issues, so it passes with one of them missed."""
    for term in TERMS[2:]:
        monkeypatch.setitem(ISSUES, term, "UNDOCUMENTED")
    with monkeypatch.context() as patch:
        for term in TERMS[2:]:
            patch.delitem(ISSUES, term)
        suite = SampleSuite(world)
    expected = [{"category": ISSUES[term], "description": f"`{term}` is wrong"} for term in TERMS]
    suite.add_fixture("wide", " ".join(TERMS), expected_issues=expected)
    suite.set_rules(*TERMS)
    suite.configure(isolation="folder", unit_tests=["echo", "PASS: a"])
    world.run("suite", "run", "sync", "--all")
    return suite


def fixtures_shown(browser, suite, section="#fixtures"):
    browser.open(suite.reports / "index.html")
    return dict(
        zip(browser.texts(f"{section} h3"), browser.words(f"{section} > ul > li"), strict=True)
    )


@pytest.mark.slow
def test_a_fixture_that_slips_and_still_passes_is_named_with_its_new_miss(
    either, world, suite, draw
):
    suite.set_rules(*TERMS[:-1])
    world.run("suite", "run", "sync", "--all")
    draw()

    shown = fixtures_shown(either, suite)
    assert "100% (PASS) → 83.3% (PASS)" in shown["wide"]
    assert "Newly missed: UNDOCUMENTED: exportZip is wrong" in shown["wide"]
    assert "The same as in its previous run" in shown["mismatch-project"]
    report = (suite.reports / "eval-report.md").read_text()
    assert "| wide | 100% (PASS) → 83.3% (PASS)" in report
    assert "### wide\n\nNewly missed:\n\n- UNDOCUMENTED: `exportZip` is wrong" in report
    either.open(world.reports / "index.html")
    figures, warning = either.texts("#suites .result p")
    assert figures.startswith("3 of 3 fixtures pass")
    assert warning == "New misses in wide"


def test_each_miss_stays_with_its_fixture_through_a_rerun_and_a_run_of_another(
    browser, world, suite, draw
):
    suite.set_rules(*TERMS[1:])
    for _ in range(2):
        world.run("suite", "run", "sync", "--all", status=1)
        draw()
        shown = fixtures_shown(browser, suite)
        assert "100% (PASS) → 50% (FAIL)" in shown["mismatch-project"]
        assert "100% (PASS) → 83.3% (PASS)" in shown["wide"]
        assert "Newly missed in mismatch-project:\n• UNDOCUMENTED" in browser.texts(".reason")[0]
        assert "→ 50% (FAIL)" in (suite.reports / "eval-report.md").read_text()

    world.run("suite", "run", "sync", "--fixture", "wide")
    draw()

    assert set(fixtures_shown(browser, suite)) == {"The skill's own tests", "wide"}
    left_over = fixtures_shown(browser, suite, "#left-over")
    assert sorted(name.split()[0] for name in left_over) == ["clean-project", "mismatch-project"]
    assert browser.texts(".subject .state, .headline-score strong") == ["FAIL", "83.3%"]
    assert "Not passed in an earlier run: mismatch-project" in browser.texts(".subject")[0]
    assert "skill's content" not in browser.texts(".items .reason")[0]
    dots = browser.value("[...document.querySelectorAll('.plot title')].map(e => e.textContent)")
    assert dots[-1].endswith("PASS, 83.3%, of 1 of the 3 fixtures")
    assert "## Not in this run" in (suite.reports / "eval-report.md").read_text()


@pytest.mark.slow
def test_suites_that_lie_with_their_skill_are_shown_before_and_after_a_run(browser, world, api):
    connect_world(world, "claude", api)
    skill = write_skill(world.home.skills, "review")
    for kind in ("evals", "fixtures"):
        start_suite(skill, kind)
    page = world.reports / "skills/copilot/review.html"
    world.run("report")
    browser.open(page)
    assert browser.texts("#evals p code") == ["evals/evals.json", "evals/fixtures"]

    (skill / "evals/evals.json").unlink()
    command = browser.texts("#evals .command code")[1]
    api.script(write_file("project/skill-report.md", "# Report\n- None\n"))
    world.run(*shlex.split(command)[1:], "--yes", status=1)
    world.run("run", "--once")

    browser.open(page)
    [row] = browser.words("#evals tbody tr")
    assert row.startswith("review-fixtures FAIL 1 of 2 fixtures pass")
    assert browser.texts("#evals .empty") == []
    assert browser.texts(".items .command code") == [command]
    browser.follow("#evals tbody a")
    assert browser.texts("#fixtures h3") == ["clean", "faulty"]


def test_a_run_at_a_quarter_past_is_drawn_right_of_the_hours_tick(browser, tmp_path):
    quarter_past = time.mktime((2027, 1, 15, 16, 15, 0, 0, 0, -1))
    run = SuiteStatus("/skill", quarter_past, "", {"a": FixtureStatus("PASS", recall=1)})
    page = render_suite(SuiteView("sync", "index.html", run, [run], ""), quarter_past)
    (tmp_path / "index.html").write_text(page.html)

    browser.open(tmp_path / "index.html")

    # The latest tick is drawn first.
    tick, dot = (
        browser.value(f"document.querySelector('.plot {shape}').getBoundingClientRect().x")
        for shape in ("line[x1]", "circle")
    )
    assert browser.value("document.querySelector('line[x1] + text').textContent") == "01-15 16:00"
    assert dot > tick
