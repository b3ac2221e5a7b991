"""Each real CLI against a scripted model: from a use to a promotion, and running `record`."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support.agents import AGENTS, PROGRAMS, agent_environment
from support.homes import AgentHome, write_skill
from support.model_api import run_shell, use_skill
from support.programs import require, wait_for
from support.world import SKILLWARDEN

PROJECT_SKILLS = {
    "claude": ".claude/skills",
    "codex": ".agents/skills",
    "copilot": ".github/skills",
}
HEADLESS = {"claude": ["-p"], "codex": ["exec", "--skip-git-repo-check"], "copilot": ["-p"]}
MAY_LOAD = {
    "claude": ["--allowedTools", "Skill"],
    "codex": ["--sandbox", "danger-full-access"],
    "copilot": [],
}
DOC = Path(__file__).parents[2] / "docs/verdicts.md"


def converse(world, agent, environment, options=()):
    subprocess.run(
        [PROGRAMS / agent, *HEADLESS[agent], "When is high tide?", *options],
        env=environment,
        cwd=world.project,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=100,
        check=True,
    )


@pytest.mark.slow
@pytest.mark.parametrize("agent", AGENTS)
def test_two_uses_and_two_clicks_make_a_trial_ready_to_promote(agent, api, world, screen):
    tide = write_skill(world.project / PROJECT_SKILLS[agent], "tide")
    environment = agent_environment(agent, api, world.user)
    api.script(run_shell(f"cat {tide}/SKILL.md") if agent == "codex" else use_skill("tide"))
    world.configure(usage={"ask_after_minutes": 0.01})
    screen.start()
    daemon = world.start()
    daemon.wait_for_event("transcripts_read")

    for count in (1, 2):
        converse(world, agent, environment, MAY_LOAD[agent])
        daemon.wait_for_event("used", count, skill="tide", agent=agent)
        daemon.wait_for_event("asked", count)
        screen.press("OK")
        daemon.wait_for_event("button_done", count)

    wait_for(lambda: any("tide: ready to promote" in each.summary for each in screen.shown()))
    history = AgentHome(world.user / f".{agent}").entry("tide")["feedback_history"]
    assert [each["verdict"] for each in history] == ["ok", "ok"]


def follow_the_doc(agent, home):
    """Writes the file that the doc names, or returns the options that it gives."""
    pattern = rf"^\| {agent}\b[^|]*\| ([^|]*) \| `(.*)` \|$"
    place, text = re.search(pattern, DOC.read_text(), re.I | re.M).groups()
    if not (named := re.search(r"`~/(.+)`", place)):
        return shlex.split(text)[1:]
    (home / named[1]).parent.mkdir(parents=True, exist_ok=True)
    (home / named[1]).write_text(text)
    return []


@pytest.mark.slow
@pytest.mark.parametrize("agent", AGENTS)
def test_the_documented_setting_lets_the_agent_record(agent, api, world):
    write_skill(world.project / PROJECT_SKILLS[agent], "tide")
    environment = agent_environment(agent, api, world.user)
    (world.programs / "skillwarden").symlink_to(SKILLWARDEN)
    environment["PATH"] += f":{world.programs}"
    # Codex runs commands in a login shell, whose PATH comes from here.
    (world.user / ".profile").write_text(f"PATH=$PATH:{world.programs}\n")
    home = AgentHome(world.user / f".{agent}")
    record = run_shell('skillwarden record tide --verdict ok --note "It found the tide"')

    api.script(record)
    converse(world, agent, environment)
    assert api.requests[-1].results
    assert not home.log.exists()

    api.script(record, run_shell("skillwarden snooze tide"))
    converse(world, agent, environment, follow_the_doc(agent, world.user))
    recorded, other = api.requests[-1].results
    assert "feedback recorded" in recorded
    assert [each["note"] for each in home.entry("tide")["feedback_history"]] == [
        "It found the tide"
    ]
    # The doc says that only Copilot's setting lets other subcommands through.
    assert ("popups wait" in other) == (agent == "copilot"), other


@pytest.mark.slow
def test_record_names_the_setting_that_lets_it_out_of_claude_codes_sandbox(api, world):
    require("socat")
    write_skill(world.project / PROJECT_SKILLS["claude"], "tide")
    environment = agent_environment("claude", api, world.user)
    for program in (SKILLWARDEN, shutil.which("socat")):
        (world.programs / Path(program).name).symlink_to(program)
    environment["PATH"] += f":{world.programs}"
    follow_the_doc("claude", world.user)
    file = world.user / ".claude/settings.json"
    documented = json.loads(file.read_text())
    api.script(run_shell("skillwarden record tide --verdict ok"))

    for sandbox, said in (({}, "excludedCommands"), (documented["sandbox"], "feedback recorded")):
        file.write_text(json.dumps(documented | {"sandbox": {"enabled": True, **sandbox}}))
        converse(world, "claude", environment)
        assert said in api.requests[-1].results[0]
    assert len(AgentHome(world.user / ".claude").entry("tide")["feedback_history"]) == 1
