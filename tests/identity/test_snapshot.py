"""Every command and page shows the same state, with no daemon and no earlier run."""

import re
import shutil
from collections import Counter

import pytest
from identity.views import (
    INVALID,
    counts_in_status,
    dashboard,
    edit,
    health,
    new_project,
    project_skill,
    record,
    text_of,
    todo,
    use,
)

from support.homes import write_skill
from support.suites import SampleSuite

pytestmark = pytest.mark.slow


def unwatched_broken_skill(world):
    world.home.path.mkdir()
    project = new_project(world, "app")
    return project, write_skill(project / ".github/skills", "deploy", INVALID)


def test_report_in_a_project_shows_the_broken_skill_that_list_showed(world):
    project, folder = unwatched_broken_skill(world)
    assert health(world, cwd=project) == {folder: "broken"}

    world.run("report", cwd=project)

    assert "Nothing needs attention" not in text_of(world.reports / "index.html")
    assert dashboard(world, cwd=project)[folder].health == "broken"


def test_status_counts_what_list_shows_in_the_same_folder(world):
    project, _ = unwatched_broken_skill(world)
    write_skill(world.home.skills, "pdf")

    assert counts_in_status(world, cwd=project) == {"broken": 1, "unknown": 1}
    assert counts_in_status(world) == Counter(health(world).values())


def test_a_first_report_has_the_projects_that_transcripts_show(world):
    project = new_project(world, "app")
    folder = project_skill(project, "launch")
    use(world, folder, project)

    world.run("report")

    assert "launch" in text_of(world.reports / "index.html")


def test_a_first_status_shows_a_broken_skill(world):
    write_skill(world.home.skills, "pdf", INVALID)

    assert counts_in_status(world) == {"broken": 1}


def test_status_follows_an_edit_and_its_repair(world):
    write_skill(world.home.skills, "pdf")
    world.run("run", "--once")

    write_skill(world.home.skills, "pdf", INVALID)
    assert counts_in_status(world) == {"broken": 1}

    write_skill(world.home.skills, "pdf")
    assert counts_in_status(world) == {"unknown": 1}
    assert world.json("status")["attention"] == []


def test_status_follows_a_use(world):
    folder = write_skill(world.home.skills, "pdf")
    world.run("run", "--once")

    use(world, folder)

    assert counts_in_status(world) == {"healthy": 1}


def test_todo_lists_the_worst_first(world):
    troubled = write_skill(world.home.skills, "a")
    broken = write_skill(world.home.skills, "b", INVALID)
    write_skill(world.home.skills, "c")
    record(world, troubled, "broken")

    items = todo(world)

    assert [(each["name"], each["path"], each["health"]) for each in items] == [
        ("b", str(broken), "broken"),
        ("a", str(troubled), "attention"),
    ]
    assert all(each["reason"] and each["command"] for each in items)


def test_todo_lists_twenty_items_unless_all_are_asked_for(world):
    for number in range(23):
        write_skill(world.home.skills, f"skill-{number}", INVALID)

    assert len(todo(world)) == 20
    assert world.json("status")["todo_total"] == 23
    assert len(world.json("status", "--all")["todo"]) == 23


def test_an_emptied_skill_is_healthy_nowhere(world):
    folder = write_skill(world.user / ".claude/skills", "pdf")
    edit(folder, "\n".join(f"{number}. Merge the next page." for number in range(1, 40)))
    record(world, folder, "ok")
    world.run("run", "--once")
    page = folder / "SKILL.md"
    page.write_text(page.read_text().partition("# pdf")[0])

    listed = health(world)[folder]

    assert listed in ("broken", "attention")
    assert counts_in_status(world) == {listed: 1}
    assert dashboard(world)[folder].health == listed


@pytest.fixture
def edited_since_its_pass(world):
    sample = SampleSuite(world)
    folder = shutil.copytree(sample.skill, world.home.skills / "sync")
    cases = {"fixtures": sample.fixtures, "ground_truths": sample.truths}
    sample.configure(skill=folder, isolation="folder", **cases)
    world.run("suite", "run", "sync", "--all")
    assert health(world)[folder] == "healthy"
    world.run("report")
    edit(folder, "Skip the tests.")
    return folder


@pytest.mark.usefixtures("edited_since_its_pass")
def test_no_page_shows_a_pass_from_before_an_edit_as_current(world):
    world.run("report")

    skill_pages = [each for each in (world.reports / "skills").rglob("*") if each.is_file()]
    pages = [world.reports / "index.html", world.reports / "suites/sync/index.html", *skill_pages]
    with_pass = [page for page in pages if "PASS" in text_of(page)]
    assert with_pass
    assert [
        page for page in with_pass if not re.search("skill (has )?changed", text_of(page))
    ] == []


def test_a_pass_from_before_an_edit_makes_no_skill_healthy(world, edited_since_its_pass):
    assert health(world)[edited_since_its_pass] == "unknown"
