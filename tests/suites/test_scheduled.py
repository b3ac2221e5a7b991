"""Suites in the real daemon."""

import os
import sys
from pathlib import Path

import pytest

from skillwarden.daemon.store.state import writing
from skillwarden.daemon.store.suites import SuiteRecords
from support.programs import wait_for
from support.suites import copy_example, processes_with


def set_back(world, seconds):
    """As if the daemon had been down for that long."""
    with writing(world.state) as database:
        memory = SuiteRecords(database).memories.get(name="sync")
        memory.known_since -= seconds
        memory.last_run = memory.last_run and memory.last_run - seconds
        SuiteRecords(database).memories.put(memory, name="sync")


def runs_in_one_pass(world):
    return world.run("run", "--once").stderr.count('"suite_finished"')


@pytest.mark.slow
def test_deleting_a_rule_of_the_example_is_announced_with_what_is_missed(world):
    skill = copy_example(world)
    world.env["PATH"] = f"{Path(sys.executable).parent}:{world.env['PATH']}"
    world.config.write_text(
        world.config.read_text().replace("schedule =", 'schedule = "every 6h" #')
    )
    daemon = world.start()
    assert daemon.wait_for_event("suite_finished")["verdict"] == "PASS"

    rules = skill / "scripts/docsync/rules/__init__.py"
    lines = rules.read_text().splitlines(keepends=True)
    rules.write_text("".join(line for line in lines if '("VERSION_DRIFT"' not in line))

    notification = world.wait_for_notification("suite")
    assert "PASS → FAIL" in notification["title"]
    assert "Newly missed in mismatch-project:\n• VERSION_DRIFT" in notification["body"]
    assert "The skill's content changed" in notification["body"]


@pytest.mark.slow
def test_a_new_interval_runs_at_once_and_missed_runs_happen_once(world, sample):
    sample.configure(schedule="every 1h")
    assert [runs_in_one_pass(world), runs_in_one_pass(world)] == [1, 0]

    set_back(world, 5 * 3600)

    assert [runs_in_one_pass(world), runs_in_one_pass(world)] == [1, 0]
    assert world.notifications() == []


@pytest.mark.slow
def test_a_new_cron_suite_waits_for_its_time_even_across_downtime(world, sample):
    sample.configure(schedule="0 0 1 1 *")
    assert runs_in_one_pass(world) == 0

    set_back(world, 800 * 86400)

    assert [runs_in_one_pass(world), runs_in_one_pass(world)] == [1, 0]


@pytest.mark.slow
def test_only_a_change_of_result_is_announced(world, sample):
    sample.configure(schedule="every 1h", unit_tests=["sh", "-c", "date +%N > log; echo PASS: a"])

    def rerun():
        count = len(world.notifications())
        runs_in_one_pass(world)
        set_back(world, 7200)
        return [each["title"] + each["body"] for each in world.notifications()[count:]]

    sample.set_rules("addItem")
    [first_failure] = rerun()
    assert "Missed in mismatch-project:\n• BROKEN_REF: `cart_v1.ts` is wrong" in first_failure
    assert rerun() == []
    (sample.fixtures / "mismatch-project/src/main.ts").write_text("addItem")
    (sample.truths / "mismatch-project.json").write_text(
        '{"expected_issues": [{"category": "UNDOCUMENTED", "description": "`addItem`"}]}'
    )
    [recovery] = rerun()
    assert "recovered" in recovery
    assert "content is the same" in recovery
    (sample.skill / "detect.sh").write_text("echo $$ >&2; exit 7")
    [error] = rerun()
    assert "status 7" in error
    assert rerun() == []


@pytest.mark.slow
def test_on_change_reruns_for_edits_and_not_for_the_suites_own_writes(world, sample):
    tests = ["sh", "-c", "date +%N >> last-run.log; echo PASS: a"]
    tables = [sample.table(name=n, on_change=True, unit_tests=tests) for n in ("sync", "twin")]
    world.configure(suite=tables)
    assert runs_in_one_pass(world) == 0
    daemon = world.start()

    (sample.fixtures / "clean-project/src/more.ts").write_text("fine")
    (sample.skill / ".rules.txt.swp").write_text("an editor's")
    daemon.wait_for_event("suite_finished", 2)
    daemon.stop()

    assert runs_in_one_pass(world) == 0
    sample.set_rules("addItem")
    assert runs_in_one_pass(world) == 2


def test_a_suite_without_a_schedule_and_a_watched_skill_never_run(world, sample):
    (sample.skill / "tests").mkdir()
    (sample.skill / "tests/run-tests.sh").write_text("touch ran")
    sample.configure(top={"watch": {"agent_homes": [world.project]}})

    assert runs_in_one_pass(world) == 0
    assert not (sample.skill / "ran").exists()


def test_a_long_suite_delays_no_verdict_never_overlaps_and_ends_with_the_daemon(world, sample):
    seconds = f"601.{os.getpid()}"
    quick = sample.table(name="quick", schedule="every 1s", skill=sample.fixtures.parents[1])
    quick |= {"fixtures": sample.fixtures, "command": ["true"]}
    world.configure(suite=[sample.table(schedule="every 1s", command=["sleep", seconds]), quick])
    daemon = world.start()
    wait_for(lambda: processes_with(seconds))

    world.home.register("a")
    world.home.record("a", "broken")
    world.wait_for_notification("refine")
    daemon.wait_for_event("suite_finished", 2, suite="quick")

    assert len(daemon.events("suite_started", suite="sync")) == 1
    daemon.kill()
    wait_for(lambda: not processes_with(seconds))


@pytest.mark.slow
def test_a_broken_suite_is_announced_once_and_the_others_run(world, sample):
    tables = [sample.table(name="bad", schedule="often"), sample.table(schedule="every 1h")]
    world.configure(suite=tables)

    assert [runs_in_one_pass(world), runs_in_one_pass(world)] == [1, 0]
    [notification] = world.notifications()
    assert "suite[bad].schedule: 'often' is no schedule" in notification["body"]

    world.configure(suite=tables[1:])
    runs_in_one_pass(world)
    assert world.json("status")["attention"] == []


@pytest.mark.slow
def test_reports_say_when_the_skill_has_changed_since_its_suite_ran(world, sample):
    world.home.path.mkdir()
    world.home.skills.symlink_to(sample.root)
    sample.configure(schedule="every 1d")

    def mentions():
        world.run("run", "--once")
        pages = (world.report("sync"), (sample.reports / "index.html").read_text())
        return ["the skill has changed since" in page for page in pages]

    assert mentions() == [False, False]
    sample.set_rules()
    assert mentions() == [True, True]
