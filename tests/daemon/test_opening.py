"""Many processes and threads that open one database at the same moment."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

from skillwarden.daemon.store.state import SCHEMA_VERSION, reading, writing

OPENERS = 6


def test_writers_and_readers_that_all_find_no_database_share_one(tmp_path):
    state = tmp_path / "state"
    together = threading.Barrier(OPENERS)

    def open_it(number):
        together.wait()
        if number % 3:
            with writing(state) as database:
                database.execute("INSERT INTO outbox (channel, body) VALUES ('file', '')")
        else:
            with reading(state) as database:
                database.execute("SELECT skill FROM uses")

    with ThreadPoolExecutor(OPENERS) as pool:
        for _ in range(20):
            list(pool.map(open_it, range(OPENERS)))
            with reading(state) as database:
                assert database.execute("SELECT count(*) FROM outbox").fetchone() == (4,)
                assert database.execute("PRAGMA user_version").fetchone() == (SCHEMA_VERSION,)
            shutil.rmtree(state)
