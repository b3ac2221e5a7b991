"""The dashboard has one row and one page for each real folder."""

import pytest
from identity.views import INVALID, dashboard, edit, new_project, project_skill, text_of, use, watch

from support.homes import AgentHome, write_skill

pytestmark = pytest.mark.slow


@pytest.fixture(params=["two projects", "two personal folders", "personal and project"])
def namesakes(request, world):
    """Two skills called `deploy`, each with the folder in which an agent uses it."""
    world.home.path.mkdir()
    app, site = new_project(world, "app"), new_project(world, "site")
    watch(world, app, site)
    if request.param == "two projects":
        return {project_skill(app): app, project_skill(site): site}
    personal = {write_skill(world.home.skills, "deploy"): world.user}
    if request.param == "two personal folders":
        return personal | {write_skill(world.user / ".agents/skills", "deploy"): world.user}
    return personal | {project_skill(app): app}


def test_namesakes_show_their_own_uses(world, namesakes):
    uses = dict(zip(namesakes, (15, 3), strict=True))
    for folder, project in namesakes.items():
        use(world, folder, project, times=uses[folder])

    assert {path: row.uses for path, row in dashboard(world).items()} == uses


def test_namesakes_show_their_own_edits(world, namesakes):
    edits = dict(zip(namesakes, ("Tag the commit first.", "Empty the cache last."), strict=True))
    world.run("run", "--once")
    for folder, text in edits.items():
        edit(folder, text)

    shown = dashboard(world)

    for folder, own in edits.items():
        assert [text for text in edits.values() if text in text_of(shown[folder].page)] == [own]


def test_a_broken_copy_does_not_borrow_its_namesakes_health(world, namesakes):
    good, bad = namesakes
    use(world, good, namesakes[good])
    write_skill(bad.parent, "deploy", INVALID)

    shown = dashboard(world)

    assert {path: row.health for path, row in shown.items()} == {good: "healthy", bad: "broken"}


def test_namesakes_in_the_claude_and_the_shared_folder_have_a_row_each(world):
    (world.user / ".codex").mkdir()
    folders = {write_skill(world.user / home / "skills", "pdf") for home in (".claude", ".agents")}

    assert set(dashboard(world)) == folders


@pytest.fixture
def linked(world):
    """A skill to which two homes link, with an `ok` verdict in each home."""
    folder = write_skill(world.user / "dotfiles", "pdf")
    for home in (world.home, AgentHome(world.user / ".claude")):
        home.skills.mkdir(parents=True)
        (home.skills / "pdf").symlink_to(folder)
        home.register("pdf", "local")
        home.record("pdf")
    return folder


def test_a_skill_with_verdicts_in_two_homes_has_one_row(world, linked):
    assert list(dashboard(world)) == [linked]


@pytest.mark.usefixtures("linked")
def test_a_skill_with_verdicts_in_two_homes_is_evaluated_once(world):
    assert [row["ok_count"] for row in world.json("evaluate")] == [2]
    assert sum(world.json("status")["health"].values()) == 1
