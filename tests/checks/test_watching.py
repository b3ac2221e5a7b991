"""Checks in the real daemon."""

import re
import shutil
from datetime import UTC, datetime

import pytest

from skillwarden.daemon.lanes.checks.watch import QUIET_SECONDS
from support.homes import AgentHome, write_skill
from support.programs import wait_for

pytestmark = pytest.mark.slow

INVALID = "Use when: the colon is unquoted"
HOLD_THE_CHECK = """
import pathlib, sys, time

def hold(event, arguments):
    if event == "open" and str(arguments[0]).endswith("/a/SKILL.md"):
        pathlib.Path(__file__).with_name("held").touch()
        while not pathlib.Path(__file__).with_name("released").exists():
            time.sleep(0.02)

if sys.orig_argv[-1] == "skillwarden.daemon.loop.worker":
    sys.addaudithook(hold)
"""


def checked(daemon):
    return [each["skill"] for each in daemon.events("checked")]


def test_an_edit_rechecks_that_skill_alone_and_a_new_error_is_told_once(world):
    folder, other = (write_skill(world.home.skills, name) for name in ("a", "b"))
    daemon = world.start()
    daemon.wait_for_event("checked", 2)

    for leftover in (".SKILL.md.swp", "SKILL.md~", ".git/index", "node_modules/x/index.js"):
        (other / leftover).parent.mkdir(parents=True, exist_ok=True)
        (other / leftover).write_text("noise")
    for _ in range(3):
        write_skill(world.home.skills, "a", INVALID)
    notification = world.wait_for_notification("check")
    (folder / "notes.txt").write_text("The error is still there.")
    daemon.wait_for_event("checked", 4)

    assert checked(daemon) == ["a", "b", "a", "a"]
    assert world.notifications() == [notification]
    assert (notification["skill"], notification["home"]) == ("a", str(world.home.path))
    assert "FM_INVALID_YAML SKILL.md:3" in notification["body"]
    assert "| error | FM_INVALID_YAML | SKILL.md:3 |" in world.report("a")

    shutil.rmtree(folder)
    wait_for(lambda: world.json("status")["attention"] == [])
    wait_for(lambda: not (world.reports / "skills/copilot/a.md").exists())


def test_an_edit_that_keeps_a_skill_from_running_is_told(world):
    folder = write_skill(world.home.skills, "a")
    (folder / "run.sh").write_text("#!/bin/sh\n")
    (folder / "run.sh").chmod(0o755)
    with (folder / "SKILL.md").open("a") as page:
        page.write("\nRun `./run.sh`.\n")
    world.start().wait_for_event("checked")

    (folder / "run.sh").chmod(0o644)

    notification = world.wait_for_notification("check")
    assert notification["title"] == "a: it cannot run as written"
    assert "RUN_NOT_EXECUTABLE" in notification["body"]


def test_a_first_start_gives_one_summary_of_feedback_and_findings_together(world):
    write_skill(world.home.skills, "a", INVALID)
    world.home.register("b")
    world.home.record("b", "broken")

    world.run("run", "--once")
    again = world.run("run", "--once")

    [summary] = world.notifications()
    assert (summary["kind"], summary["title"]) == ("summary", "2 things need attention")
    assert '"checked"' not in again.stderr


def test_many_skills_changed_together_give_one_summary(world):
    world.configure(watch={"workspaces": [world.project]})
    daemon = world.start()

    for number in range(12):
        write_skill(world.project / ".github/skills", f"skill-{number}", INVALID)

    assert world.wait_for_notification("summary")["title"] == "12 things need attention"
    daemon.stop()
    assert len(world.notifications()) == 1


def test_a_skills_folder_that_appears_is_left_to_settle(world):
    world.configure(watch={"workspaces": [world.project]})
    write_skill(world.home.skills, "old")
    write_skill(world.root / "clone/skills", "new")
    daemon = world.start()
    daemon.wait_for_event("checked", skill="old")
    # Once an edit has been checked, no pass of the start is still under way.
    write_skill(world.home.skills, "old", "Does another thing. Use when asked for that.")
    daemon.wait_for_event("checked", 2, skill="old")

    appeared = datetime.now(UTC)
    (world.root / "clone").rename(world.project / ".github")

    looked = datetime.fromisoformat(daemon.wait_for_event("checked", skill="new")["timestamp"])
    assert (looked - appeared).total_seconds() >= QUIET_SECONDS


def test_what_changes_during_a_check_joins_its_news(world):
    held, released = world.root / "held", world.root / "released"
    (world.root / "sitecustomize.py").write_text(HOLD_THE_CHECK)
    world.env["PYTHONPATH"] = str(world.root)
    world.home.skills.mkdir(parents=True)
    daemon = world.start()
    write_skill(world.home.skills, "a", INVALID)
    wait_for(held.exists)

    write_skill(world.home.skills, "b", INVALID)
    released.touch()

    daemon.wait_for_event("checked", skill="b")
    daemon.stop()
    assert [each["title"] for each in world.notifications()] == ["2 things need attention"]


