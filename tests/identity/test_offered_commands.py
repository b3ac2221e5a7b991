"""A command that is offered works as typed in a shell, from any folder, on the right copy."""

import shlex

import pytest
from identity.views import (
    INVALID,
    commands_in_notifications,
    commands_on_pages,
    edit,
    in_shell,
    new_project,
    project_skill,
    put_on_path,
    record,
    todo,
)

from support.homes import write_skill

NOTE = "It shipped the wrong branch."


def offered_by_status(world, **options):
    return {each["command"] for each in todo(world, **options)} - {None, ""}


def offered_by_notifications(world):
    world.run("run", "--once")
    return commands_in_notifications(world)


def offered_by_pages(world, **options):
    world.run("report", **options)
    return commands_on_pages(world)


SOURCES = [offered_by_status, offered_by_notifications, offered_by_pages]


def with_verb(verb, commands):
    found = [each for each in commands if shlex.split(each)[1] == verb]
    assert found, f"no `{verb}` among {commands}"
    return found


@pytest.fixture
def elsewhere(world, deploys):
    """An unwatched project with a `deploy` and a `pdf` of its own."""
    put_on_path(world)
    # A first start sends a summary in place of each skill's notification.
    world.run("run", "--once")
    project = new_project(world, "elsewhere")
    for name in ("deploy", "pdf"):
        project_skill(project, name)
    return project


@pytest.mark.slow
@pytest.mark.parametrize("offered_by", SOURCES)
def test_an_offered_promote_installs_the_tried_copy(world, deploys, elsewhere, offered_by):
    record(world, deploys[1], "ok", "ok")
    [command] = with_verb("promote", offered_by(world))

    result = in_shell(world, f"{command} --yes", elsewhere)

    assert result.returncode == 0, f"{command}: {result.stderr}"
    assert "Ships my site" in (world.home.skills / "deploy/SKILL.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("offered_by", SOURCES)
@pytest.mark.parametrize("place", ["project", "home"])
def test_an_offered_refine_briefs_on_the_troubled_copy(
    world, deploys, elsewhere, offered_by, place
):
    folder = deploys[1] if place == "project" else write_skill(world.home.skills, "pdf")
    for _ in range(1 if place == "project" else 3):
        world.run("record", folder, "--verdict", "broken", "--note", NOTE)

    for command in with_verb("refine", offered_by(world)):
        for cwd in (elsewhere, deploys[0].parents[2], world.root):
            result = in_shell(world, command, cwd)

            assert result.returncode == 0, f"{command} in {cwd}: {result.stderr}"
            assert NOTE in result.stdout, f"{command} in {cwd}"


@pytest.mark.slow
@pytest.mark.parametrize("offered_by", [offered_by_status, offered_by_pages])
def test_a_command_offered_in_an_unwatched_project_works_outside_it(
    world, deploys, elsewhere, offered_by
):
    world.run("record", "deploy", "--workspace", elsewhere, "--verdict", "broken", "--note", NOTE)

    for command in with_verb("refine", offered_by(world, cwd=elsewhere)):
        for cwd in (deploys[0].parents[2], world.root):
            result = in_shell(world, command, cwd)

            assert result.returncode == 0, f"{command} in {cwd}: {result.stderr}"
            assert NOTE in result.stdout, f"{command} in {cwd}"


@pytest.mark.slow
@pytest.mark.timeout(300)
@pytest.mark.parametrize("offered_by", SOURCES)
def test_every_offered_command_finds_its_skill(world, deploys, elsewhere, offered_by):
    record(world, deploys[0], "ok", "ok")
    record(world, deploys[1], "broken")
    edit(deploys[1], "Then tell the team.")
    write_skill(world.home.skills, "pdf", INVALID)
    commands = offered_by(world)
    # These would ask a model or the person, or run until they are stopped.
    runnable = [
        each
        for each in commands
        if shlex.split(each)[1] not in ("draft", "improve", "review", "run")
    ]

    # Without an answer, a command that asks writes nothing.
    results = {each: in_shell(world, each, elsewhere, typed="n\n") for each in sorted(runnable)}

    assert len(results) >= 2
    errors = {each: result.stderr for each, result in results.items() if result.returncode > 1}
    assert {each: said for each, said in errors.items() if "Add --yes" not in said} == {}
    assert not (elsewhere / ".github/skills/deploy/evals").exists()
    assert not (elsewhere / ".github/skills/pdf/evals").exists()


@pytest.mark.slow
def test_commands_take_the_path_of_a_skill_in_an_unwatched_project(world, elsewhere):
    folder = elsewhere / ".github/skills/deploy"

    world.run("record", folder, "--verdict", "broken", "--note", NOTE, cwd=world.root)

    for command in ("list", "usage", "evaluate"):
        assert [row.get("path") for row in world.json(command, folder)] == [str(folder)], command
    assert NOTE in world.run("refine", folder).stdout
    for command in ("history", "snooze", "mark-refined"):
        world.run(command, folder)
