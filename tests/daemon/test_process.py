"""Starting, stopping, reloading and catching up."""

import json
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from skillwarden.daemon.attention.outbox import Outbox
from skillwarden.daemon.config.settings import Config
from skillwarden.daemon.services.evidence import StoredEvidence
from skillwarden.daemon.store.events import EventTable
from skillwarden.daemon.store.records import ALL_RECORDS
from skillwarden.daemon.store.state import writing
from skillwarden.daemon.store.suites import SuiteRecords
from skillwarden.handlers.catalog.homes import homes_at
from skillwarden.handlers.catalog.library import Library
from support.homes import CASES, AgentHome, write_skill
from support.programs import wait_for
from support.suites import SampleSuite
from support.world import json_lines

OPEN_UMASK = ("sh", "-c", 'umask 0; exec "$@"', "sh")


def test_a_first_start_sends_one_summary_and_later_ones_only_what_was_missed(world):
    shutil.copytree(CASES / "feedback/home", world.home.path, copy_function=shutil.copyfile)
    world.run("run", "--once")
    [summary] = world.notifications()
    assert (summary["kind"], summary["title"]) == ("summary", "14 things need attention")

    world.home.record("skill-004")
    world.home.record("skill-004")
    again = world.start()
    world.wait_for_notification("promote")

    assert [each["skill"] for each in again.events("evaluated")] == ["skill-004"]
    assert [each["kind"] for each in world.notifications()] == ["summary", "promote"]
    assert again.events("log_read") == []


@pytest.mark.slow
def test_a_stop_right_after_the_start_is_clean(world):
    write_skill(world.home.skills, "a")
    for _ in range(5):
        daemon = world.start(ready=False)
        # Without the pause that waiting takes, so that the signal finds tasks starting.
        while not daemon.events("ready"):
            assert daemon.process.poll() is None
        daemon.stop()
        assert "Traceback" not in daemon.output.read_text()


@pytest.mark.slow
def test_a_second_daemon_says_who_holds_the_state_folder(world):
    first = world.start()

    assert f"pid {first.process.pid}" in world.run("run", status=2).stderr
    assert world.json("status")["pid"] == first.process.pid
    first.kill()
    assert world.json("status")["running"] is False
    world.run("run", "--once")


def test_a_reload_takes_a_new_home_and_language_and_a_bad_one_changes_nothing(world):
    extra = AgentHome(world.root / "extra")
    extra.register("a")
    daemon = world.start()

    world.configure(language="ja", watch={"agent_homes": [extra.path]})
    daemon.reload()
    world.configure(langage="en")
    assert "'langage'" in daemon.reload(expect="reload_failed")["cause"]
    extra.record("a", "broken")

    assert world.wait_for_notification("refine")["title"] == "a: 要改良後昇格"
    assert len(world.notifications("health")) == 1
    daemon.stop()


@pytest.mark.slow
def test_reports_follow_a_change_of_language_without_a_new_notification(world):
    world.home.register("a")
    world.home.record("a", "broken")
    world.run("run", "--once")

    world.configure(language="ja")
    world.run("run", "--once")

    assert "要改良後昇格" in world.report("a")
    assert len(world.notifications()) == 1


@pytest.mark.slow
def test_the_command_gets_each_notification_as_json(world):
    received = world.root / "received"
    world.configure(notify={"command": ["sh", "-c", f"cat >> {received}"]})
    world.home.register("a")
    world.run("run", "--once")
    world.home.record("a", "broken", "$(id) `id`")

    world.run("run", "--once")

    assert json_lines(received) == world.notifications()
    assert "$(id) `id`" in json_lines(received)[1]["body"]


@pytest.mark.slow
def test_a_hung_command_delays_no_verdict_and_is_reported_once(world):
    world.configure(notify={"command": ["sleep", "600"], "command_timeout": 600})
    daemon = world.start()
    for name in "ab":
        world.home.register(name)
        world.home.record(name, "broken")
    world.wait_for_notification("refine", 2)
    daemon.stop()

    world.configure(notify={"command": ["sleep", "600"], "command_timeout": 0.1})
    world.run("run", "--once")

    assert [each["title"] for each in world.notifications("health")] == [
        "notify.command is failing"
    ]


