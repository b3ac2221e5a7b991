"""Collections that are read whole still show every write."""

from skillwarden.daemon.store.collection import Collection
from skillwarden.daemon.store.state import updating_if_possible
from skillwarden.handlers.messages import Message, message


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


def test_a_secret_in_a_stored_message_is_masked(tmp_path):
    secret = "Zq8vLm2Xw9Rt4Kp7"
    with updating_if_possible(tmp_path) as database:
        causes = Collection(database, "causes", Message)
        causes.put(message("files.unreadable", path="a", cause=f'{{"api_key":"{secret}"}}'))

        assert secret not in str(causes.get())
        assert "api_key" in str(causes.get())
