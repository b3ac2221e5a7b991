"""The kernel, the disk and the clock misbehave. The daemon recovers, or ends and says why."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from skillwarden.daemon.store.state import reading
from skillwarden.daemon.store.suites import SuiteRecords
from support.agents import require_bubblewrap
from support.homes import write_skill
from support.programs import unavailable, wait_for
from support.suites import SampleSuite
from support.world import SKILLWARDEN


def is_heard(world, daemon, name):
    world.home.register(name)
    daemon.evaluating(name, lambda: world.home.record(name, "broken"))
    return wait_for(
        lambda: [each for each in world.notifications("refine") if each["skill"] == name]
    )


@pytest.mark.slow
def test_an_inotify_overflow_loses_no_verdict_and_no_edit(world):
    write_skill(world.home.skills, "old")
    world.home.register("a")
    daemon = world.start()
    daemon.wait_for_event("checked", skill="old")
    queue = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())

    with daemon.paused():
        # Two files in turn, as the kernel merges an event with the one before it.
        for number in range(queue + 100):
            (world.home.path / f"flood-{number % 2}").open("w").close()
        world.home.record("a", "broken")
        write_skill(world.home.skills, "new", "Use when: unquoted")

    daemon.wait_for_event("events_lost")
    assert world.wait_for_notification("refine")["skill"] == "a"
    assert world.wait_for_notification("check")["skill"] == "new"
    write_skill(world.home.skills, "new")
    daemon.wait_for_event("checked", 2, skill="new")


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["header", "pages", "document"])
def test_a_damaged_database_is_set_aside_and_rebuilt(world, damage):
    world.home.register("a")
    world.home.record("a", "broken")
    world.run("run", "--once")
    database = world.state / "state.db"
    content = database.read_bytes()
    ruined = {
        "header": b"\xff" * 100 + content[100:],
        "pages": content[:4096] + b"\xff" * (len(content) - 4096),
        "document": content.replace(b'"severity":', b"\xff" * 11),
    }[damage]
    database.write_bytes(ruined)
    assert "is damaged" in world.run("status", status=2).stderr

    daemon = world.start()

    assert "rebuilt" in world.wait_for_notification("health")["title"]
    assert "a: refine" in world.wait_for_notification("summary", 2)["body"]
    assert len([path for path in world.state.glob("*.damaged-*") if path.name[-1].isdigit()]) == 1
    assert is_heard(world, daemon, "b")


@pytest.mark.slow
def test_a_removed_state_folder_ends_the_daemon(world):
    daemon = world.start()
    wait_for((world.reports / "index.html").exists)

    world.state.rename(world.root / "moved")

    assert daemon.process.wait(timeout=20) == 2
    assert "was removed" in daemon.output.read_text()


def mounted(world, *mount):
    require_bubblewrap()
    world.state.mkdir(parents=True, exist_ok=True)
    return [shutil.which("bwrap"), "--die-with-parent", "--dev-bind", "/", "/", *map(str, mount)]


def test_a_read_only_state_folder_is_refused_with_the_cause(world):
    command = [*mounted(world, "--ro-bind", world.state, world.state), SKILLWARDEN, "run"]

    ended = subprocess.run(command, env=world.env, capture_output=True, text=True, timeout=60)

    assert ended.returncode == 2
    assert f"{world.state}/daemon.lock is read-only" in ended.stderr


def test_a_state_folder_that_fills_up_ends_the_daemon_with_the_cause(world):
    world.home.register("a")
    daemon = world.start(under=mounted(world, "--size", 1 << 20, "--tmpfs", world.state))

    def has_ended():
        world.home.record("a", "broken", os.urandom(20_000).hex())
        return daemon.process.poll() is not None

    wait_for(has_ended)
    assert daemon.process.returncode == 2
    last_line = daemon.output.read_text().splitlines()[-1]
    assert str(world.state) in last_line
    assert "free space" in last_line


@pytest.mark.slow
def test_the_clock_jumps_forward_and_back(world):
    library = next(Path("/usr/lib").glob("**/faketime/libfaketimeMT.so.1"), None)
    if not library:
        unavailable("libfaketime is not installed")
    clock = world.root / "clock"

    def set_clock(offset):
        clock.with_suffix(".new").write_text(offset)
        clock.with_suffix(".new").replace(clock)

    set_clock("+0")
    SampleSuite(world).configure(
        {"notify": {"digest": ""}}, schedule="every 1h", isolation="folder"
    )
    faking = {"FAKETIME_TIMESTAMP_FILE": clock, "FAKETIME_NO_CACHE": 1, "LD_PRELOAD": library}
    faking |= {"FAKETIME_DONT_FAKE_MONOTONIC": 1, "NO_FAKE_STAT": 1}
    daemon = world.start(under=["env", *(f"{name}={value}" for name, value in faking.items())])
    daemon.wait_for_event("suite_finished")

    set_clock("+3d")
    daemon.wait_for_event("suite_finished", 2)
    assert is_heard(world, daemon, "in-the-future")
    set_clock("-3d")
    daemon.wait_for_event("clock_jumped", 2)
    assert is_heard(world, daemon, "in-the-past")
    set_clock("-70h")
    daemon.wait_for_event("suite_finished", 3)

    daemon.stop()
    assert len(daemon.events("suite_started")) == 3
    assert world.notifications("health") == []


@pytest.mark.slow
def test_retention_bounds_runs_reports_and_notifications(world):
    sample = SampleSuite(world)
    world.configure(suite=[sample.table(), sample.table(name="dropped")])
    for name in ("sync", "sync", "sync", "dropped"):
        world.run("suite", "run", name)
    world.run("run", "--once")
    for name in "abc":
        world.home.register(name)
        world.home.record(name, "broken")
    world.run("run", "--once")
    world.run("refine", "a")
    theirs = world.reports / "skills/own/SKILL.md"
    theirs.parent.mkdir()
    theirs.write_text("A file that skillwarden did not write.")

    def after(**retention):
        sample.configure({"retention": retention})
        world.run("run", "--once")
        with reading(world.state) as database:
            runs = [suite for suite, _ in SuiteRecords(database).history.everything()]
        return runs, [each["skill"] for each in world.notifications()]

    assert after(runs=2, notifications=2) == (["sync", "sync", "dropped"], ["b", "c"])
    assert (world.reports / "briefs/copilot/a.md").exists()
    assert after(days=1e-9) == (["sync"], [])
    left = {str(path.relative_to(world.reports)) for path in world.reports.glob("*/*/[aSe]*.md")}
    assert left == {"skills/copilot/a.md", "skills/own/SKILL.md", "suites/sync/eval-report.md"}
