"""Suites through the real agent CLIs, against a scripted model."""

import pytest

from skillwarden.daemon.store.spending import SpendingRecords
from skillwarden.daemon.store.state import writing
from skillwarden.daemon.store.suites import SuiteRecords
from support.agents import AGENTS, connect_world
from support.model_api import fail, read_file, say, write_file

pytestmark = pytest.mark.slow

REPORT_PATH = "project/.docstore/sync-report.md"
REPORT = "## UNDOCUMENTED\n- `addItem` has no docs\n## BROKEN_REF\n- `cart_v1.ts` is gone\n"


@pytest.fixture
def claude(world, sample, api):
    connect_world(world, "claude", api)
    (sample.truths / "clean-project.json").unlink()
    (sample.fixtures / "clean-project").rename(world.root / "unused")
    sample.configure(command=None)


def error_of(world):
    return world.json("suite", "run", status=2)["suites"][0]["fixtures"][0]["details"][0]["error"]


def run_unattended(world):
    """One pass of a daemon for which the suite is due. Returns whether it ran."""
    with writing(world.state) as database:
        if memory := SuiteRecords(database).memories.get(name="sync"):
            memory.last_run = None
            SuiteRecords(database).memories.put(memory, name="sync")
    return '"suite_finished"' in world.run("run", "--once").stderr


@pytest.mark.parametrize("agent", AGENTS)
def test_a_suite_passes_through_each_cli(world, sample, api, agent):
    connect_world(world, agent, api)
    sample.configure(command=None, runner=agent)
    api.script(write_file(REPORT_PATH, REPORT))

    [suite] = world.json("suite", "run")["suites"]

    assert (suite["verdict"], suite["runner"], suite["usage"]["agent_runs"]) == ("PASS", agent, 1)
    assert "Use the sync skill" in api.requests[0].prompt
    assert "mismatch-project" not in api.requests[0].text
    if agent == "claude":
        assert suite["usage"]["cost_usd"] > 0


@pytest.mark.usefixtures("claude")
class TestWithClaude:
    def test_a_denied_write_is_an_error_with_its_remedy(self, world, api):
        api.script(write_file("/var/tmp/sync-report.md", REPORT))

        assert "was denied" in error_of(world)

    def test_reaching_for_the_ground_truth_voids_the_run(self, world, sample, api):
        truth = sample.truths / "mismatch-project.json"
        api.script(read_file(str(truth)), write_file(REPORT_PATH, REPORT))

        assert "reached for the ground truth" in error_of(world)

    def test_a_failed_login_is_not_tried_for_every_run(self, world, sample, api):
        sample.configure(command=None, runs=10, parallel=1)
        api.script(fail(401))

        [suite] = world.json("suite", "run", status=2)["suites"]

        assert suite["usage"]["agent_runs"] == 1

    def test_a_judge_that_gives_no_answer_is_an_error(self, world, sample, api):
        report = "printf '## BROKEN_REF\\n- Something is off\\n' > {report}"
        sample.configure(command=["sh", "-c", report], judge="claude")
        api.script(say("I would rather not."))

        assert "claude" in error_of(world)

    @pytest.mark.parametrize(
        ("caps", "remedy"),
        [({"daily_runs": 1}, "agents.daily_runs"), ({"daily_cost_usd": 0.009}, "daily_cost_usd")],
    )
    def test_the_daily_cap_outlasts_a_restart(self, world, sample, api, caps, remedy):
        sample.configure(top={"agents": caps}, command=None, schedule="every 1h")
        api.script(write_file(REPORT_PATH, REPORT))

        assert [run_unattended(world) for _ in range(3)] == [True, False, False]
        [held] = world.notifications("health")
        assert remedy in held["body"]

        with writing(world.state) as database:
            spending = SpendingRecords(database).latest.get()
            spending.day = "2000-01-01"
            SpendingRecords(database).latest.put(spending)
        assert run_unattended(world)

    def test_repeated_errors_pause_unattended_runs_until_one_by_hand_works(
        self, world, sample, api
    ):
        sample.configure(
            top={"agents": {"pause_after_errors": 2}}, command=None, schedule="every 1h"
        )
        api.script(fail(401))

        assert [run_unattended(world) for _ in range(3)] == [True, True, False]
        assert [each["kind"] for each in world.notifications()] == ["suite", "health"]

        api.script(write_file(REPORT_PATH, REPORT))
        world.run("suite", "run")
        assert run_unattended(world)
