"""Kills and full disks while a skill, a registry or a log is written."""

import json
import signal
import sys

import pytest

from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.base.temporary import temporary_in
from skillwarden.handlers.changes import registry_edit
from skillwarden.handlers.changes.record import Verdict
from support.evidence import record_here
from support.homes import write_skill
from support.trees import tree

# The real command, killed just before the audited call whose arguments hold the given text.
KILLED_AT = """
import os, sys
from skillwarden.daemon.cli import main
event, text = sys.argv.pop(1), sys.argv.pop(1)
sys.addaudithook(lambda name, args: name == event and text in str(args) and os.kill(os.getpid(), 9))
main()
"""


def run_killed(world, event, text, *arguments):
    usual, world.command = world.command, [sys.executable, "-c", KILLED_AT, event, text]
    world.run(*arguments, status=-signal.SIGKILL)
    world.command = usual


def leftovers(world):
    return list(world.user.rglob(".skillwarden*"))


def record_in_process(world, note=""):
    record_here(world, "pdf", Verdict("ok", note))


def test_the_next_command_rolls_a_killed_promotion_back(world, trial, commands):
    installed = write_skill(world.home.skills, "pdf", "The old one.") / "SKILL.md"
    (trial / "notes.md").write_text("New")
    old = tree(world.home.skills)
    run_killed(world, "os.rename", str(installed), "promote", "pdf", "--yes")
    assert world.home.entry("pdf")["source_repo"] == "local"
    world.home.record("pdf")

    assert "`promote` was interrupted" in commands.run("status")

    entry = world.home.entry("pdf")
    assert (entry["source_repo"], len(entry["feedback_history"])) == ("workspace", 3)
    assert (tree(world.home.skills), leftovers(world)) == (old, [])


def test_a_temporary_file_is_cleared_only_once_its_writer_is_gone(world, trial):
    with temporary_in(world.home.path) as temporary:
        temporary.write_text("half")
        record_in_process(world)
        assert temporary.exists()

    record_in_process(world)
    assert not temporary.exists()


def test_a_registry_is_never_written_past_its_limit(world, trial, monkeypatch):
    registry = world.home.read() | {"foreign": [[0]] * 1000}
    world.home.registry.write_text(json.dumps(registry, separators=(",", ":")))
    limit = world.home.registry.stat().st_size + 1000
    monkeypatch.setattr(registry_edit, "REGISTRY_LIMIT", limit)

    record_in_process(world)
    with pytest.raises(WardenError, match=r"would pass the limit(.|\n)*is in the log"):
        record_in_process(world, note="long" * 500)

    assert world.home.registry.stat().st_size <= limit
    assert len(world.home.entry("pdf")["feedback_history"]) == 3


def room_for(size):
    # Python would leave its bytecode files cut short.
    return "env", "PYTHONDONTWRITEBYTECODE=1", "prlimit", f"--fsize={size}"


def test_with_no_room_for_the_registry_it_says_that_the_log_has_the_verdict(world, trial):
    world.home.write(world.home.read() | {"foreign": "x" * 5000})

    said = world.run("record", "pdf", "--verdict", "ok", status=2, under=room_for(4000)).stderr

    assert f"{world.home.registry}: File too large" in said
    assert f"is in the log, {world.home.log}" in said
    assert leftovers(world) == []
    world.run("doctor", "--repair", "--yes", status=(0, 1))
    assert len(world.home.entry("pdf")["feedback_history"]) == 3


def test_with_no_room_for_the_log_no_half_line_stays(world, trial):
    before = world.home.log.read_bytes()
    cramped = room_for(len(before) + 20)

    said = world.run("record", "pdf", "--verdict", "ok", status=2, under=cramped).stderr

    assert f"{world.home.log}: File too large" in said
    assert "was not recorded" in said
    assert world.home.log.read_bytes() == before
