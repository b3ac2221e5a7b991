"""A suite's stored errors, and which of them are news."""

import msgspec
import pytest

from skillwarden.daemon.store.state import reading, writing
from skillwarden.daemon.store.suites import SuiteRecords
from skillwarden.handlers.messages import joined, message, set_language
from skillwarden.handlers.suites.status import FixtureStatus, SuiteStatus, is_news, suite_concern

CRASHED = message("suite.command_failed", status=1, said="no such file: /tmp/a")
TIMED_OUT = message("suite.timed_out", seconds=5)


def errored(error):
    return SuiteStatus("/skills/sync", 1.0, "hash", {"fixture": FixtureStatus("ERROR", error)})


@pytest.mark.parametrize(
    ("before", "now", "news"),
    [
        (CRASHED, message("suite.command_failed", status=2, said="Other words."), False),
        (CRASHED, TIMED_OUT, True),
        (joined([CRASHED]), joined([TIMED_OUT]), True),
        (joined([str(TIMED_OUT)]), TIMED_OUT, False),
    ],
    ids=["other details", "another cause", "another cause, wrapped", "stored as words"],
)
def test_an_error_is_news_only_for_a_new_cause(before, now, news):
    assert is_news(errored(now), errored(before)) == news


def test_a_stored_error_follows_a_switch_of_language_and_is_no_news(world):
    with writing(world.state) as database:
        SuiteRecords(database).statuses.put(errored(TIMED_OUT), name="sync")
    english = str(TIMED_OUT)

    set_language("ja")
    with reading(world.state) as database:
        stored = SuiteRecords(database).statuses.get(name="sync")

    assert str(stored.parts["fixture"].error) == str(TIMED_OUT) != english
    assert str(TIMED_OUT) in str(suite_concern("sync", stored, None, "").reason)
    assert not is_news(errored(TIMED_OUT), stored)


def test_a_result_is_stored_under_the_name_verdict():
    assert msgspec.convert({"verdict": "FAIL"}, FixtureStatus).result == "FAIL"
