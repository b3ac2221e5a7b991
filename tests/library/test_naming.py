"""Finding a skill by any name that an agent shows."""

import json

import pytest

from skillwarden.handlers.base.errors import WardenError
from support.evidence import scope_of
from support.homes import AgentHome, write_skill


def library(world):
    world.configure(watch={"workspaces": [world.project]})
    return scope_of(world)


def renamed(root, folder_name, name):
    return write_skill(root, name).rename(root / folder_name)


def install_plugin(world, plugin, skill):
    market, claude = world.root / "market", world.user / ".claude"
    source = {"source": "directory", "path": str(market)}
    files = {
        market / ".claude-plugin/marketplace.json": {
            "name": "market",
            "owner": {"name": "test"},
            "plugins": [{"name": plugin, "source": f"./{plugin}"}],
        },
        market / plugin / ".claude-plugin/plugin.json": {"name": plugin},
        claude / "plugins/known_marketplaces.json": {
            "market": {
                "source": source,
                "installLocation": str(market),
                "lastUpdated": "2026-01-01T00:00:00Z",
            }
        },
        claude / "settings.json": {"enabledPlugins": {f"{plugin}@market": True}},
    }
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))
    return write_skill(market / plugin / "skills", skill)


def test_a_folder_its_frontmatter_name_and_its_path_lead_to_one_history(world):
    folder = renamed(world.home.skills, "pdf-tools", "pdf")

    for name in ("pdf", "pdf-tools", folder):
        world.run("record", name, "--verdict", "ok")

    [entry] = world.home.read()["installed_skills"]
    assert (entry["name"], len(entry["feedback_history"])) == ("pdf-tools", 3)
    assert library(world).resolve("pdf").path == folder


def test_a_plugins_skill_is_named_with_its_plugin_and_does_not_hide_ones_own(world):
    theirs = install_plugin(world, "docs", "pdf")
    assert library(world).resolve("pdf").path == theirs
    own = write_skill(world.user / ".claude/skills", "pdf")

    world.run("record", "docs:pdf", "--verdict", "broken", "--note", "Lost a page")

    assert [library(world).resolve(name).path for name in ("pdf", "docs:pdf")] == [own, theirs]
    assert {e["name"]: e["problem_count"] for e in world.json("evaluate")} == {
        "pdf": 0,
        "docs:pdf": 1,
    }
    assert "belongs to a plugin" in world.run("refine", "docs:pdf").stdout
    assert "belongs to a plugin" in world.run("promote", "docs:pdf", status=2).stderr


def test_namesakes_are_told_apart_by_their_paths(world):
    first, second = (renamed(world.home.skills, name, "pdf") for name in ("one", "two"))

    with pytest.raises(WardenError, match=r"skills/one\n.*skills/two"):
        library(world).resolve("pdf")

    assert library(world).resolve(str(first)).name == "one"
    assert library(world).resolve("~/.copilot/skills/two/SKILL.md").path == second


@pytest.mark.parametrize(
    "root", ["user/.agents/skills", "user/.codex/skills/office", "project/.github/skills/office"]
)
def test_a_skill_outside_the_plain_folders_is_found_again_after_its_first_verdict(world, root):
    world.home.path.mkdir()
    folder = write_skill(world.root / root, "pdf")
    library(world)

    for _ in range(2):
        world.run("record", "pdf", "--verdict", "ok")

    [skill] = world.json("evaluate")
    assert (skill["ok_count"], skill["path"]) == (2, str(folder))


def test_histories_in_two_homes_of_one_folder_stay_whole(world):
    claude, folder = AgentHome(world.user / ".claude"), write_skill(world.home.skills, "pdf")
    claude.skills.mkdir(parents=True)
    (claude.skills / "pdf").symlink_to(folder)
    for home, note in ((world.home, "Lost a page"), (claude, "Wrong font")):
        home.register("pdf", "local")
        home.record("pdf", "broken", note)

    world.run("record", "pdf", "--verdict", "ok")
    brief = world.run("refine", "pdf").stdout
    world.run("mark-refined", "pdf")

    assert ("Lost a page" in brief, "Wrong font" in brief) == (True, True)
    histories = [home.entry("pdf")["feedback_history"] for home in (world.home, claude)]
    assert [[each["refined"] for each in history] for history in histories] == [
        [True],
        [True, False],
    ]
    assert [each["total_feedback"] for each in world.json("evaluate", "--skill", "pdf")] == [3]


def test_the_frontmatter_name_still_works_once_a_promotion_has_made_two_copies(world):
    renamed(world.project / ".github/skills", "pdf-tools", "pdf")
    library(world)
    world.run("promote", "pdf", "--force")

    assert library(world).resolve("pdf").name == "pdf-tools"
    assert library(world).resolve("pdf").path == world.home.skills / "pdf-tools"
