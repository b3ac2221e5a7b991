"""A skill keeps its verdicts, uses and versions when its folder goes elsewhere."""

import shutil

import pytest
from identity.views import edit, health, move, record, rename, rows, use

from support.homes import write_skill
from support.programs import wait_for

pytestmark = pytest.mark.slow


def link_back(world, folder):
    target = move(folder, world.user / "dotfiles/pdf")
    folder.symlink_to(target)
    return target


def copy_and_link_back(world, folder):
    """A move to another disk is a copy, so the new folder has another inode."""
    target = shutil.copytree(folder, world.user / "dotfiles/pdf")
    shutil.rmtree(folder)
    folder.symlink_to(target)
    return target


def link_the_skills_folder_back(world, folder):
    target = move(folder.parent, world.user / "dotfiles/skills")
    folder.parent.symlink_to(target)
    return target / folder.name


def to_another_home(world, folder):
    return move(folder, world.user / ".claude/skills/pdf")


def to_a_project(world, folder):
    return move(folder, world.user / "app/.github/skills/pdf")


def to_another_name(_, folder):
    return rename(folder, "documents")


MOVES = [
    link_back,
    copy_and_link_back,
    link_the_skills_folder_back,
    to_another_home,
    to_a_project,
    to_another_name,
]


def versions(world, folder):
    return {each["version"] for each in world.json("history", folder)}


def past_of(world, folder):
    """Returns the skill's uses and `ok` verdicts, or None while it is not listed."""
    if not (listed := rows(world, "list").get(folder)):
        return None
    return listed["uses"], [row["ok_count"] for row in world.json("evaluate", folder)]


@pytest.fixture
def pdf(world, deploys):
    """A personal skill with two uses, one verdict and two versions."""
    folder = write_skill(world.home.skills, "pdf")
    use(world, folder, times=2)
    record(world, folder, "ok")
    assert len(versions(world, folder)) == 1
    edit(folder, "Then check the result.")
    assert len(versions(world, folder)) == 2
    assert past_of(world, folder) == (2, [1])
    return folder


@pytest.mark.parametrize("relocate", MOVES)
def test_commands_follow_a_moved_skill(world, deploys, pdf, relocate):
    kept = versions(world, pdf)

    moved = relocate(world, pdf)

    assert past_of(world, moved) == (2, [1])
    assert versions(world, moved) >= kept
    assert set(health(world)) == {moved, *deploys}


@pytest.mark.parametrize("relocate", [link_back, to_a_project, to_another_name])
def test_the_daemon_follows_a_moved_skill(world, pdf, relocate):
    kept = versions(world, pdf)
    world.start()

    moved = relocate(world, pdf)

    wait_for(lambda: past_of(world, moved) == (2, [1]), timeout=20)
    assert versions(world, moved) >= kept


@pytest.mark.parametrize("command", ["list", "status", "usage", "evaluate", "report"])
def test_any_command_sees_a_skill_well_enough_to_follow_it(world, command):
    folder = write_skill(world.home.skills, "pdf")
    use(world, folder, times=2)
    world.run(command)

    moved = move(folder, world.user / ".agents/skills/pdf")

    assert rows(world, "list")[moved]["uses"] == 2


def test_a_skill_that_moves_to_another_project_takes_its_verdicts_along(world, deploys):
    record(world, deploys[0], "broken")

    moved = move(deploys[0], deploys[1].parents[2] / ".claude/skills/deploy")

    assert health(world) == {moved: "attention", deploys[1]: "unknown"}


def test_a_new_skill_in_the_place_of_a_moved_one_starts_afresh(world, pdf):
    moved = to_a_project(world, pdf)
    world.run("list")

    write_skill(pdf.parent, "pdf", "Prints posters. Use when asked for a poster.")

    assert health(world)[pdf] == "unknown"
    assert len(versions(world, pdf)) == 1
    assert past_of(world, moved) == (2, [1])


def test_a_copy_takes_nothing_from_the_skill_that_stays(world, pdf):
    copy = shutil.copytree(pdf, world.user / "app/.github/skills/pdf")

    assert health(world)[copy] == "unknown"
    assert past_of(world, pdf) == (2, [1])
