"""Every command that only reads gives current answers when nothing at all can be written."""

import json
import subprocess
import sys
import tarfile

import pytest

from support.agents import require_bubblewrap
from support.conversations import Conversation
from support.homes import CASES, write_skill

READ_ONLY = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--remount-ro", "/dev"]
# Their output is the same as where they can write.
SAME = [
    *("list", "list --json", "list pdf", "list --unused", "usage --json", "usage --missed"),
    *("check --json", "check pdf", "evaluate", "diff pdf", "simulate merge", "suite list"),
    *("simulate --conflicts", "trigger --heuristic pdf --query merge --expected true"),
    *("undo --list", "workspace list", "withdraw pdf --list", "status --all"),
    *("fix --dry-run", "disable --dry-run zip"),
]
# Theirs has the present time, or says what can be written.
OTHERS = [
    "status --json",
    "history pdf --json",
    "history",
    "refine pdf",
    "doctor",
    "service status",
]
WRITING = ["record pdf --verdict ok", "snooze pdf", "report", "usage --reread", "integrate --yes"]
# One process runs them all, which is much quicker.
RUNNER = """
import json, sys
from click.testing import CliRunner
from skillwarden.daemon.cli import skillwarden

run = lambda words: CliRunner().invoke(skillwarden, words, catch_exceptions=False)
results = {each: run(each.split()) for each in sys.argv[1:]}
print(json.dumps({each: [r.exit_code, r.output] for each, r in results.items()}))
"""


def run_all(world, commands, under=()):
    command = [*under, sys.executable, "-c", RUNNER, *commands]
    return json.loads(subprocess.check_output(command, env=world.env, cwd=world.user))


def none(world):
    # Enough for the checks to spread over processes.
    for number in range(40):
        write_skill(world.home.skills, f"skill-{number}", f"Does task{number}. Use for a job.")


def current(world):
    world.run("status")


def of_a_live_daemon(world):
    world.start().wait_for_event("checked")


def of_a_killed_daemon_without_its_index(world):
    daemon = world.start()
    daemon.wait_for_event("checked")
    daemon.kill()
    (world.state / "state.db-shm").unlink()
    assert (world.state / "state.db-wal").stat().st_size


def of_the_last_release(world):
    with tarfile.open(CASES / "state-2.tar.gz") as archive:
        [saved] = [each for each in archive if each.name.endswith("/state.db")]
        saved.name = "state.db"
        archive.extract(saved, world.state, filter="data")


@pytest.mark.slow
@pytest.mark.parametrize(
    "state",
    [none, current, of_a_live_daemon, of_a_killed_daemon_without_its_index, of_the_last_release],
)
def test_reading_works_and_writing_says_what_to_do(world, state):
    require_bubblewrap()
    pdf = write_skill(world.home.skills, "pdf", "Merges PDF files. Use when asked to merge PDFs.")
    world.home.register("pdf", "remote")
    world.home.record("pdf", "broken", "It lost a page")
    state(world)
    (pdf / "SKILL.md").write_text("No frontmatter")
    write_skill(world.home.skills, "zip", "Merges archives. Use when asked to merge them.")
    has_daemon = state is of_a_live_daemon
    if not has_daemon:
        tide = write_skill(world.project / ".github/skills", "tide")
        Conversation(world.home.path, world.project).use(tide)

    shown = run_all(world, [*SAME, *OTHERS, *WRITING], under=READ_ONLY)

    assert json.loads(shown["status --json"][1])["todo"][0]["health"] == "broken"
    assert json.loads(shown["history pdf --json"][1])[0]["current"]
    assert shown["refine pdf"][0] == shown["history"][0] == 0
    assert "It lost a page" in shown["refine pdf"][1]
    assert "cannot be written" in shown["doctor"][1]
    assert "Watches" in shown["doctor"][1]
    for command in WRITING:
        assert shown[command][0] == 2
        assert "outside the sandbox" in shown[command][1], command
    # A daemon goes on writing reports and versions meanwhile.
    compared = ["list --json", "check --json"] if has_daemon else SAME
    assert {each: shown[each] for each in compared} == run_all(world, compared)
    assert has_daemon or "tide" in shown["usage --json"][1]
    assert [each for each in SAME if "read-only" in shown[each][1].lower()] == []
