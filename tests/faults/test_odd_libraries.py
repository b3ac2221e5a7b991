"""Folders and values that are rare, legal, and must neither stop the daemon nor deafen it."""

import json
import os
import shutil

import pytest

from support.homes import AgentHome, event, write_skill
from support.programs import require, wait_for
from support.world import json_lines

INVALID = "Use when: the colon is unquoted"
NOT_UTF8 = os.fsdecode(b"caf\xe9")


def titles(world):
    return sorted(each["title"] for each in world.json("status")["attention"])


@pytest.mark.slow
def test_any_name_in_a_path(world):
    project = world.root / "仕事\u3000案件"
    world.configure(watch={"workspaces": [project]})
    write_skill(project / ".github/skills", "a", INVALID)
    write_skill(world.home.skills, "b").rename(world.home.skills / NOT_UTF8)
    (world.home.skills / "c").symlink_to(write_skill(world.root / NOT_UTF8, "c", INVALID))

    world.run("run", "--once")

    assert titles(world) == ["a: an agent cannot load it", "c: an agent cannot load it"]
    assert "not UTF-8" in world.run("workspace", "add", world.root / NOT_UTF8, status=2).stderr


def test_rare_values_in_the_log_and_the_registry(world):
    world.home.register("a")
    world.home.registry.write_text('{"x": {"y": 1e999},' + world.home.registry.read_text()[1:])
    for odd in ({"event_id": 2**64}, {"co_executed_skills": ["x\udce9"]}, {"note": "cut \ud83d"}):
        world.home.append(json.dumps(event("a", timestamp="2026-01-01") | odd).encode() + b"\n")

    world.run("run", "--once")

    assert "| Runs | 3 |" in world.report("a")


@pytest.mark.slow
def test_unreadable_folders_are_told_and_their_findings_stand(world):
    require("setpriv")
    # Root reads anything unless it gives that up.
    under = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    world.configure(watch={"workspaces": [world.project]})
    write_skill(world.project / ".github/skills", "trial")
    write_skill(world.home.skills, "a", INVALID)
    (closed := world.user / ".claude").mkdir(mode=0)
    world.run("run", "--once", under=under)
    world.home.skills.chmod(0)
    told = len(world.notifications())

    daemon = world.start(under=under)

    daemon.wait_for_event("notified", title="~/.copilot/skills cannot be read")
    assert "~/.copilot/skills cannot be read" in world.run("status", under=under).stdout
    for folder in (closed, world.home.skills):
        folder.chmod(0o700)
    wait_for(lambda: titles(world) == ["a: an agent cannot load it"])
    daemon.stop()
    world.run("run", "--once")
    assert {each["kind"] for each in world.notifications()[told:]} == {"health"}


@pytest.mark.slow
def test_a_link_whose_target_goes_and_comes_back_is_an_error_while_it_is_dead(world):
    world.home.skills.mkdir(parents=True)
    (world.home.skills / "a").symlink_to(world.root / "clone/a")
    daemon = world.start()

    for turn in (1, 2):
        wait_for(lambda turn=turn: len(world.notifications()) == turn)
        assert titles(world) == ["a: an agent cannot load it"]
        write_skill(world.root / "clone", "a")
        daemon.wait_for_event("checked", 2 * turn, skill="a")
        assert titles(world) == []
        shutil.rmtree(world.root / "clone")

    # The first look finds it dead, and then it stops loading twice.
    wait_for(lambda: len(world.notifications()) == 3)


def test_two_homes_that_share_one_skills_folder(world):
    write_skill(world.home.skills, "a", INVALID)
    world.home.register("a", "local")
    other = AgentHome(world.user / ".claude")
    other.path.mkdir()
    other.skills.symlink_to(world.home.skills)

    world.run("record", "a", "--verdict", "ok")
    world.run("run", "--once")

    assert [each["title"] for each in world.notifications()] == ["1 thing needs attention"]


def test_an_index_that_someone_else_wrote_is_kept(world):
    world.configure(reports={"dir": world.project})
    (world.project / "index.html").write_text("Mine")

    assert "reports.dir" in world.run("report", status=2).stderr
    assert (world.project / "index.html").read_text() == "Mine"


@pytest.mark.slow
def test_a_command_that_failed_is_caught_up_once_it_works(world):
    up, received = world.root / "up", world.root / "received"
    world.configure(notify={"command": ["sh", "-c", f"test -e {up} && cat >> {received}"]})
    world.run("run", "--once")
    for name in ("missed", "heard"):
        world.home.register(name)
        world.home.record(name, "broken")
        world.run("run", "--once")
        up.touch()

    heard, summary = json_lines(received)
    assert heard["skill"] == "heard"
    assert "missed: refine" in summary["body"]
