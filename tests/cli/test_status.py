"""`status` is the one screen that a person reads, and an agent's way in."""

import json

import pytest

from support.homes import write_skill
from support.permissions import obey_modes


@pytest.fixture
def skills(world):
    (folder := world.user / ".claude/skills").mkdir(parents=True)
    return folder


def test_a_large_and_messy_library_fits_a_screen_and_an_agents_context(world, skills):
    for number in range(150):
        write_skill(skills, f"sound-{number}", description=f"Use when {number} " + "word " * 80)
    for number in range(30):
        (skills / f"dead-{number}").symlink_to(world.root / f"nowhere-{number}")
    for number in range(20):
        write_skill(world.home.skills, f"poor-{number}")
        world.home.register(f"poor-{number}")
        world.home.record(f"poor-{number}", "broken", "A long note. " * 40)

    lines = world.run("status").stdout.splitlines()
    answer = world.run("status", "--json").stdout

    assert len(lines) <= 40
    assert lines[1].startswith("❌ dead-0: ")
    assert "Likewise 29 more: dead-1, " in lines[2]
    assert any("Claude Code drops the descriptions of" in line for line in lines)
    assert len(answer.encode()) < 10_000
    assert json.loads(answer)["todo_total"] == 51
    whole = world.json("status", "--all")
    assert (len(whole["todo"]), len(whole["attention"])) == (51, whole["attention_total"])


def test_list_shows_the_faults_above_the_table(world, skills):
    write_skill(skills, "sound")
    (skills / "dead").symlink_to(world.root / "nowhere")

    assert world.run("list").stdout.startswith("What is wrong\n  dead [broken]")


def test_a_skill_folder_that_cannot_be_read_is_broken(world, skills):
    obey_modes(world)
    write_skill(skills, "sound")
    write_skill(skills, "locked").chmod(0)

    assert {each["name"]: each["health"] for each in world.json("list")}["locked"] == "broken"
    assert "cannot read its folder" in world.run("status").stdout
    assert "locked" in world.run("check", status=1).stdout
    assert "locked" in world.run("check", skills, status=1).stdout


@pytest.mark.parametrize("command", ["list", "check"])
def test_a_skills_folder_that_cannot_be_read_is_an_error(world, skills, command):
    obey_modes(world)
    write_skill(world.home.skills, "sound")
    skills.chmod(0)

    assert f"{skills}: Permission denied" in world.run(command, status=2).stderr


def test_breaches_that_every_agent_tolerates_are_one_item_at_the_end(world, skills):
    for name in "abc":
        write_skill(skills, "other").rename(skills / name)
    write_skill(world.home.skills, "poor")
    world.run("record", "poor", "--verdict", "needs-improvement")

    lines = world.run("status").stdout.splitlines()

    assert lines[1].startswith("⚠️ poor: ")
    assert lines[3].startswith("⚠️ a: Your agents load it, but")
    assert lines[4] == "   Likewise 2 more: b, c"
