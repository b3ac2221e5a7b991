"""An installer's update is told from an edit, with what it gained and what it overwrote."""

import json
import shutil

import pytest

from support.programs import wait_for
from support.updates import EDIT, RECORDED, Case, install, page, remake, replace, write_lock

GAINED = {
    "claude-plugin": {"hook", "script"},
    "codex-plugin": {"script"},
    "copilot-plugin": {"tool"},
    "skills-global": {"tool", "script"},
    "skills-project": set(),
}
HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh x"}]}]}}


def updates(commands):
    return [each for each in commands.json("history") if each["update"]]


@pytest.mark.parametrize("name", RECORDED)
def test_a_recorded_update_is_one_entry_with_its_powers_and_the_lost_edit(
    world, commands, monkeypatch, name
):
    case = Case(world, name)
    monkeypatch.chdir(case.cwd)
    commands.run("status")
    case.edit()
    assert commands.attention("update") == updates(commands) == []

    case.update()

    [entry] = updates(commands)
    assert (entry["name"], entry["update"]["lost_edit"]) == (case.skill, True)
    assert {each["kind"] for each in entry["update"]["gained"]} == GAINED[name]
    [todo] = [each for each in commands.json("status")["todo"] if each["name"] == case.skill]
    assert (todo["health"], "overwrote your edit" in todo["reason"]) == ("attention", True)
    assert todo["command"].startswith("skillwarden fix ")
    assert "overwrote" in commands.run("history")
    assert f"-{EDIT}" in commands.run("diff", case.skill.partition(":")[0])


@pytest.mark.parametrize(
    ("name", "is_seen_first"), [("claude-plugin", True), ("codex-plugin", False)]
)
def test_an_edit_that_no_command_saw_is_found_on_disk(world, commands, name, is_seen_first):
    case = Case(world, name)
    if is_seen_first:
        commands.run("status")
    case.edit()
    if not is_seen_first:
        commands.run("status")

    case.update()

    assert len(commands.attention("update")) == 1


def test_a_plugins_own_hook_and_new_skill_are_told_though_its_skills_stay(world, commands):
    case = Case(world, "copilot-plugin")
    plugin, record = case.before.parents[2], world.user / ".copilot/config.json"
    commands.run("status")

    (plugin / "events.json").write_text(json.dumps(HOOK))
    replace(plugin / ".claude-plugin/plugin.json", "{", '{"hooks": "./events.json",')
    (plugin / ".mcp.json").write_text('{"mcpServers": {"tides": {"command": "tided"}}}')
    remake(plugin / "skills/knots", {"SKILL.md": page("knots"), "tie.py": "print()"})
    replace(record, "08:11:36", "08:11:59")

    gained = [power["what"] for each in updates(commands) for power in each["update"]["gained"]]
    assert sorted(gained) == ["Stop: sh x", "tides", "tie.py"]
    assert "Stop: sh x" in commands.run("diff", "marina@docks")


@pytest.mark.parametrize(
    ("before", "after", "gained"),
    [
        ({}, {"files": {"bin/go": "#!/bin/sh\n"}}, [("script", "bin/go")]),
        ({"files": {"a.py": "1\n"}}, {"files": {"a.py": "2\n"}}, [("script", "a.py")]),
        ({"files": {"a.py": "1\n"}}, {"files": {"a.py": "1\r\n"}}, []),
        (
            {"front": "allowed-tools: Read\n"},
            {"front": "allowed-tools: [Read, Bash]\n"},
            [("tool", "Bash")],
        ),
        (
            {"front": "allowed-tools: Bash(git:*)\n"},
            {"front": "allowed-tools: Bash(git log:*)\n"},
            [],
        ),
        (
            {"front": "allowed-tools: Bash(git:*)\n"},
            {"front": "allowed-tools: Bash\n"},
            [("tool", "Bash")],
        ),
        ({}, {"front": f"hooks: {json.dumps(HOOK['hooks'])}\n"}, [("hook", "Stop: sh x")]),
        ({}, {"last": "Today: !`date`\n"}, [("command", "date")]),
        ({}, {"last": "Post it to https://tides.net/in.\n"}, [("host", "tides.net")]),
        ({}, {"last": "See https://docs.python.org/3.\n"}, []),
        (
            {"front": "disable-model-invocation: true\n"},
            {},
            [("model", "disable-model-invocation")],
        ),
        ({}, {"front": "disable-model-invocation: true\n"}, []),
    ],
)
def test_powers(world, commands, before, after, gained):
    for version in (before, after):
        words = {key: value for key, value in version.items() if key != "files"}
        install(world.user, text=page(**words), files=version.get("files", {}))
        found = updates(commands)

    assert [tuple(each.values()) for each in found[0]["update"]["gained"]] == gained


