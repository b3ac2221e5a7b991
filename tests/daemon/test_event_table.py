import tracemalloc
from contextlib import closing

import pytest

from skillwarden.daemon.store import events
from skillwarden.daemon.store.events import EventTable
from skillwarden.daemon.store.state import open_database
from skillwarden.handlers.feedback.events import Event


@pytest.fixture
def database(tmp_path):
    with closing(open_database(tmp_path)) as database:
        yield database


def event(key, skill):
    return Event(key, skill, 0.0, "ok", "", None, None, ())


@pytest.mark.parametrize("store", [EventTable.add, EventTable.replace])
def test_an_event_repeated_far_apart_is_stored_once(database, store):
    table = EventTable(database, "home")
    assert store(table, (event(key % 12_000, "pdf") for key in range(24_000))) == {"pdf"}
    assert [each.key for each in table.of("pdf")] == list(range(12_000))


def test_appending_to_many_skills_takes_the_memory_of_one(database):
    def peak_of_appending_to(count):
        table = EventTable(database, f"home of {count}")
        skills = [f"skill-{number}" for number in range(count)]
        table.replace(event(key, skill) for skill in skills for key in range(1000))
        tracemalloc.start()
        try:
            assert table.add(event(1000, skill) for skill in skills) == set(skills)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_of_appending_to(50) < 2 * peak_of_appending_to(1)


def test_a_long_append_decodes_what_is_stored_only_once(database, monkeypatch):
    table = EventTable(database, "home")
    table.add([event(-1, "pdf")])
    decode, bodies = events._decode, []
    monkeypatch.setattr(events, "_decode", lambda body: bodies.append(body) or decode(body))

    table.add(event(key, "pdf") for key in range(45_000))

    assert len(bodies) == 1
