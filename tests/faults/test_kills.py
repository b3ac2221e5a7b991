"""SIGKILL at random moments, beside an undisturbed daemon on the same home."""

import random
import threading
import time
from collections import Counter

import pytest

from skillwarden.daemon.attention.concerns import BURST
from skillwarden.daemon.config.settings import Config
from skillwarden.daemon.services.evidence import StoredEvidence
from skillwarden.daemon.store.concerns import ConcernTable
from skillwarden.daemon.store.state import reading
from skillwarden.handlers.catalog.homes import homes_at
from skillwarden.handlers.catalog.library import Library
from support.programs import wait_for
from support.world import World

KILLS = 50
# More could be told in one summary, which names only some.
SKILLS = [f"skill-{number}" for number in range(BURST)]


def final_state(world, home):
    """Returns the evaluations and the concerns, from the database alone."""
    library = Library(homes_at([home.path]), [])
    with reading(world.state) as database:
        concerns = {(each.kind, each.skill) for each in ConcernTable(database).all()}
        skills = StoredEvidence(Config(path=world.config), library, database).snapshot().skills
        return {each.name: each.evaluation for each in skills}, concerns


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_fifty_kills_lose_nothing_and_repeat_nothing(world, tmp_path_factory):
    chance, verdicts = random.Random(7), random.Random(8)
    home, recorded, done = world.home, Counter(), threading.Event()
    for name in SKILLS:
        home.register(name, "local" if name == SKILLS[-1] else "workspace")

    def stream():
        while not done.wait(0.01):
            name = verdicts.choice(SKILLS)
            # Some skills only ever get ok, and so end up ready to promote.
            choices = ["ok"] if name in SKILLS[:2] else ["ok", "needs-improvement", "broken"]
            home.record(name, verdicts.choice(choices), f"note {recorded.total()}")
            recorded[name] += 1

    with World(tmp_path_factory.mktemp("calm")) as calm:
        calm.configure(watch={"agent_homes": [home.path]})
        world.run("run", "--once")
        undisturbed = calm.start()
        writer = threading.Thread(target=stream)
        writer.start()
        try:
            start_up = 0.5
            for number in range(KILLS):
                # One in three dies around the end of its start, when it is catching up.
                started = time.monotonic()
                daemon = world.start(ready=number % 3 < 2)
                if number % 3 < 2:
                    start_up = time.monotonic() - started
                time.sleep(
                    chance.uniform(0, 0.1) if number % 3 < 2 else start_up * chance.uniform(0.7, 1)
                )
                daemon.kill()
        finally:
            done.set()
            writer.join()
        world.run("run", "--once")

        evaluations, concerns = final_state(world, home)
        wait_for(lambda: final_state(calm, home) == (evaluations, concerns))
        undisturbed.stop()

    assert {name: each.metrics.total_executions for name, each in evaluations.items()} == recorded
    notifications = world.notifications()
    assert {kind for kind, _ in concerns} == {"promote", "refine"}
    assert concerns <= {(each["kind"], each["skill"]) for each in notifications}
    lines = (world.state / "notifications.jsonl").read_bytes().splitlines()
    assert len({each["id"] for each in notifications}) == len(lines)
    assert (
        max(Counter(each["skill"] for each in notifications if each["kind"] == "promote").values())
        == 1
    )
