"""OpenCode's live SQLite file is read incrementally, and nothing beside it is written."""

import json
import sqlite3
from contextlib import closing

import pytest

from skillwarden.handlers.agents.opencode import database
from skillwarden.handlers.usage.excerpts import prompt_at, script_error
from skillwarden.handlers.usage.tail import read_chunk
from support.homes import CASES
from support.programs import wait_for
from support.transcripts import unpack


@pytest.fixture
def file(world):
    unpack(CASES / "transcripts/opencode-script-failed.json", world.root)
    world.env["HOME"] = str(world.root / "home")
    world.state = world.root / "home/.local/state/skillwarden"
    return world.root / "home/.local/share/opencode/opencode.db"


@pytest.fixture
def live(file):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("SELECT * FROM part").fetchall()
        yield connection


def add(live, number, role, *parts, **message):
    [(session,)] = live.execute("SELECT id FROM session")
    time = 1_798_705_000_000 + number
    data = json.dumps({"role": role, "time": {"created": time}, "modelID": "mock", **message})
    row = (f"msg_z{number}", session, time, time, data)
    live.execute("INSERT OR REPLACE INTO message VALUES (?, ?, ?, ?, ?)", row)
    for index, part in enumerate(parts):
        row = (f"prt_z{number}{index}", f"msg_z{number}", session, time, time, json.dumps(part))
        live.execute("INSERT OR REPLACE INTO part VALUES (?, ?, ?, ?, ?, ?)", row)


def text(words):
    return {"type": "text", "text": words}


def load(world, status="completed"):
    folder = str(world.root / "home/.config/opencode/skills/knot-guide")
    state = {"status": status, "metadata": {"name": "knot-guide", "dir": folder}}
    state["time"] = {"start": 1_798_705_000_002}
    return {"type": "tool", "tool": "skill", "callID": "call_1", "state": state}


def read_on(file, cursor=None):
    [session] = database.stamps(file)
    return read_chunk("opencode", f"{file}/{session}", cursor, 1 << 20)


def uses(world):
    return {each["name"]: each["uses"] for each in world.json("usage") if each["uses"]}


def state_of(folder):
    # Opening a file here would release this process's locks on the database.
    return {each.name: (each.stat().st_size, each.stat().st_mtime_ns) for each in folder.iterdir()}


@pytest.mark.parametrize("is_running", [True, False])
def test_no_file_is_made_or_changed(world, file, live, is_running):
    add(live, 1, "user", text("Which knot?"))
    add(live, 2, "assistant", load(world))
    if not is_running:
        live.close()
    before = state_of(file.parent)

    assert uses(world) == {"tide-table": 1, "knot-guide": 1}
    assert state_of(file.parent) == before
    assert len(before) == (3 if is_running else 1)


def test_only_new_rows_are_read_and_a_row_may_change_in_place(world, file, live):
    first = read_on(file)
    add(live, 1, "user", text("Which knot?"))
    add(live, 2, "assistant", load(world, "running"))
    running = read_on(file, first.after)
    add(live, 2, "assistant", load(world), error={"name": "MessageAbortedError"})
    ended = read_on(file, running.after)

    assert not running.observed.uses
    [use] = ended.observed.uses.values()
    assert (use.name, use.trouble, use.started_by) == ("knot-guide", "interrupted", "model")
    assert ended.size < first.size / 4
    assert read_on(file, ended.after) is None
    assert prompt_at("opencode", use.request) == "Which knot?"
    assert script_error(list(first.observed.uses.values())) == "no such port"


def test_reading_goes_on_after_undo(world, file, live):
    add(live, 1, "user", text("Hello there"))
    add(live, 2, "assistant", text("Hello"))
    cursor = read_on(file).after
    for table in ("part", "message"):
        live.execute(f"DELETE FROM {table} WHERE id LIKE '%_z%'")
    add(live, 3, "user", text("Which knot?"))
    add(live, 4, "assistant", load(world))

    assert [use.name for use in read_on(file, cursor).observed.uses.values()] == ["knot-guide"]


def test_a_fork_counts_nothing_twice(world, live):
    live.executescript("""
        CREATE TEMP TABLE copy AS SELECT * FROM session;
        UPDATE copy SET id = id || 'f';
        INSERT INTO session SELECT * FROM copy;
        INSERT INTO message SELECT id || 'f', session_id || 'f', time_created, 1798705000000, data
            FROM message;
        INSERT INTO part SELECT id || 'f', message_id || 'f', session_id || 'f', 1, 1, data
            FROM part;
    """)

    assert uses(world) == {"tide-table": 1}


def test_another_schema_makes_usage_unknown(world, live):
    live.execute("ALTER TABLE part RENAME TO piece")

    assert [each["complete"] for each in world.json("usage")] == [False, False]


@pytest.mark.slow
def test_the_daemon_follows_the_journal(world, live):
    world.start()
    wait_for(lambda: uses(world) == {"tide-table": 1})

    add(live, 1, "user", text("Which knot?"))
    add(live, 2, "assistant", load(world))

    wait_for(lambda: uses(world) == {"tide-table": 1, "knot-guide": 1})
