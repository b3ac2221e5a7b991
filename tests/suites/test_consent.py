"""No quota is spent, and nothing runs without a sandbox, unless the person chose that."""

import pytest

from support.homes import write_skill


@pytest.fixture
def no_bubblewrap(world):
    world.install_program("bwrap", "exit 1")


@pytest.fixture
def started(world):
    """A skill with task evals, and the file that a stand-in for Claude Code makes if it starts."""
    cases = write_skill(world.home.skills, "review") / "evals/evals.json"
    cases.parent.mkdir()
    cases.write_text('[{"prompt": "Review this", "assertions": ["It is polite"]}]')
    world.install_program("claude", f"touch {world.root}/started; exit 1")
    return world.root / "started"


def test_a_suite_outside_the_config_needs_an_agent_or_a_yes(world, started):
    refused = world.run("suite", "run", "review", status=2, typed="y\n").stderr
    declined = world.answering("n", "suite", "run", "review")

    assert "uses your quota" in refused
    assert "--agent" in refused
    assert "Start the runs?" in declined.stderr
    assert not (world.reports / "suites").exists()

    world.run("suite", "run", "review", "--agent", "claude", status=2)
    assert (world.reports / "suites/review").exists()


@pytest.mark.usefixtures("no_bubblewrap")
def test_a_bare_trigger_asks_at_a_terminal_and_estimates_without_one(world, started):
    bare = ("trigger", "review", "--query", "Review this", "--runs", 1)

    assert world.json(*bare)["mode"] == "heuristic"
    declined = world.answering("n", *bare)

    assert (declined.returncode, started.exists()) == (2, False)
    assert "1 run of claude, on your quota. --heuristic" in declined.stderr
    world.answering("y", *bare)
    assert started.exists()


@pytest.mark.usefixtures("no_bubblewrap")
def test_a_command_asks_before_it_runs_without_a_sandbox(world, sample):
    assert "bubblewrap does not work" in world.run("suite", "run", status=2).stderr
    assert not sample.reports.exists()

    assert world.answering("y", "suite", "run").returncode == 0
    world.run("suite", "run", "--yes")


@pytest.mark.slow
@pytest.mark.usefixtures("no_bubblewrap")
def test_the_daemon_runs_without_a_sandbox_only_if_the_config_chose_that(world, sample):
    sample.configure(schedule="every 6h")
    daemon = world.start()

    assert 'isolation = "folder"' in world.wait_for_notification("suite")["body"]
    assert daemon.events("suite_started") == []

    sample.configure(schedule="every 6h", isolation="folder")
    daemon.reload()
    daemon.wait_for_event("suite_finished", verdict="PASS")
