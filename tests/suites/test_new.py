"""`suite new`, and the suites that run with no entry in the config."""

import json
import shutil

import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.daemon.services.suites.runner import plan_for
from skillwarden.daemon.services.suites.selection import choose_suites
from skillwarden.handlers.base.errors import WardenError
from support.agents import connect_world
from support.checks import check_skill
from support.homes import write_skill
from support.model_api import write_file
from support.suites import SampleSuite, start_suite


@pytest.fixture
def skill(world):
    return write_skill(world.home.skills, "review", 'Reviews "{code}". Use when asked for that.')


def suites_of(skill):
    config = ConfigSource.choose(None).load()
    chosen, _ = choose_suites(config, str(skill), lambda name: pytest.fail(name))
    return [plan_for(config, suite) for suite in chosen]


def test_it_asks_first_and_never_replaces_a_file(world, skill):
    world.run("suite", "new", "review", typed="n\n", status=1)
    assert not (skill / "evals").exists()

    assert world.json("suite", "new", "review", "--yes")["files"] == [f"{skill}/evals/evals.json"]
    (skill / "evals/evals.json").write_text("mine")

    assert "already exists" in world.run("suite", "new", skill, "--yes", status=2).stderr
    assert (skill / "evals/evals.json").read_text() == "mine"


def test_both_kinds_are_ready_to_run_and_add_no_finding(skill):
    before = check_skill(skill, "default").findings

    for kind in ("evals", "fixtures"):
        start_suite(skill, kind)

    evals, fixtures = suites_of(skill)
    assert 'Reviews "{code}"' in evals.cases[0].case.prompt
    assert (fixtures.suite.name, fixtures.fixtures) == ("review-fixtures", ["clean", "faulty"])
    assert check_skill(skill, "default").findings == before


def test_the_requests_of_a_trigger_test_become_cases(skill):
    queries = {"should_trigger": ["Review my patch"], "should_not_trigger": ["Draw a chart"]}
    (skill / "triggers.json").write_text(json.dumps(queries))

    start_suite(skill, "evals")

    assert [each.case.prompt for each in suites_of(skill)[0].cases] == ["Review my patch"]


@pytest.mark.slow
def test_new_fixtures_run_through_an_agent_with_no_config(world, skill, api):
    connect_world(world, "claude", api)
    start_suite(skill, "fixtures")
    (skill / "tests").mkdir()
    (skill / "tests/run-tests.sh").write_text(f"touch {world.root}/ran\n")
    api.script(write_file("project/skill-report.md", "## BUG\n- `average` in stats.py is off\n"))

    [suite] = world.json("suite", "run", "review", "--fixture", "faulty", "--yes")["suites"]

    assert suite["verdict"] == "PASS"
    assert "sync" not in api.requests[0].prompt
    assert (world.reports / "suites/review-fixtures/faulty/skill-report-1.md").exists()
    assert not (world.root / "ran").exists()
    assert suite["unit_tests_left_out"]
    assert (
        "They were not run" in (world.reports / "suites/review-fixtures/eval-report.md").read_text()
    )
    [listed] = world.json("suite", "list")
    assert (listed["verdict"], listed["configured"]) == ("PASS", False)
    world.run("run", "--once")
    assert (world.reports / "suites/review-fixtures/index.html").exists()


def test_the_list_has_each_suite_of_a_skill_once_and_survives_a_broken_one(world, skill):
    for kind in ("evals", "fixtures"):
        start_suite(skill, kind)
    broken = write_skill(world.home.skills, "broken")
    (broken / "evals").mkdir()
    (broken / "evals/evals.json").write_text("[{}]")
    world.configure(suite=[{"name": "nightly", "skill": skill}])

    listed = {each["name"]: each["configured"] for each in world.json("suite", "list")}
    text = world.run("suite", "list").stdout

    assert listed == {"nightly": True, "review": False, "broken": False}
    assert f"suite run {skill}`" in text
    assert "case 1: it has no `prompt`" in text


def test_an_entry_in_the_config_needs_only_a_name_and_the_skill(world, skill):
    start_suite(skill, "fixtures")
    world.configure(suite=[{"name": "nightly", "skill": skill}])

    [plan] = suites_of(skill)

    assert (plan.suite.name, plan.fixtures) == ("nightly", ["clean", "faulty"])
    assert plan.suite.report == "skill-report.md"


def test_fixtures_beside_many_skills_count_only_for_the_one_that_they_name(world):
    sample = SampleSuite(world)
    assert suites_of(sample.skill)[0].fixtures == ["mismatch-project"]

    named = shutil.copytree(sample.skill, sample.root / "doc-sync")
    write_skill(sample.root, "skill-eval", "Evaluates the doc-sync skill.")

    assert suites_of(named)[0].fixtures == ["mismatch-project"]
    with pytest.raises(WardenError, match="suite new"):
        suites_of(sample.skill)
