"""Sorting, commands, notes and Japanese words, in Chromium and in the Markdown reports."""

import json
import re
import shlex

import pytest

from support.evals import GOOD, SampleEvals
from support.homes import write_skill
from support.suites import SampleSuite
from support.world import World

NAMES = "#skill-table tbody th a"
NOTE = "It lost the header.\nThen it stopped."
TWINS = "Converts spreadsheets to invoices. Use when asked to convert a spreadsheet to an invoice."


def with_queries(folder, *labels):
    (folder / "evals").mkdir()
    queries = [{"query": f"Bake sourdough {n}", "should_trigger": x} for n, x in enumerate(labels)]
    (folder / "evals/trigger-eval.json").write_text(json.dumps(queries))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """In Japanese, and with its config in a place that commands have to name."""
    world = World(tmp_path_factory.mktemp("library"))
    world.config = world.root / "my config/config.toml"
    world.command += ["--config", str(world.config)]
    skills = world.home.skills
    with_queries(write_skill(skills, "failing", "Draws maps. Use when asked for a map."), True)
    with_queries(write_skill(skills, "passing", "Tunes a harp. Use when asked to tune."), False)
    for name in ("twin-a", "twin-b"):
        write_skill(skills, name, TWINS)
    with (write_skill(skills, "warned") / "SKILL.md").open("a") as file:
        file.write("See [the guide](references/guide.md).\n")
    write_skill(skills, "wordy", "Use when asked to sort <b>socks</b> by colour. " * 9)
    (write_skill(skills, "two  spaces") / "run.py").write_text("import os\nos.system(input())\n")
    world.home.register("two  spaces", "local")
    for _ in range(3):
        world.home.record("two  spaces", "needs-improvement", NOTE)
    suite = SampleSuite(world)
    suite.set_rules("addItem")
    suite.configure({"language": "ja"}, isolation="folder", unit_tests=["echo", "PASS: a"])
    world.run("suite", "run", "sync", "--all", status=1)
    world.run("run", "--once")
    return world


@pytest.fixture
def index(browser, library):
    browser.open(library.reports / "index.html")
    browser.value("document.querySelectorAll('details').forEach(e => e.open = true)")
    return browser


@pytest.fixture
def page(library):
    [page] = library.reports.glob("skills/copilot/two*.html")
    return page


@pytest.mark.slow
def test_sorting_by_triggers_puts_conflicts_between_failures_and_passes(index):
    index.click("th.triggers button")

    order = [name for name in index.texts(NAMES) if name.endswith("ing") or name == "twin-a"]
    assert order == ["failing", "twin-a", "passing"]


def test_sorting_by_findings_puts_one_warning_above_any_number_of_infos(index):
    index.click("th.findings button")

    found = dict(zip(index.texts(NAMES), index.texts("td.findings"), strict=True))
    assert (found["warned"], found["wordy"]) == ("警告 1 件", "なし")
    assert list(found).index("warned") < list(found).index("wordy")


def test_commands_name_the_config_keep_spaces_and_run(index, library, page):
    shown = [shlex.split(line) for line in index.texts(".command code")]
    start = ["skillwarden", "--config", str(library.config)]

    assert [*start, "refine", "two  spaces", "--home", "copilot"] in shown
    assert [*start, "suite", "run", "sync", "--all"] in shown
    in_prose = [shlex.split(line) for line in index.texts("p code") if "skillwarden" in line]
    assert all(words[:3] == start for words in shown + in_prose)
    assert (
        shlex.join([*start, "refine", "two  spaces", "--home", "copilot"])
        in page.with_suffix(".md").read_text()
    )
    assert "two  spaces" in library.run("refine", "two  spaces").stdout


def test_japanese_pages_and_reports_keep_no_english_label(browser, library, page):
    english = re.compile(r"(?i)\b(error|warning|medium|info|layer|local|needs-improvement)\b")
    suite = library.reports / "suites/sync"
    texts = [page.with_suffix(".md").read_text(), (suite / "eval-report.md").read_text()]
    pages = [library.reports / "index.html", page, page.with_stem("warned"), suite / "index.html"]
    for path in pages:
        browser.open(path)
        browser.value("document.querySelectorAll('details').forEach(e => e.open = true)")
        texts += browser.texts("body")

    # Advice quotes a verdict by the word that is typed to record it.
    text = "\n".join(texts).replace("needs-improvement が", "").replace("~/.local/", "")
    # eval-report.md keeps the section names that programs look for.
    text = re.sub(r"(?m)^## Layer [12]: ", "", text)
    assert english.findall(text) == []
    assert all(word in text for word in ("エラー", "警告", "中リスク", "ローカル", "不合格"))


def test_notes_keep_their_lines_and_a_fix_its_code(browser, page):
    browser.open(page)
    report = page.with_suffix(".md").read_text()

    assert browser.texts("#notes li p") == [NOTE] * 3
    assert NOTE.replace("\n", "<br>") in report
    assert '`version: "1.0"`' in report
    assert "\\`" not in report


@pytest.mark.slow
def test_a_skills_page_shows_its_task_evals(browser, world):
    evals = SampleEvals(world)
    evals.configure()
    world.home.path.mkdir(parents=True)
    world.home.skills.symlink_to(evals.skill.parent)
    evals.run("--runs", 1)
    world.run("report")

    browser.open(world.reports / "skills/copilot/notes.html")

    assert browser.texts("#evals h3")[0].startswith("The skill helps: +100 points")
    arms = browser.words("#evals div tbody tr")
    assert arms[0].startswith("With the skill 100%")
    assert arms[1].startswith("Without it 0%")
    assert "Tokens per run" not in browser.texts("#evals div th")
    browser.follow("#evals tbody a")
    assert browser.words("figcaption") == ["Pass rate: notes Latest: 100%"]


@pytest.mark.slow
def test_failing_assertions_and_crashed_cases_are_in_view_and_named(browser, world):
    evals = SampleEvals(world)
    evals.write_cases(2, GOOD)
    evals.configure(script='[ "$2" != "Task 2" ] && echo bad > out.txt')
    evals.run("--runs", 1, status=(1, 2))
    world.run("report")

    browser.open(evals.reports / "index.html")

    crashed, failing = browser.words("#evals details li")
    assert crashed.endswith("Case 2: Task 2")
    assert failing.endswith("Case 1: Task 1")
