import re

import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.handlers.base.columns import width_of
from skillwarden.handlers.catalog.scanner import scan
from support.homes import write_skill

NAME = re.compile(r"skill-\d+")


@pytest.fixture
def claude(world):
    return world.user / ".claude"


def flowed(result):
    return " ".join(result.stdout.split())


def test_one_object_for_each_real_folder(world, claude):
    real = write_skill(world.root / "dotfiles", "pdf")
    for root in (claude / "skills", world.home.skills):
        root.mkdir(parents=True)
        (root / "pdf").symlink_to(real)
    namesake = write_skill(world.project / ".github/skills", "pdf")
    world.home.register("gone", "local")

    personal, project, gone = world.json("list", cwd=world.project)

    assert (personal["path"], personal["origin"]) == (str(real), "personal")
    assert (project["path"], project["origin"]) == (str(namesake), "project")
    offered = {agent: seen["offered"] for agent, seen in personal["agents"].items()}
    assert [agent for agent in offered if offered[agent]] == ["claude", "opencode"]
    assert "namesake" in personal["agents"]["copilot"]["reason"]
    assert personal["agents"]["claude"]["reason"] is None
    assert personal["listing_tokens"] > personal["body_tokens"] > 0
    assert (gone["path"], gone["listing_tokens"]) == (str(world.home.skills / "gone"), None)
    for_copilot = world.json("list", "--agent", "copilot", cwd=world.project)
    assert [each["path"] for each in for_copilot] == [str(namesake)]


def test_it_tells_why_a_skill_does_not_load_and_the_fix(world, claude):
    write_skill(claude / "skills/office", "pdf")

    account = flowed(world.run("list", "pdf"))

    assert "Health: broken" in account
    assert "Claude Code: not offered. Claude Code does not look this deep" in account
    assert "Fix: Move or link it to ~/.claude/skills/pdf." in account
    assert "pdf" in world.run("list", "pdd", status=2).stderr


@pytest.mark.parametrize("language", ["C.UTF-8", "ja_JP.UTF-8"])
def test_odd_names_stay_text_within_eighty_columns(world, claude, language):
    world.env["LANG"] = language
    for name in ("請求書の作成", "a" * 64, "x\x1b[2Jy"):
        write_skill(claude / "skills", name)
    write_skill(world.home.skills, "pdf")

    shown = world.run("list").stdout

    assert "a" * 64 in shown
    assert "\x1b" not in shown
    assert max(map(width_of, shown.splitlines())) <= 80


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["claude", "codex", "copilot"])
@pytest.mark.parametrize("advice", ["shorten", "switch off"])
def test_following_the_advice_brings_every_description_back(world, agent, advice):
    home = world.user / f".{agent}"

    def describe(name, length):
        write_skill(home / "skills", name, ("Use when asked. " * 99)[: length - 1] + ".")

    def losing():
        library = ConfigSource(world.config, named=False).load().library()
        seen = {skill.name: skill.agents[agent] for skill in scan(library).skills}
        cut = ("dropped", "shortened", "over_budget")
        return [name for name, each in seen.items() if (each.cause or each.description) in cut]

    for number in range(39):
        describe(f"skill-{number:02}", 1000 if number % 6 == 0 else 640)
    if agent == "codex":
        (home / "config.toml").write_text("[features]\nomit_skill_descriptions = false\n")
    shown = flowed(world.run("list", "--agent", agent)).partition("Listing budget")[2]
    parts = r"(.*)To get them back.*? about (\d+)(.*)Switching skills off(.*)"
    losses, length, longest, largest = re.fullmatch(parts, shown).groups()
    assert sorted(NAME.findall(losses)) == losing() != []

    if advice == "shorten":
        for name in NAME.findall(longest):
            describe(name, int(length))
    else:
        options = re.search(r"`skillwarden (disable .*) NAME\.\.\.`", largest)[1].split()
        world.run(*options, *NAME.findall(largest.partition("Choose")[0]), "--yes")

    assert losing() == []


def test_a_skill_with_warnings_is_not_called_blameless(commands, claude):
    write_skill(claude / "skills", "pdf", "Use when asked for a PDF.\nargument-hint: [file]")

    account = " ".join(commands.run("list", "pdf").split())

    assert re.search(r"Health: unknown\. It has \d warning", account)
    assert "`skillwarden check " in account


def test_no_copy_is_advised_for_an_agent_that_loads_a_namesake(world, commands, claude):
    write_skill(claude / "skills", "pdf")
    write_skill(world.user / ".codex/skills", "pdf")

    account = " ".join(commands.run("list", "pdf", "--agent", "codex").split())

    assert "It loads a namesake instead: ~/.codex/skills/pdf" in account
    assert not re.search(r"(?i)\b(?:copy|link)\b", account.replace(str(world.root), ""))
