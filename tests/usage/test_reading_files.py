"""Transcripts grow, are rewritten, move and vanish, and each use still counts once."""

import io
import json
import os
import shutil
import threading
import time
import tracemalloc

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.daemon.services.usage import reader
from skillwarden.daemon.services.usage.reader import catch_up
from skillwarden.daemon.services.usage.writer import UsageWriter
from skillwarden.daemon.store.state import updating
from skillwarden.daemon.store.usage import UsageRecords
from skillwarden.handlers.usage import line_splitter
from skillwarden.handlers.usage.excerpts import prompt_at
from skillwarden.handlers.usage.tail import read_chunk
from support.conversations import Conversation
from support.homes import write_skill
from support.transcripts import CASES, all_uses, transcripts_in, unpack


@pytest.fixture
def pdf(world):
    return write_skill(world.home.skills, "pdf")


@pytest.fixture
def talk(world):
    return Conversation(world.home.path, world.project)


def stored(question=all_uses):
    config = ConfigSource.choose(None).load()
    with updating(config.state_dir) as database:
        catch_up(config, database)
        return question(UsageRecords(database))


def state_of(agent):
    return stored(lambda records: records.coverage(ConfigSource.choose(None).load())[agent].state)


def test_half_a_line_waits_for_the_rest(talk, pdf):
    talk.ask()
    line = talk.load_line(pdf)

    talk.append(line[:60])
    assert stored() == []
    talk.append(line[60:-1])
    assert len(stored()) == 1
    talk.append(b"\n" + talk.load_line(pdf))
    assert len(stored()) == 2


def test_a_bom_and_crlf_change_nothing(talk, pdf):
    talk.use(pdf)
    talk.file.write_bytes(b"\xef\xbb\xbf" + talk.file.read_bytes().replace(b"\n", b"\r\n"))

    assert [use.conversation for use in stored()] == [talk.id]


def test_trouble_that_comes_later_joins_its_use(talk, pdf):
    talk.use(pdf)
    assert [use.trouble for use in stored()] == [None]

    talk.run_script(pdf, 3)

    assert [use.trouble for use in stored()] == ["script_failed"]


@pytest.mark.parametrize("in_place", [True, False])
def test_a_rewind_keeps_the_undone_use_but_not_its_place(talk, pdf, in_place):
    talk.use(pdf, "First")
    kept = talk.file.read_bytes()
    talk.use(pdf, "Undone")
    stored()

    target = talk.file if in_place else talk.file.with_name("new")
    target.write_bytes(kept)
    target.replace(talk.file)
    talk.use(pdf, "Instead, something longer")

    prompts = [use.request and prompt_at("copilot", use.request) for use in stored()]
    assert prompts == ["First", None, "Instead, something longer"]


def test_a_fork_that_ends_before_the_trouble_does_not_hide_it(world, talk, pdf):
    talk.use(pdf)
    copied = talk.file.read_bytes().partition(b"\n")[2]
    talk.run_script(pdf, 3)
    stored()

    Conversation(world.home.path, world.project).append(copied)

    assert [(use.conversation, use.trouble) for use in stored()] == [(talk.id, "script_failed")]


def test_uses_and_history_outlive_their_transcripts(talk, pdf):
    talk.use(pdf)
    uses, modified = stored(), talk.file.stat().st_mtime

    shutil.rmtree(talk.file.parent)

    assert stored() == uses
    assert stored(lambda records: list(records.cursors("copilot"))) == []
    assert stored(lambda records: records.last_active("copilot", talk.id)) == pytest.approx(
        modified
    )
    assert state_of("copilot") == "known"


def test_only_what_comes_after_the_backfill_is_live(talk, pdf):
    talk.use(pdf)
    stored()
    talk.run_script(pdf, 3)
    talk.invoke(pdf)

    assert [use.started_by for use in stored(lambda r: all_uses(r, live_only=True))] == ["user"]


def test_archiving_compressing_and_restoring_count_nothing_twice(world, monkeypatch):
    unpack(next(case for case in CASES if case.stem == "codex-resume-fork"), world.root)
    monkeypatch.setenv("HOME", str(world.root / "home"))
    archive = world.root / "home/.codex/archived_sessions"
    archive.mkdir()

    def facts():
        return [(use.key, prompt_at("codex", use.request)) for use in stored()]

    before = facts()
    assert len(before) == 2
    assert all(prompt for _, prompt in before)
    assert any(name == "knot-guide" for _, name in stored(UsageRecords.offers))
    for file in transcripts_in("codex", world.root / "home"):
        plain, packed = file.rename(archive / file.name), archive / f"{file.name}.zst"
        assert facts() == before
        content = plain.read_bytes()
        packed.write_bytes(zstandard.compress(content))
        plain.unlink()
        assert facts() == before
        file.write_bytes(content)
        packed.unlink()
        assert facts() == before

    packed.write_bytes(b"This is no archive.")
    assert state_of("codex") == "unreadable"