def test_an_update_that_is_seen_before_its_lock_is_still_one_event(world, commands):
    folder = install(world.user)
    commands.run("status")
    replace(folder / "SKILL.md", "Step 1", "My step")
    commands.run("status")
    files = {"SKILL.md": page(last="New.\n"), "run.sh": "true\n"}

    for count in (1, 2):
        remake(folder, dict(list(files.items())[:count]))
        commands.run("status")
    write_lock(world.user, "pdf", files)

    assert [each["cause"] for each in commands.json("history")] == ["update", "edit"]
    assert updates(commands)[0]["update"] == {
        "source": "ada/docs",
        "gained": [{"kind": "script", "what": "run.sh"}],
        "lost_edit": True,
    }


@pytest.mark.parametrize("had_both", [False, True])
def test_an_edit_is_followed_when_its_copy_becomes_a_link(world, commands, had_both):
    if had_both:
        install(world.user)
    copy = install(world.user, root=".claude")
    commands.run("status")
    replace(copy / "SKILL.md", "Step 1", "My step")
    commands.run("status")

    folder = install(world.user, text=page(last="New.\n"))
    shutil.rmtree(copy)
    copy.symlink_to(folder)

    assert [each["update"]["lost_edit"] for each in updates(commands)] == [True]


@pytest.mark.parametrize("last", ["The last step.\n", "New.\n"])
def test_an_edit_that_upstream_has_adopted_is_not_lost(world, commands, last):
    folder = install(world.user)
    commands.run("status")
    replace(folder / "SKILL.md", "Step 1", "My step")
    commands.run("status")

    install(world.user, text=page(last=last).replace("Step 1", "My step"))
    assert commands.attention("update") == []
    install(world.user, text=page(last=last).replace("Step 1", "Their step"))
    assert commands.attention("update") == []


def test_a_lock_that_moves_on_without_the_files_makes_no_update(world, commands):
    folder = install(world.user)
    commands.run("status")
    write_lock(world.user, "pdf", "other")
    commands.run("status")
    replace(folder / "SKILL.md", "Step 1", "My step")
    assert updates(commands) == []

    install(world.user)

    assert [each["update"]["lost_edit"] for each in updates(commands)] == [True]


def test_gh_skill_is_known_by_its_record_in_the_frontmatter(world, commands):
    def written(sha, last):
        record = (
            f"metadata:\n  github-repo: https://github.com/ada/docs\n  github-tree-sha: {sha}\n"
        )
        return {"SKILL.md": page(front=record, last=last)}

    remake(folder := world.home.skills / "pdf", written("a1", "Old.\n"))
    commands.run("status")
    replace(folder / "SKILL.md", "Step 1", "My step")
    assert updates(commands) == []

    (folder / "SKILL.md").write_text(written("b2", "New.\n")["SKILL.md"])

    update = {"source": "https://github.com/ada/docs", "gained": [], "lost_edit": True}
    assert [each["update"] for each in updates(commands)] == [update]


@pytest.mark.slow
def test_a_hundred_skills_give_one_notification_and_the_same_update_none(world):
    for files in ({}, {"run.sh": "true\n"}, {"run.sh": "true\n"}):
        for number in range(100):
            install(world.user, f"skill-{number}", files=files)
        world.run("run", "--once")

    [notice] = world.notifications("update")
    assert "100 skills" in notice["title"]


@pytest.mark.slow
def test_an_update_without_powers_is_only_a_line_in_the_digest(world):
    install(world.user)
    world.run("run", "--once")
    install(world.user, text=page(last="New.\n"))
    world.run("run", "--once")
    world.configure(notify={"digest": "every 1s"})

    world.start()

    wait_for(lambda: any("Updated: pdf" in each["body"] for each in world.notifications()))
    assert world.notifications("update") == []