@pytest.mark.slow
def test_a_notification_committed_before_a_crash_is_filed_exactly_once(world):
    world.home.register("a")
    world.run("run", "--once")
    [filed] = world.notifications()
    unfiled = filed | {"id": "second"}
    with closing(sqlite3.connect(world.state / "state.db")) as database, database:
        for notice in (filed, unfiled):
            body = json.dumps(notice | {"severity": 1}).encode()
            database.execute("INSERT INTO outbox (channel, body) VALUES ('file', ?)", [body])
    with (world.state / "notifications.jsonl").open("a") as file:
        file.write('{"id": "second", "ti')

    world.run("run", "--once")

    assert [each["id"] for each in world.notifications()] == [filed["id"], "second"]


def test_a_database_from_a_later_release_is_refused_untouched(world):
    world.run("run", "--once")
    with closing(sqlite3.connect(world.state / "state.db")) as database:
        database.execute("PRAGMA user_version = 99")

    assert "schema version 99" in world.run("run", status=2).stderr
    assert not list(world.state.glob("*.damaged*"))


def test_reports_that_cannot_be_written_hold_back_no_notification(world):
    (world.root / "taken").write_text("a file")
    world.configure(reports={"dir": world.root / "taken"})
    world.start()

    world.home.register("a")
    world.home.record("a", "broken")

    world.wait_for_notification("refine")
    assert [each["title"] for each in world.notifications("health")] == [
        "Reports cannot be written"
    ]


def test_state_and_reports_are_private(world):
    write_skill(world.home.skills, "a")
    world.home.register("a")
    world.home.record("a", "broken")
    SampleSuite(world).configure(isolation="folder")
    world.run("suite", "run", under=OPEN_UMASK)
    world.run("refine", "a", under=OPEN_UMASK)
    daemon = world.start(under=OPEN_UMASK)
    world.wait_for_notification("summary")
    wait_for((world.state / "dashboard-cache.json").exists)
    while_running = {path.stat().st_mode & 0o077 for path in world.state.glob("state.db*")}
    daemon.stop()

    paths = [world.state, *world.state.rglob("*")]

    assert while_running == {0}
    assert {"index.html", "a.html", "a.md", "junit.xml"} <= {path.name for path in paths}
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_status_without_a_daemon_adds_what_changed_since_it_stopped(world):
    for name in ("same", "fixed", "breaks", "removed"):
        world.home.register(name)
        world.home.record(name, "ok" if name == "breaks" else "broken")
    world.run("run", "--once")
    world.home.mark_refined("fixed")
    world.home.record("breaks", "broken")
    registry = world.home.read()
    world.home.write(registry | {"installed_skills": registry["installed_skills"][:-1]})
    world.home.append(b"not json\n")

    built_on_the_state = world.json("status")
    shutil.rmtree(world.state)

    assert [each["skill"] for each in built_on_the_state["attention"]] == ["breaks", "same"]
    assert built_on_the_state["attention"] == world.json("status")["attention"]


def test_the_first_format_opens_whole(world):
    world.state.mkdir(parents=True)
    with closing(sqlite3.connect(world.state / "state.db")) as database:
        database.executescript((CASES / "state-1.sql").read_text())
    library = Library(homes_at([Path("/home/user/.copilot")]), [])

    with writing(world.state) as database:
        stored = database.execute("SELECT count(*) FROM documents").fetchone()[0]
        collections = [each for records in ALL_RECORDS for each in records(database).collections()]
        assert sum(len(each.everything()) for each in collections) == stored
        snapshot = StoredEvidence(Config(path=world.config), library, database).snapshot()
        [pdf] = [state for state in snapshot.skills if state.name == "pdf"]
        assert "refine" in pdf.concerns
        assert pdf.evaluation.problem_count == 3
        assert len(EventTable(database, "/home/user/.copilot").of("pdf")) == 4
        assert SuiteRecords(database).statuses.get(name="sync").result == "PASS"
        assert Outbox(database, world.root).pending("desktop")[-1][1].kind == "refine"
