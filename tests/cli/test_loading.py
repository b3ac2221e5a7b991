"""Commands are loaded only when called, and the light ones stay light."""

import re
import subprocess
import sys
from importlib.util import find_spec

import click
import pytest

from skillwarden.daemon.cli import COMMANDS, skillwarden
from support.homes import write_skill

OF_THE_DAEMON = (
    *("apscheduler", "asyncio", "jeepney", "multiprocessing", "structlog", "watchdog"),
    "skillwarden.daemon.process.daemon",
)
HEAVY = (
    *OF_THE_DAEMON,
    *("jinja2", "markdown_it", "snowballstemmer", "tqdm", "wcwidth", "yaml"),
    *(f"skillwarden.handlers.agents.{name}.driver" for name in ("claude", "codex", "copilot")),
    "skillwarden.handlers.agents.runner",
    "skillwarden.handlers.checks.checker",
    "skillwarden.handlers.suites.matching",
    "skillwarden.handlers.triggers.offline",
)


def modules_loaded_by(world, *arguments):
    world.env["PYTHONVERBOSE"] = "1"
    log = world.run(*arguments).stderr
    return set(re.findall(r"(?m)^import '([\w.]+)'", log))


@pytest.mark.parametrize(
    "arguments", [["record", "pdf", "--verdict", "ok"], ["--help"]], ids=lambda a: a[0]
)
def test_a_light_command_loads_nothing_heavy_and_no_other_command(world, arguments):
    write_skill(world.home.skills, "pdf")
    world.home.register("pdf")
    world.home.record("pdf", "broken")
    suite = {"name": "s", "skill": world.project, "command": ["true"], "schedule": "0 3 * * *"}
    world.configure(suite=[suite])

    loaded = modules_loaded_by(world, *arguments)

    commands = {name for name in COMMANDS if f"skillwarden.daemon.cli.{name}" in loaded}
    assert commands == {arguments[0]} - {"--help"}
    assert loaded & set(HEAVY) == set()


def test_the_daemon_leaves_the_heavy_work_and_its_modules_to_workers():
    code = "import sys, skillwarden.daemon.cli.run; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert set(loaded) & set(HEAVY) == set(OF_THE_DAEMON)


def test_checking_a_plain_skill_loads_no_library_that_it_does_not_need(world):
    loaded = modules_loaded_by(world, "check", write_skill(world.home.skills, "pdf"))

    assert "skillwarden.handlers.checks.checker" in loaded
    assert loaded & {"markdown_it", "wcwidth", "importlib.metadata"} == set()


def test_status_on_unchanged_skills_loads_no_checks(world):
    write_skill(world.home.skills, "pdf")
    world.run("status")

    loaded = modules_loaded_by(world, "status")

    assert loaded & set(HEAVY) == {"yaml"}
    assert loaded & {"logging", "statistics", "subprocess"} == set()


def test_each_heavy_name_is_a_module():
    assert [name for name in HEAVY if not find_spec(name)] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_help_describes_a_command_as_the_command_does(name):
    context = click.Context(skillwarden, terminal_width=200)
    command = skillwarden.get_command(context, name)

    rows = [line.split(maxsplit=1) for line in skillwarden.get_help(context).splitlines()]

    assert [command.name, command.help.splitlines()[0]] in rows
