"""The first screen, and the places and agents that the pages and `list` name."""

import pytest

from skillwarden.handlers.agents.registry import AGENTS
from skillwarden.handlers.base.columns import width_of
from support.conversations import Conversation
from support.homes import write_skill
from support.world import World

NAMES = "#skill-table tbody th a"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("library"))
    skills, project = world.home.skills, world.user / "shop"
    world.configure(watch={"workspaces": [project]})
    for name in "abc":
        write_skill(skills, f"unclosed-{name}", "[never closed")
    write_skill(project / ".github/skills", "on-trial", "[never closed")
    world.home.register("on-trial", "workspace")
    write_skill(project / ".github/skills", "ready")
    world.home.register("ready", "workspace")
    write_skill(skills, "poor")
    world.home.register("poor", "local")
    for name, verdict in (("ready", "ok"), ("ready", "ok"), *[("poor", "broken")] * 3):
        world.home.record(name, verdict, "A note")
    file = write_skill(skills, "folder") / "SKILL.md"
    file.write_text(file.read_text().replace("name: folder", "name: declared"))
    maps = write_skill(skills, "maps", "Draws maps. Use when asked for a map.")
    Conversation(world.home.path, project, 0).use(maps, "Draw a map")
    world.run("report")
    return world


@pytest.fixture
def index(browser, library):
    browser.open(library.reports / "index.html")
    return browser


def test_the_first_screen_is_what_status_prints(index, library):
    printed = [line.strip() for line in library.run("status").stdout.splitlines()]

    commands = [line[2:] for line in printed if line.startswith("→")]
    shown = [line.replace("~", str(library.user)) for line in index.texts(".todo .command code")]
    assert shown == commands
    assert index.texts("h1") == [printed[0].rstrip(":")]
    assert index.texts(".likewise summary") == [x for x in printed if x.startswith("Likewise")]
    assert index.texts(".todo .state")[-1] == "suggestion"
    assert index.value("byId('attention').getBoundingClientRect().bottom") < 900


def test_each_item_of_a_group_has_its_own_command(index):
    index.click(".likewise summary")

    assert index.texts(".likewise .command code") == [
        f"skillwarden fix unclosed-{name} --home copilot" for name in "abc"
    ]


def test_rows_and_items_say_where_a_skill_lies(index):
    places = dict(zip(index.texts(NAMES), index.texts("#skill-table .where"), strict=True))

    assert (places["ready"], places["poor"]) == ("~/shop", "~/.copilot")
    assert index.words(".todo h3")[0] == "on-trial ~/shop"


def test_the_filter_matches_the_name_in_the_frontmatter(index):
    index.press("/")
    index.type("declared")

    assert index.texts(NAMES) == ["folder"]


def test_a_broken_skill_is_not_to_be_kept_trying(library):
    for page in ("index.html", "skills/copilot/on-trial.html", "skills/copilot/on-trial.md"):
        assert "keep trying" not in (library.reports / page).read_text()


def test_no_page_names_an_agent_that_the_person_lacks(library):
    text = "".join(page.read_text() for page in library.reports.rglob("*.html"))
    text += library.run("list").stdout + library.run("list", "maps").stdout

    assert [agent.title for agent in AGENTS.values() if agent.title in text] == ["Copilot CLI"]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_list_fits_80_columns_with_every_agent(world, language):
    world.configure(language=language)
    for name, agent in AGENTS.items():
        write_skill(world.user / agent.home / "skills", f"release-notes-{name[:3]}")
        world.install_program(name, "")
    write_skill(world.home.skills, "unclosed", "[never closed")

    lines = world.run("list").stdout.splitlines()

    [header] = [line for line in lines if "Kir " in line]
    assert header.split()[2:-1] == ["Cla", "Cop", "Cod", "Kir", "Gem", "Ope"]
    rows = lines[lines.index(header) + 1 :][: len(AGENTS) + 1]
    assert all(len(row.split()) == len(header.split()) and width_of(row) <= 80 for row in rows)


@pytest.mark.slow
def test_a_missed_trigger_is_not_ready_and_an_unused_skill_not_to_be_kept_trying(browser, world):
    world.configure(watch={"workspaces": [world.project]})
    write_skill(world.project / ".github/skills", "idle")
    world.home.register("idle", "workspace")
    maps = write_skill(world.home.skills, "maps", "Draws maps. Use when asked to draw a map.")
    listing = "".join(f"<skill>\n  <name>{name}</name>\n</skill>\n" for name in ("idle", "maps"))
    for days_ago in (30, 20, 10, 5, 0):
        talk = Conversation(world.home.path, world.project, days_ago)
        talk.write("system.message", content=f"<available_skills>\n{listing}</available_skills>")
        talk.ask("Please draw a map")
    talk.invoke(maps)
    world.run("report")

    browser.open(world.reports / "index.html")
    assert browser.texts("#skill-table .tag") == ["unused"]
    browser.open(world.reports / "skills/copilot/maps.html")
    assert browser.texts(".items .state") == ["Suggestion"]
