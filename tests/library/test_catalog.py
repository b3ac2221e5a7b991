"""Which skills the catalog holds, and what it says of each."""

import json
from pathlib import Path

import pytest

from skillwarden.handlers.catalog.homes import default_homes, homes_at
from skillwarden.handlers.catalog.library import Library
from skillwarden.handlers.catalog.scanner import scan
from support.homes import write_skill


@pytest.fixture
def user():
    return Path.home()


@pytest.fixture
def project(tmp_path):
    (tmp_path / "work/.git").mkdir(parents=True)
    return tmp_path / "work"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, default=str))


def catalog_of(*projects, here=None, homes=None):
    return scan(Library(homes_at(default_homes() if homes is None else homes), projects), here)


def causes(catalog, agent="claude"):
    return {skill.name: skill.agents[agent].cause for skill in catalog.skills}


def install_plugin(user, name, **install):
    """As `claude plugin install` leaves it, but not enabled."""
    store = user / ".claude/plugins"
    folder = store / "cache/shop" / name / "1.0.0"
    write(folder / ".claude-plugin/plugin.json", {"name": name})
    write(store / "known_marketplaces.json", {"shop": {"installLocation": store / "shop"}})
    write(store / "shop/.claude-plugin/marketplace.json", {"plugins": [{"name": name}]})
    installs = {f"{name}@shop": [{"installPath": folder, **install}]}
    write(store / "installed_plugins.json", {"plugins": installs})
    return folder


def test_links_make_one_skill_and_namesakes_two(user, project):
    own = write_skill(user / ".claude/skills", "a")
    (user / ".agents/skills").mkdir(parents=True)
    (user / ".agents/skills/a").symlink_to(own)
    write_skill(project / ".claude/skills", "a")

    personal, namesake = catalog_of(project).skills

    assert [place.folder for place in personal.places] == [own, user / ".agents/skills/a"]
    offered = [agent for agent, seen in personal.agents.items() if seen.offered]
    assert offered == ["claude", "copilot", "codex", "gemini", "opencode"]
    assert (namesake.agents["claude"].cause, namesake.agents["claude"].winner) == ("shadowed", own)
    assert namesake.agents["copilot"].offered


def test_what_was_put_where_it_cannot_load_is_told_with_a_fix(user):
    root = user / ".claude/skills"
    page = write_skill(root / "kitchen", "deep") / "SKILL.md"
    write(root / "flat.md", page.read_text())
    write(root / "lower/skill.md", page.read_text())
    (root / "dead").symlink_to("gone")
    # None of these was meant as a skill of its own.
    write(root / "notes.md", "# Notes")
    write_skill(root / ".archive", "old")
    write_skill(page.parent / "examples", "sample")
    (root / "kitchen/loop").symlink_to(root)

    catalog = catalog_of()

    misplaced = dict.fromkeys(["dead", "flat.md", "deep", "lower"], "misplaced")
    assert causes(catalog) == misplaced | {"old": "unread", "sample": "unread"}
    fixes = {skill.name: str(skill.agents["claude"].fix) for skill in catalog.skills}
    assert fixes["deep"] == "Move or link it to ~/.claude/skills/deep."
    assert fixes["flat.md"] == "Move it to ~/.claude/skills/flat/SKILL.md."
    assert root / "dead" in [skill.path for skill in catalog.skills]


def test_a_nested_package_is_found_and_offered_only_from_inside(project):
    package = project / "packages/web"
    write_skill(package / ".claude/skills", "web")
    write_skill(project / "node_modules/x/.claude/skills", "foreign")

    (from_top,) = catalog_of(project, here=project).skills

    assert from_top.places[0].project == project
    assert f"when started in {package}" in str(from_top.agents["claude"].reason)
    assert causes(catalog_of(project, here=package)) == causes(catalog_of(project)) == {"web": None}


def test_a_project_skill_is_judged_in_its_own_project(user, project):
    write_skill(user / ".claude/skills", "mine")
    write_skill(project / ".claude/skills", "off")
    write_skill(project / ".claude/skills", "on")
    write(project / ".claude/settings.json", {"skillOverrides": {"off": "off", "mine": "off"}})

    outside, inside = catalog_of(project, here=user), catalog_of(project, here=project)

    assert causes(outside) == {"mine": None, "off": "disabled", "on": None}
    assert causes(inside)["mine"] == "disabled"
    assert [each.places for each in outside.skills] == [each.places for each in inside.skills]


