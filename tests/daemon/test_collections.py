"""Collections that are read whole still show every write."""

from skillwarden.daemon.store.collection import Collection
from skillwarden.daemon.store.state import updating_if_possible


def test_reading_whole_shows_its_own_writes(tmp_path):
    with updating_if_possible(tmp_path) as database, database.reading_whole():
        numbers = Collection(database, "numbers", int)
        assert numbers.get(name="a") is None

        numbers.put(1, name="a")
        assert numbers.get(name="a") == 1

        numbers.delete(name="a")
        assert numbers.within() == {}


def test_a_transaction_sees_what_another_process_wrote_meanwhile(tmp_path):
    with updating_if_possible(tmp_path) as ours, updating_if_possible(tmp_path) as theirs:
        numbers = Collection(ours, "numbers", int)
        with ours.reading_whole():
            assert numbers.get(name="a") is None
            Collection(theirs, "numbers", int).put(1, name="a")

            with ours.transaction():
                assert numbers.get(name="a") == 1
