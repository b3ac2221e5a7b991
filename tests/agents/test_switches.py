"""The real CLIs no longer offer a skill that is switched off, and send as much less as is said."""

import json
import os
import pty
import re
import signal
import subprocess
import termios
import threading
from contextlib import suppress

import pytest

from skillwarden.handlers.agents.registry import AGENTS as REGISTRY
from support.agents import AGENTS, ALL_AGENTS, agent_environment, say_hello
from support.homes import write_skill
from support.plugins import install_kit, write_json
from support.programs import wait_for

pytestmark = pytest.mark.slow
LONG = "Plots the tides of one harbour. Use when asked about high or low water. " * 4
KIT = "kit@shop"


def shown(request):
    return request.text + json.dumps(request.body.get("tools"))


def offered(text, names):
    # Gemini CLI also draws the project's folders as a tree.
    return [name for name in names if name in text.replace(f"─{name}", "")]


@pytest.mark.parametrize("agent", ALL_AGENTS)
def test_off_and_on_again(agent, api, world, commands, monkeypatch, tmp_path):
    environment = agent_environment(agent, api, world.user) | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    record, project = REGISTRY[agent], world.project
    subprocess.run(["git", "init", "-q", project], check=True)
    monkeypatch.chdir(project)
    names = ["own-skill", "stays-on"]
    for name in names:
        write_skill(record.usual_home() / "skills", name, LONG)
    # Only interactive use heeds a project's list in Copilot CLI.
    if agent != "copilot":
        names.append(
            write_skill(project / record.project_folders[0] / "skills", "local-skill").name
        )
    if agent in AGENTS:
        names.append("plugin-skill")
        install_kit(agent, world.user, ["plugin-skill"])
    going = [name for name in names if name != "stays-on"]

    def hello():
        return shown(say_hello(agent, project, environment, api, tmp_path.parent / "agent-cache"))

    before = hello()
    result = json.loads(commands.run("disable", *going, "--agent", agent, "--yes", "--json"))
    if agent in AGENTS:
        install_kit(agent, world.user, ["plugin-skill"], "1.1.0")
    after = hello()
    commands.run("enable", *going, "--agent", agent, "--yes")

    assert offered(before, names) == names
    assert (len(result["switched"]), result["left"]) == (len(going), [])
    assert offered(after, names) == ["stays-on"]
    assert result["tokens_saved"] == pytest.approx((len(before) - len(after)) / 4, rel=0.1)
    assert offered(hello(), names) == names


@pytest.mark.parametrize("agent", ["claude", "copilot"])
def test_the_saving_is_what_an_overfull_listing_really_loses(agent, api, world, commands, tmp_path):
    environment = agent_environment(agent, api, world.user)
    count = 100 if agent == "claude" else 45
    for number in range(count):
        write_skill(world.user / f".{agent}/skills", f"skill-{number:02}", LONG)
    going = [f"skill-{number:02}" for number in range(count // 4)]
    options = ["--name-only"] if agent == "claude" else []

    cache = tmp_path.parent / "agent-cache"
    before = shown(say_hello(agent, world.project, environment, api, cache))
    result = json.loads(commands.run("disable", *going, *options, "--yes", "--json"))
    after = shown(say_hello(agent, world.project, environment, api, cache))

    assert result["tokens_saved"] == pytest.approx((len(before) - len(after)) / 4, rel=0.1)
    assert result["tokens_saved"] < len(going) * len(LONG) / 4 / 2


def test_a_projects_skill_goes_off_in_interactive_copilot(api, world, commands, monkeypatch):
    environment = agent_environment("copilot", api, world.user) | {"TERM": "xterm-256color"}
    subprocess.run(["git", "init", "-q", world.project], check=True)
    write_json(world.home.path / "config.json", {"trustedFolders": [str(world.project)]})
    write_skill(world.project / ".github/skills", "local-skill")
    for name in ("own-skill", "stays-on"):
        write_skill(world.home.skills, name)
    (below := world.project / "src").mkdir()
    monkeypatch.chdir(below)
    assert "`copilot -p` ignores it" in commands.run("disable", "local-skill", "own-skill", "--yes")

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (40, 120))

    def drain():
        with suppress(OSError):
            while os.read(screen, 65536):
                pass

    command = ["copilot", "-i", "Hello", "--no-auto-update", "--disable-builtin-mcps"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(command, env=environment, start_new_session=True, **streams) as process:
        os.close(terminal)
        threading.Thread(target=drain, daemon=True).start()
        try:
            text = wait_for(
                lambda: next((r.text for r in api.requests if "stays-on" in r.text), None)
            )
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    os.close(screen)

    assert offered(text, ["local-skill", "own-skill", "stays-on"]) == ["stays-on"]


@pytest.mark.parametrize("agent", ["codex", "copilot"])
def test_only_a_trusted_project_switches_a_plugin_off(agent, api, world, tmp_path):
    environment, project = agent_environment(agent, api, world.user), world.project
    subprocess.run(["git", "init", "-q", project], check=True)
    install_kit(agent, world.user, ["plugin-skill"])
    write_json(project / ".github/copilot/settings.json", {"enabledPlugins": {KIT: False}})
    (project / ".codex").mkdir()
    (project / ".codex/config.toml").write_text(f'[plugins."{KIT}"]\nenabled = false\n')

    def is_offered():
        sent = say_hello(agent, project, environment, api, tmp_path.parent / "agent-cache").text
        return "plugin-skill" in sent, bool(world.json("list", "--agent", agent, cwd=project))

    assert is_offered() == (True, True)
    if agent == "codex":
        with (world.user / ".codex/config.toml").open("a") as config:
            config.write(f'\n[projects."{project}"]\ntrust_level = "trusted"\n')
    else:
        state = world.home.path / "config.json"
        known = json.loads(re.sub(r"(?m)^//.*", "", state.read_text()))
        write_json(state, known | {"trustedFolders": [str(project)]})
    assert is_offered() == (False, False)