def test_a_skill_linked_later_into_two_homes_is_watched_and_told_once(world):
    real = write_skill(world.root / "dotfiles", "a")
    daemon = world.start()
    for home in (world.home, AgentHome(world.user / ".claude")):
        home.skills.mkdir(parents=True)
        (home.skills / "a").symlink_to(real)
    daemon.wait_for_event("checked")

    write_skill(world.root / "dotfiles", "a", INVALID)

    world.wait_for_notification("check")
    assert len(world.json("status")["attention"]) == 1
    assert len(world.notifications()) == 1


def test_a_linked_file_is_watched_where_it_lies(world):
    real = write_skill(world.root / "dotfiles", "a")
    (world.home.skills / "a").mkdir(parents=True)
    (world.home.skills / "a/SKILL.md").symlink_to(real / "SKILL.md")
    world.start().wait_for_event("checked")

    write_skill(world.root / "dotfiles", "a", INVALID)

    assert world.wait_for_notification("check")["skill"] == "a"


def test_a_high_finding_holds_the_promotion_popup_until_it_is_gone(world):
    world.configure(watch={"workspaces": [world.project]})
    folder = write_skill(world.project / ".github/skills", "a")
    (folder / "notes.md").write_text("Hidden: \u202eabc")
    daemon = world.start()
    daemon.wait_for_event("checked")

    for _ in range(2):
        world.run("record", "a", "--verdict", "ok", "--home", "copilot")
    daemon.wait_for_event("evaluated", marker="promote")

    assert "1 high (SEC_GLASSWORM_BIDI" in world.run("evaluate").stdout
    assert world.notifications("promote") == []
    (folder / "notes.md").unlink()
    popup = world.wait_for_notification("promote")
    assert popup["skill"] == "a"
    assert popup["body"].endswith(f"Next: skillwarden promote a --workspace {world.project}")


def test_ignoring_a_code_takes_effect_on_reload(world):
    write_skill(world.home.skills, "a", INVALID)
    daemon = world.start()
    world.wait_for_notification("summary")

    world.configure(checks={"ignore": ["FM_INVALID_YAML"]})
    daemon.reload()

    wait_for(lambda: world.json("status")["attention"] == [])


def test_a_tolerated_error_is_listed_and_pops_up_only_once_an_agent_drops_the_skill(world):
    world.configure(watch={"workspaces": [world.project]})
    write_skill(world.project / ".claude/skills", "a", INVALID)
    (world.user / ".claude").mkdir()
    world.run("run", "--once")
    assert len(world.json("status")["attention"]) == 1
    assert world.notifications() == []

    world.home.path.mkdir()
    world.run("run", "--once")

    [popup] = world.notifications()
    assert "Copilot CLI does not load" in popup["body"]


def test_an_agents_unreadable_settings_are_told_until_they_are_mended(world):
    write_skill(world.user / ".claude/skills", "a")
    settings = world.user / ".claude/settings.json"
    settings.write_text("{")
    world.start()

    assert "settings.json cannot be read" in world.wait_for_notification("health")["title"]
    assert "settings.json" in world.run("check").stderr

    settings.write_text('{"skillOverrides": {"a": "off"}}')

    wait_for(lambda: world.json("status")["attention"] == [])
    wait_for(lambda: "LOAD_DISABLED" in world.report("a", "claude"))


@pytest.mark.parametrize("moved", ["skills", "."])
def test_a_folder_that_is_moved_and_linked_back_is_still_watched(world, moved):
    write_skill(world.home.skills, "a")
    daemon = world.start()
    daemon.wait_for_event("version_kept")
    folder = world.home.path / moved
    folder.symlink_to(folder.rename(world.root / "dotfiles"))
    daemon.wait_for_event("checked", 2)

    write_skill(world.home.skills, "a", INVALID)

    assert world.wait_for_notification("check")["skill"] == "a"


def test_a_summary_leaves_out_what_is_snoozed_and_goes_when_all_is_mended(world, screen):
    for name in "abc":
        write_skill(world.home.skills, name)
    screen.start()
    daemon = world.start()
    daemon.wait_for_event("version_kept", 3)
    world.run("snooze", "a")

    with daemon.paused():
        for name in "abc":
            write_skill(world.home.skills, name, INVALID)

    [popup] = wait_for(screen.shown)
    assert re.findall(r"• (\w):", popup.body) == ["b", "c"]
    for name in "bc":
        write_skill(world.home.skills, name)
    wait_for(lambda: screen.displayed_count() == 0)
