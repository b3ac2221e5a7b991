import json
import re
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from skillwarden.daemon.cli import skillwarden
from skillwarden.handlers.changes.integrate import BUNDLED_SKILL, installed_skill, integrations
from skillwarden.handlers.skills.frontmatter import parse_frontmatter
from support.homes import write_skill

ROOT = Path(__file__).parents[2]
SKILL = (BUNDLED_SKILL / "SKILL.md").read_text()
ALLOWED = re.findall(r"Bash\(skillwarden (.*?)(:\*)?\)", SKILL)
THEIR_HOOKS = (
    '{\r\n\t"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "x"}]}]}\r\n}'
)


@pytest.fixture
def homes(world):
    world.state.mkdir(parents=True)
    for agent in integrations():
        agent.current_home().mkdir(parents=True, exist_ok=True)


def tree(world):
    """Everything of the person's, which leaves out the state."""
    paths = (p for p in world.user.rglob("*") if not p.is_relative_to(world.state))
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


def diagnoses(world):
    found = world.json("doctor", status=(0, 1))
    return [(each["status"], each["message"]) for each in found if each["area"] == "integration"]


@pytest.mark.parametrize("their_hooks", [None, "{}", THEIR_HOOKS])
@pytest.mark.parametrize("way_back", [["integrate", "--remove"], ["undo"], ["uninstall"]])
def test_every_way_back_leaves_no_trace(world, commands, homes, way_back, their_hooks):
    (world.user / ".claude/skills").mkdir()
    if their_hooks:
        (world.user / ".codex/hooks.json").write_bytes(their_hooks.encode())
    before = tree(world)

    assert "Codex asks you to review" in commands.run("integrate", "--yes")
    again = json.loads(CliRunner().invoke(skillwarden, ["integrate", "--json"]).stdout)
    commands.run(*way_back, "--yes")

    assert again["change"] is None
    assert [(each["skill"], each["hook"]) for each in again["agents"]] == [(True, True)] * 5
    assert tree(world) == before
    assert way_back != ["uninstall"] or not world.state.exists()


def test_one_agent_can_go_while_the_others_keep_the_skill(world, commands, homes):
    commands.run("integrate", "--yes")

    commands.run("integrate", "--remove", "--agent", "claude", "--yes")

    assert list((world.user / ".claude").iterdir()) == []
    assert (world.user / ".codex/skills/skillwarden/SKILL.md").read_text() == SKILL


def test_it_installs_only_for_the_agents_that_the_person_has_and_asks_first(world, commands):
    assert "No agent" in commands.run("integrate", "--yes", status=2)
    (world.user / ".codex").mkdir()
    commands.run("integrate", "--dry-run")
    commands.run("integrate", typed="y\n", status=2)
    assert list((world.user / ".codex").iterdir()) == []

    commands.run("integrate", "--yes")

    assert sorted(each.name for each in world.user.iterdir()) == [".codex", ".local"]


def test_a_persons_skill_of_that_name_is_never_touched(world, commands, homes):
    write_skill(world.home.skills, "skillwarden")
    before = tree(world)

    assert "is not skillwarden's" in commands.run("integrate", "--yes", status=1)
    commands.run("integrate", "--remove", "--yes")

    assert tree(world) == before


def test_hooks_that_do_not_parse_are_left_alone(world, commands, homes):
    (world.user / ".codex/hooks.json").write_text("{ broken")
    before = tree(world)

    assert "hooks.json does not parse" in commands.run("integrate", "--yes", status=2)
    commands.run("uninstall", "--yes")

    assert tree(world) == before


def test_a_sandbox_that_is_on_is_named_and_not_opened(world, commands, homes):
    settings = world.user / ".claude/settings.json"
    settings.write_text('{"sandbox": {"enabled": true}}')

    assert "excludedCommands" in commands.run("integrate", "--yes")
    assert settings.read_text() == '{"sandbox": {"enabled": true}}'


@pytest.mark.slow
def test_doctor_shows_what_is_in_place(world):
    for home in (".claude", ".copilot", ".gemini"):
        (world.user / home).mkdir()
    world.run("integrate", "--yes", "--agent", "claude", "--agent", "copilot")
    (world.user / ".copilot/hooks/skillwarden.json").unlink()

    claude, copilot, gemini = diagnoses(world)
    (installed_skill() / "SKILL.md").write_text(SKILL + "From another release.\n")

    assert claude == ("ok", "Claude Code: the skill and the hook are in place.")
    assert copilot[0] == "warning"
    assert "the hook is missing" in copilot[1]
    assert "no skill and no hook" in gemini[1]
    assert "renews" in diagnoses(world)[0][1]


def test_the_skill_is_one_for_all_agents_and_passes_its_own_checks(commands, homes):
    commands.run("integrate", "--yes")

    [listed] = json.loads(commands.run("list", "--json"))
    [checked] = json.loads(commands.run("check", "--json"))
    tested = json.loads(commands.run("trigger", "--heuristic", "skillwarden", "--json"))

    assert all(listed["agents"][agent.name]["offered"] for agent in integrations())
    assert len(parse_frontmatter(SKILL).listed_description) / 4 <= 120
    assert [each for each in checked["findings"] if each["severity"] != "info"] == []
    assert tested["summary"]["failed"] == 0


def test_the_marketplace_offers_the_packaged_skill():
    [plugin] = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())["plugins"]

    assert (ROOT / plugin["source"] / "skills/skillwarden").samefile(BUNDLED_SKILL)


def options_of(name):
    command = skillwarden.get_command(click.Context(skillwarden), name)
    return {option for each in command.params for option in each.opts if option.startswith("--")}


@pytest.mark.parametrize(
    "line", sorted(set(re.findall(r"(?m)(?:`|^)skillwarden (\w[^`\n]*)", SKILL)))
)
def test_every_command_in_the_skill_exists(line):
    name, *words = shlex.split(line)

    assert {word for word in words if word.startswith("--")} <= options_of(name)


@pytest.mark.parametrize("prefix", [prefix for prefix, is_open in ALLOWED if is_open])
def test_no_allowed_command_can_be_extended_to_write_or_spend(world, commands, prefix):
    name, *guard = prefix.split()
    acting = {"--yes", "--forget", "--reread", "--repair", "--auto-collect", "--apply", "--judge"}
    if not guard:
        assert options_of(name) & acting == set()
        return
    (write_skill(world.home.skills, "pdf") / "SKILL.md").rename(world.home.skills / "pdf/skill.md")
    write_skill(world.home.skills, "zip")
    commands.run("integrate", "--yes")
    before = tree(world)

    if name == "trigger":
        for mode in ("--judge", "--agent"):
            assert "Usage:" in commands.run(name, *guard, "zip", mode, "claude", "--yes", status=2)
    else:
        commands.run(name, *guard, "--yes", *["zip"] * (name == "disable"))

    assert tree(world) == before
