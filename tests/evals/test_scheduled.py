"""What the daemon tells of task evals."""

import pytest

from skillwarden.daemon.store.state import writing
from skillwarden.daemon.store.suites import SuiteRecords


@pytest.fixture
def rerun(world):
    def rerun():
        """The notifications of one pass of a daemon for which the suite is due."""
        with writing(world.state) as database:
            if memory := SuiteRecords(database).memories.get(name="notes"):
                memory.last_run = None
                SuiteRecords(database).memories.put(memory, name="notes")
        count = len(world.notifications())
        assert '"suite_finished"' in world.run("run", "--once").stderr
        return [f"{each['title']}\n{each['body']}" for each in world.notifications()[count:]]

    return rerun


@pytest.mark.slow
def test_a_skill_that_gets_worse_is_announced_once_although_it_still_passes(evals, rerun):
    evals.write_cases(3, *({"type": "contains", "value": word} for word in "abc"))
    evals.advise("a b c")
    evals.configure(schedule="every 1h")
    assert rerun() == []

    evals.advise("a b")

    [worse] = rerun()
    assert "has got worse\nIts pass rate fell from 100% to 66.7%" in worse
    assert "The skill's content changed" in worse
    assert rerun() == []


@pytest.mark.slow
def test_a_runner_that_catches_up_makes_the_skill_unnecessary(evals, rerun):
    evals.configure(schedule="every 1h")
    assert rerun() == []

    evals.configure("echo good > out.txt", schedule="every 1h")

    [news] = rerun()
    assert "may no longer be needed" in news
    assert "from 0% to 100%" in news
    assert rerun() == []
