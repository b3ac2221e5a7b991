"""The daemon and the commands remember which references resolved, and notice when one breaks."""

import json

import pytest

from support.programs import wait_for
from support.projects import SKILL, Project

OLD, NEW = "src/web/http/routes.ts", "src/web/api/routes.ts"
BODY = f"Edit, e.g., `{OLD}`.\nRun `npm run lint` and `dist/main.js`."


@pytest.fixture
def project(world):
    (world.user / ".claude").mkdir(parents=True)
    project = Project(world.project)
    project.commit(
        {
            OLD: "export const routes = [];\n",
            "package.json": json.dumps({"scripts": {"lint": "x"}}),
            ".gitignore": "dist/\n",
            "dist/main.js": "",
            SKILL: BODY,
        }
    )
    world.configure(watch={"workspaces": [world.project]})
    return project


def health(world):
    return {value for value, count in world.json("status")["health"].items() if count}


def rechecked(daemon, action):
    count = len(daemon.events("checked"))
    action()
    return daemon.wait_for_event("checked", count + 1)["found"]


@pytest.mark.slow
def test_each_break_gives_one_popup_and_its_undoing_clears_it(world, project):
    daemon = world.start()
    daemon.wait_for_event("checked")
    src, moved = project.root / "src", project.root / "lib"
    breaks = [
        (lambda: project.move(OLD, NEW), lambda: project.move(NEW, OLD), f":5: {OLD} was moved"),
        (lambda: src.rename(moved), lambda: moved.rename(src), "to lib/web/http/routes.ts"),
        (
            lambda: project.write({"package.json": "{}"}),
            lambda: project.git("checkout", "package.json"),
            "SKILL.md:6: package.json has no task 'lint'",
        ),
    ]

    for count, (harm, undo, words) in enumerate(breaks, 1):
        harm()
        popup = world.wait_for_notification("check", count)
        assert popup["skill"] == "ship"
        assert words in popup["body"]
        assert health(world) == {"attention"}
        assert "warning" not in rechecked(daemon, undo)
        wait_for(lambda: world.json("status")["attention"] == [])

    assert len(world.notifications()) == len(breaks)


@pytest.mark.slow
def test_branches_and_builds_do_not_nag(world, project):
    project.git("switch", "-c", "other")
    project.move(OLD, NEW)
    project.commit()
    project.git("switch", "main")
    daemon = world.start()
    daemon.wait_for_event("checked")

    project.write({"dist/main.js": None})
    for _ in range(2):
        assert "1 warning" in rechecked(daemon, lambda: project.git("switch", "other"))
        assert "warning" not in rechecked(daemon, lambda: project.git("switch", "main"))
        project.write({"dist/main.js": ""})
    daemon.stop()

    [popup] = world.notifications()
    assert NEW in popup["body"]


@pytest.mark.slow
@pytest.mark.parametrize("first", [("check",), ("status",), ("run", "--once")])
def test_the_commands_and_the_daemon_share_one_memory(world, project, first):
    project.write({"notes.md": "", SKILL: "Read `notes.md`."})
    world.run(*first)
    project.write({"notes.md": None})

    assert health(world) == {"attention"}
    assert "notes.md is not in the project" in world.run("check").stdout
    assert "notes.md is not in the project" in world.run("check", project.root).stdout