def test_only_the_homes_named_are_listed(user, tmp_path):
    for home in (".claude", ".agents", ".codex", ".claude-work"):
        write_skill(user / home / "skills", home[1:])
    write_skill(tmp_path / "codex-2/skills", "second")

    def names(*homes):
        return set(causes(catalog_of(homes=homes)))

    assert names() == set()
    assert catalog_of(homes=[]).roots == []
    assert names(user / ".claude") == {"claude"}
    assert names(user / ".codex") == {"codex", "agents"}
    assert names(tmp_path / "codex-2") == {"second"}
    both = catalog_of(homes=[user / ".claude", user / ".claude-work"])
    assert causes(both) == {"claude": None, "claude-work": None}


def test_a_home_that_was_left_behind_names_the_variable(user, monkeypatch):
    write_skill(user / ".claude/skills", "old")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user / "moved"))

    (skill,) = catalog_of().skills

    assert "CLAUDE_CONFIG_DIR moves its home" in str(skill.agents["claude"].reason)


def test_a_plugin_for_one_project_loads_only_there(user, project):
    folder = install_plugin(user, "kit", scope="project", projectPath=project)
    write_skill(folder / "skills", "a")
    write_skill(folder / "skills/more", "deep")
    write(project / ".claude/settings.json", {"enabledPlugins": {"kit@shop": True}})

    assert causes(catalog_of(project)) == {"kit:a": None, "kit:deep": "misplaced"}
    assert causes(catalog_of(here=user)) == {}


def test_a_plugin_that_is_one_skill_is_not_named_after_its_version(user):
    write(install_plugin(user, "kit") / "SKILL.md", "---\nname: solo\ndescription: One.\n---\n")

    assert causes(catalog_of()) == {"kit:solo": "disabled"}


def test_claude_serves_used_skills_first_when_its_listing_is_full(user):
    for name in "abcd":
        write_skill(user / ".claude/skills", name, name * 700)
    write(user / ".claude.json", {"skillUsage": {"d": {"usageCount": 2}}})

    def dropped(model):
        write(user / ".claude/settings.json", {"model": model})
        skills = catalog_of().skills
        return [each.name for each in skills if each.agents["claude"].description == "dropped"]

    assert dropped("claude-haiku-4-5") == ["b", "c"]
    assert dropped("haiku") == dropped("claude-sonnet-4-5[1m]") == []
    assert user / ".claude.json" not in catalog_of().settings


@pytest.mark.parametrize(
    ("content", "cause", "is_fault"),
    [
        ('\ufeff{"skillOverrides":\r\n{"a": "off"}}', "disabled", False),
        ('{"skillOverrides": {"a": "off"},}', None, True),
        ('{"skillOverrides": {"a": []}, "enabledPlugins": 3, "env": 1}', None, True),
    ],
)
def test_odd_settings(user, content, cause, is_fault):
    write_skill(user / ".claude/skills", "a")
    write(user / ".claude/settings.json", content)

    catalog = catalog_of()

    assert (causes(catalog), bool(catalog.faults)) == ({"a": cause}, is_fault)


def test_kiro_prefers_the_project_and_wants_the_folder_name(user, project):
    write_skill(user / ".kiro/skills", "a")
    write_skill(user / ".kiro/skills", "b").rename(user / ".kiro/skills/renamed")
    write_skill(project / ".kiro/skills", "a")

    catalog = catalog_of(project, here=project)

    assert [each.agents["kiro"].cause for each in catalog.skills] == ["shadowed", "refused", None]
    assert catalog.present == ["kiro"]


@pytest.mark.slow
def test_the_daemon_follows_settings_and_plugin_lists(world):
    daemon = world.start()

    write_skill(world.user / ".agents/skills/sea", "shared")
    write_skill(install_plugin(world.user, "kit") / "skills", "a")
    daemon.wait_for_event("checked", skill="shared")
    daemon.wait_for_event("checked", skill="kit:a")
    count = len(daemon.events("checked", skill="kit:a"))
    write(world.user / ".claude/settings.json", {"enabledPlugins": {"kit@shop": True}})
    daemon.wait_for_event("checked", count + 1, skill="kit:a")
    manifest = world.user / ".claude/plugins/cache/shop/kit/1.0.0/.claude-plugin/plugin.json"
    write(manifest, {"name": "renamed"})

    assert daemon.wait_for_event("checked", skill="renamed:a")
