"""Each real installer updates an edited skill beside the real daemon and desktop."""

import json
import subprocess

import pytest

from support.agents import PROGRAMS, agent_environment, require_agent
from support.git_server import commit, serving
from support.programs import wait_for
from support.updates import page, remake, replace

# `skills` needs a newer Node.js than the agents do, which .ci/run puts here if it has to.
NODE = PROGRAMS.parents[2] / "node/bin"
STEPS = {
    "skills": (["add {url} -g -y -a claude-code codex"], ["update -g -y"]),
    "claude": (
        ["plugin marketplace add {url}", "plugin install kit@docks"],
        ["plugin marketplace update", "plugin update kit@docks"],
    ),
    "codex": (
        ["plugin marketplace add {url}", "plugin add kit@docks"],
        ["plugin marketplace upgrade"],
    ),
    "copilot": (
        ["plugin marketplace add {url}", "plugin install kit@docks"],
        ["plugin update kit@docks"],
    ),
}


def publish(repository, version, files):
    index = {"name": "docks", "owner": {"name": "Ada"}}
    index["plugins"] = [{"name": "kit", "source": "./kit"}]
    remake(repository / ".claude-plugin", {"marketplace.json": json.dumps(index)})
    manifest = json.dumps({"name": "kit", "version": version})
    remake(repository / "kit/.claude-plugin", {"plugin.json": manifest})
    remake(repository / "kit/skills/pdf", files)
    remake(repository / "kit/skills/other", {"SKILL.md": page("other")})
    commit(repository)


@pytest.mark.slow
@pytest.mark.parametrize("installer", STEPS)
def test_an_overwritten_edit_pops_up_once_and_fix_brings_it_back(world, api, screen, installer):
    require_agent(installer)
    agent = "claude" if installer == "skills" else installer
    environment = agent_environment(agent, api, world.user) | {"DO_NOT_TRACK": "1"}
    if installer == "skills":
        environment["PATH"] = f"{NODE}:{environment['PATH']}"

    def run(commands):
        for command in commands:
            arguments = [PROGRAMS / installer, *command.format(url=url).split()]
            subprocess.run(
                arguments, env=environment, cwd=world.project, input=b"", check=True, timeout=180
            )

    repository, name = world.root / "docks", "pdf" if installer == "skills" else "kit:pdf"
    publish(repository, "1.0.0", {"SKILL.md": page()})
    with serving(repository) as url:
        run(STEPS[installer][0])
        screen.start()
        daemon = world.start()
        daemon.wait_for_event("version_kept", skill=name)
        [installed] = world.json("history", name)
        replace(world.root / installed["path"] / "SKILL.md", "Step 1.", "My step.")
        daemon.wait_for_event("version_kept", 2, skill=name)

        publish(repository, "1.1.0", {"SKILL.md": page(last="New.\n"), "scripts/go.sh": "true\n"})
        run(STEPS[installer][1])

    notice = world.wait_for_notification("update")
    assert notice["title"] == f"{name}: an update overwrote your edit"
    assert "scripts/go.sh" in notice["body"]
    wait_for(lambda: notice["title"] in [popup.summary for popup in screen.shown()])

    result = world.json("fix", "--yes")
    assert result["left"] == []
    [fixed] = result["fixed"]
    merged = next(world.root / each for each in fixed["files"] if each.endswith("SKILL.md"))
    assert merged.read_text() == page(last="New.\n").replace("Step 1.", "My step.")
    assert (".agents" in merged.parts) or merged.parents[2] == world.user / f".{installer}"
    assert "update" not in [each["kind"] for each in world.json("status")["attention"]]

    world.run("undo", "--yes")
    assert not merged.exists() or merged.read_text() == page(last="New.\n")
    assert "update" in [each["kind"] for each in world.json("status")["attention"]]
    assert world.notifications("update") == [notice]
    assert [popup.summary for popup in screen.shown()].count(notice["title"]) == 1