def test_small_batches_give_the_same_as_one(world, pdf, monkeypatch):
    monkeypatch.setattr(reader, "CHUNK_BYTES", 300)
    monkeypatch.setattr(reader, "BATCH_ITEMS", 5)
    for _ in range(3):
        talk = Conversation(world.home.path, world.project)
        for _ in range(4):
            talk.use(pdf)
            talk.run_script(pdf, 1)

    assert [use.trouble for use in stored()] == ["script_failed"] * 12


def test_what_a_slower_process_read_is_dropped(world, talk, pdf):
    talk.use(pdf)
    late = read_chunk("copilot", str(talk.file), None, 1 << 20)
    talk.use(pdf)
    stored()

    with updating(world.state) as database:
        writer = UsageWriter(database)
        writer.store([late])
        assert writer.records.cursor(str(talk.file)).offset == talk.file.stat().st_size


def test_a_huge_prompt_still_ends_the_turn_and_takes_little_memory(talk, pdf):
    talk.use(pdf)
    talk.write("user.message", attachments=[{"data": "QUJD" * 8_000_000}], content="And this?")
    talk.write("abort", reason="user_abort")
    talk.append(talk.load_line(pdf))

    tracemalloc.start()
    uses = read_chunk("copilot", str(talk.file), None, 1 << 30).observed.uses.values()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert [use.trouble for use in uses] == [None, None]
    assert prompt_at("copilot", list(uses)[1].request) == "And this?"
    assert peak < 8_000_000


@settings(max_examples=150, deadline=None, database=None)
@given(
    texts=st.lists(st.text('a"\\\nué表😀', max_size=60), min_size=1, max_size=4),
    escaped=st.booleans(),
    piece=st.integers(1, 9),
)
def test_a_shortened_line_is_json_with_the_start_of_each_string(texts, escaped, piece):
    line = json.dumps({"t": texts}, ensure_ascii=escaped).encode() + b"\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(line_splitter, "LONG_LINE", piece)
        patch.setattr(line_splitter, "LONGEST_STRING", 30)
        found = list(line_splitter.LineSplitter(io.BytesIO(line * 2), 0, 1e9))

    assert [offset for offset, _ in found] == [0, len(line)]
    for text, kept in zip(texts, json.loads(found[0][1])["t"], strict=True):
        assert text.startswith(kept)
        assert kept[:1] == text[:1]


def test_a_pipe_with_a_transcripts_name_blocks_nothing(world, talk, pdf):
    talk.use(pdf)
    other = Conversation(world.home.path, world.project)
    other.file.unlink()
    os.mkfifo(other.file)

    assert len(stored()) == 1


def test_a_long_turn_is_no_drift(talk, pdf):
    talk.ask()
    for _ in range(3):
        talk.append(talk.line("assistant.turn_start") * 500)
        assert state_of("copilot") == "known"


def test_each_skill_keeps_when_it_was_first_and_last_offered(world):
    for days_ago, names in ((30, "ab"), (20, "b"), (10, "ab"), (5, "bc")):
        listing = "".join(f"<skill><name>{name}</name></skill>" for name in names)
        talk = Conversation(world.home.path, world.project, days_ago)
        talk.write("system.message", content=f"<available_skills>{listing}</available_skills>")

    offers = stored(UsageRecords.offers)

    ages = {name: [round((time.time() - t) / 86400) for t in offers[_, name]] for _, name in offers}
    assert ages == {"a": [30, 10], "b": [30, 5], "c": [5, 5]}


def test_forgetting_in_the_middle_of_the_backfill_ends_it(world, talk, pdf, monkeypatch):
    monkeypatch.setattr(reader, "CHUNK_BYTES", 300)
    monkeypatch.setattr(reader, "BATCH_ITEMS", 2)
    for _ in range(5):
        talk.use(pdf)
    config = ConfigSource.choose(None).load()
    backlog = reader.read_batch(threading.Event(), config, None).backlog
    assert backlog.files

    with updating(world.state) as database:
        UsageWriter(database).forget()

    assert reader.read_batch(threading.Event(), config, backlog).backlog.files == []
