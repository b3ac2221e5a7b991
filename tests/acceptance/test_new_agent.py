"""Supporting one more agent takes one module and one line in the registry."""

import re

import pytest

from support.copies import install_copy
from support.homes import AgentHome, write_skill

INVALID = "Use when: the colon is unquoted"
MODULE = """\
from ..agent import Agent

FOLDERS = (".wren-project", ".claude")
AGENT = Agent(name="wren", title="Wren", home=".wren", project_folders=FOLDERS)
"""


@pytest.fixture
def skills(world):
    """A faulty skill in the made-up agent's home, and one in its project folder."""
    world.configure(watch={"workspaces": [world.project]})
    return [
        write_skill(world.user / ".wren/skills", "personal", INVALID),
        write_skill(world.project / ".wren-project/skills", "trial", INVALID),
    ]


def add_agent(world):
    copy = install_copy(world.root / "edited")
    agents = copy.package / "handlers/agents"
    (agents / "wren").mkdir()
    (agents / "wren/__init__.py").write_text(MODULE)
    registry = (agents / "registry.py").read_text()
    assert registry.count("\nNAMES = (") == 1
    (agents / "registry.py").write_text(re.sub(r"(\nNAMES = .*)\)", r'\1, "wren")', registry))
    world.command = copy.command


def test_its_skills_are_found_checked_and_reported(world, skills):
    write_skill(world.home.skills, "known")
    assert [each["name"] for each in world.json("check")] == ["known"]

    add_agent(world)
    checked = {each["path"]: each["findings"] for each in world.json("check", status=1)}
    world.run("run", "--once")

    for folder in skills:
        assert "FM_INVALID_YAML" in [each["code"] for each in checked[str(folder)]]
    status = world.json("status")
    assert {(each["skill"], each["home"]) for each in status["attention"]} == {
        ("personal", str(world.user / ".wren")),
        ("trial", str(world.user / ".wren")),
    }
    assert "FM_INVALID_YAML" in world.report("personal", home="wren")
    assert "skills/wren/personal.html" in (world.reports / "index.html").read_text()
    assert world.notifications("summary")[0]["title"] == "2 things need attention"


def test_its_verdicts_are_evaluated(world, skills):
    add_agent(world)
    home = AgentHome(world.user / ".wren")
    home.register("trial")

    world.run("record", "trial", "--verdict", "broken", "--note", "No output.", "--home", "wren")

    [evaluation] = world.json("evaluate", "--skill", "trial")
    assert (evaluation["home"], evaluation["recommendation"]) == (str(home.path), "refine")


def test_it_reads_another_agents_folder_without_taking_it_over(world):
    world.configure(watch={"workspaces": [world.project]})
    write_skill(world.project / ".claude/skills", "shared")
    for home in (".claude", ".wren"):
        (world.user / home).mkdir()
    add_agent(world)

    world.run("promote", "shared", "--force")

    assert (world.user / ".claude/skills/shared/SKILL.md").exists()
    assert not (world.user / ".wren/skills").exists()
