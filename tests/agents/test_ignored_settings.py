"""Claude Code ignores a whole settings file for one mistake, and the catalog follows it."""

import subprocess

import pytest

from support.agents import agent_environment
from support.homes import write_skill

OFF = '"skillOverrides": {"zebra": "off"%s}'
SETTINGS = {
    "sound": ('{%s, "unknownKey": 1}' % (OFF % ', "b": "name-only"'), False),
    "comment": ("// mine\n{%s}" % (OFF % ""), True),
    "trailing comma": ("{%s,}" % (OFF % ""), True),
    "unknown value": ("{%s}" % (OFF % ', "b": "hidden"'), True),
    **{
        key: (f'{{{OFF % ""}, "{key}": {value}}}', True)
        for key, value in {
            "enabledPlugins": '{"a@b": "yes"}',
            "skillListingBudgetFraction": '"0.1"',
            "skillListingMaxDescChars": '"100"',
            "cleanupPeriodDays": '"30"',
            "model": "4",
            "env": "[]",
            "permissions": "[]",
        }.items()
    },
}
each_file = pytest.mark.parametrize(("text", "is_ignored"), SETTINGS.values(), ids=SETTINGS)


@pytest.fixture(autouse=True)
def library(world, text):
    write_skill(world.user / ".claude/skills", "zebra")
    (world.user / ".claude/settings.json").write_text(text)


@each_file
def test_the_catalog_follows_and_says_so(world, is_ignored):
    result = world.run("list", "--agent", "claude", "--json")

    assert ("zebra" in result.stdout) == is_ignored
    assert ("ignores all of ~/.claude/settings.json" in result.stderr) == is_ignored


@pytest.mark.slow
@each_file
def test_the_real_cli_does_the_same(world, api, is_ignored):
    environment = agent_environment("claude", api, world.user)
    arguments = ["claude", "-p", "Hello", "--no-session-persistence"]
    subprocess.run(
        arguments, cwd=world.project, env=environment, input=b"", timeout=100, check=True
    )

    assert ("- zebra" in api.requests[0].text) == is_ignored
