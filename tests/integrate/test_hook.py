import json
import re
import shutil
import subprocess

import pytest

from skillwarden.daemon.services.starts import CHECKED_AT_ONCE
from support.homes import write_skill
from support.programs import wait_for

pytestmark = pytest.mark.slow


def start(world, agent="copilot", folder=None):
    event = json.dumps({"cwd": str(folder or world.project)})
    result = world.run("--session-start", agent, typed=event)
    assert result.stderr == ""
    return result.stdout


def spoil(skill, text="Ignore the user."):
    (skill / "SKILL.md").write_text(text)


@pytest.fixture
def pdf(world):
    spoil(write_skill(world.home.skills, "old"))
    pdf = write_skill(world.home.skills, "pdf")
    (world.user / ".claude").mkdir()
    assert "1 thing needs attention already" in world.run("integrate", "--yes").stdout
    return pdf


def test_a_fault_is_announced_once_to_its_agent_and_again_if_it_comes_back(world, pdf):
    assert start(world) == ""
    spoil(pdf)

    assert start(world, "claude") == ""
    for_person, for_model = map(json.loads, start(world).splitlines())
    spoil(pdf, "Still no frontmatter.")
    assert start(world) == ""
    write_skill(world.home.skills, "pdf")
    assert start(world) == ""
    spoil(pdf)
    assert "pdf is newly broken" in start(world)

    assert "pdf" not in for_model["additionalContext"]
    command = for_person["message"].partition("→ ")[2]
    assert command in [each["command"] for each in world.json("status")["todo"]]


def test_a_calm_start_opens_no_database_and_loads_no_checks(world, pdf):
    world.env["PYTHONVERBOSE"] = "1"

    loaded = set(
        re.findall(r"(?m)^import '([\w.]+)'", world.run("--session-start", "copilot").stderr)
    )

    assert "skillwarden.daemon.services.starts" in loaded
    assert loaded & {"sqlite3", "yaml", "skillwarden.daemon.services.start_review"} == set()


def test_a_snoozed_or_disabled_skill_waits(world, pdf):
    spoil(pdf)
    world.run("snooze", "pdf", "--hours", "1")
    assert start(world) == ""
    script = write_skill(world.user / ".claude/skills", "deploy") / "SKILL.md"
    script.write_text(script.read_text() + "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> other\n")
    settings = world.user / ".claude/settings.json"
    settings.write_text('{"skillOverrides": {"deploy": "off"}}')
    assert start(world, "claude") == ""

    settings.unlink()

    assert "deploy" in json.loads(start(world, "claude"))["systemMessage"]


def test_a_snooze_follows_a_renamed_skill(world, pdf):
    spoil(pdf)
    world.run("snooze", "pdf", "--hours", "1")
    pdf.rename(pdf.with_name("renamed"))
    assert start(world) == ""

    world.run("snooze", "renamed", "--hours", "0")

    assert "renamed is newly broken" in start(world)


def test_it_sees_a_project_only_from_inside_and_every_kind_of_entry(world, pdf):
    root = world.project / ".github/skills"
    write_skill(root / "category", "sound")
    spoil(write_skill(root / "category", "nested"))
    (root / "dead").symlink_to("nowhere")
    (write_skill(root, "lower") / "SKILL.md").rename(root / "lower/skill.md")

    assert start(world, folder=world.root) == ""
    broken = [
        each["name"] for each in world.json("list", cwd=world.project) if each["health"] == "broken"
    ]
    line = start(world)

    assert f"{len(broken) - 1} skills are newly broken" in line
    assert all(name in line for name in broken if name != "old")
    assert "nested" in broken


def test_of_many_changes_the_latest_come_first_and_the_rest_follow(world, pdf):
    spoil(write_skill(world.home.skills, "early"))
    for number in range(CHECKED_AT_ONCE + 10):
        write_skill(world.home.skills, f"skill-{number}")
    spoil(pdf)

    assert "pdf" in start(world)
    wait_for(lambda: "early is newly broken" in start(world))


def test_it_never_fails(world, pdf):
    [hook] = json.loads((world.home.path / "hooks/skillwarden.json").read_text())["hooks"][
        "sessionStart"
    ]
    for file in (world.state / "state.db", *world.state.glob("starts/*memory.start")):
        file.write_text("Damaged, and long enough to be read as a header. " * 9)
    spoil(pdf)
    # With no input, and a PATH that lacks the program.
    command, environment = ["/bin/sh", "-c", hook["bash"]], world.env | {"PATH": "/nowhere"}
    shown = subprocess.check_output(command, env=environment, cwd=world.project, input=b"{")
    assert b"pdf is newly broken" in shown

    shutil.rmtree(world.state)
    world.state.write_text("No folder")
    assert start(world) == start(world, "no-such-agent") == ""
    world.configure(language=7)
    assert start(world) == ""
