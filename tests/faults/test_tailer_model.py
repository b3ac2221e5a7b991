"""Whatever happens to the log, the store holds each event of it and its archive exactly once."""

import itertools
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from skillwarden.daemon.lanes.feedback.log_follower import LogFollower
from skillwarden.daemon.store.feedback import FeedbackRecords
from skillwarden.daemon.store.state import open_database
from skillwarden.handlers.catalog.homes import Home
from support.homes import event, line

pytestmark = pytest.mark.slow

SKILLS = ("a", "b")
shares = st.integers(0, 10).map(lambda tenths: tenths / 10)
batches = st.lists(st.tuples(st.sampled_from(SKILLS), st.sampled_from([0, 1, 400])), max_size=6)


class LogMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.home = Home(Path(self.folder.name), "home")
        self.written = {}
        self.unfinished = b""
        self.ticks = itertools.count(1)
        self.start()

    def start(self):
        self.database = open_database(self.home.path)
        self.follower = LogFollower(self.home, FeedbackRecords(self.database))

    def teardown(self):
        self.settle_and_compare()
        self.database.close()
        self.folder.cleanup()

    def write(self, path, content, mode):
        with path.open(mode) as file:
            file.write(content)
        # A tick apart, so that the outcome does not hang on the file system's clock.
        os.utime(path, (tick := next(self.ticks), tick))

    def read(self, path):
        return path.read_bytes() if path.exists() else b""

    def new_line(self, skill, padding):
        note = f"{len(self.written):04}" + "あ" * padding
        self.written[skill, note] = line(event(skill, note=note))
        return self.written[skill, note]

    @initialize(lines=batches)
    def begin_with_a_log_that_was_read(self, lines):
        self.append(lines)
        self.look()

    @rule(lines=batches)
    def append(self, lines):
        self.unfinished = b""
        self.write(self.home.log, b"".join(self.new_line(*each) for each in lines), "ab")

    @rule(skill=st.sampled_from(SKILLS), share=shares)
    def append_part_of_a_line(self, skill, share):
        whole = self.new_line(skill, 3)
        cut = int(share * (len(whole) - 1))
        self.unfinished = whole[cut:]
        self.write(self.home.log, whole[:cut], "ab")

    @precondition(lambda self: self.unfinished)
    @rule()
    def finish_the_line(self):
        self.write(self.home.log, self.unfinished, "ab")
        self.unfinished = b""

    @rule(share=shares, looks_in_between=st.booleans())
    def rotate_in_place(self, share, looks_in_between):
        lines = self.read(self.home.log).splitlines(keepends=True)
        moved = int(share * len(lines))
        steps = [
            (self.home.archive, b"".join(lines[:moved]), "ab"),
            (self.home.log, b"", "wb"),
            (self.home.log, b"".join(lines[moved:]), "ab"),
        ]
        for step in steps:
            self.write(*step)
            if looks_in_between:
                self.look()

    @precondition(lambda self: self.home.log.exists())
    @rule(name=st.sampled_from(["metrics-log.jsonl.bak", "elsewhere"]))
    def rename(self, name):
        self.home.log.rename(self.home.path / name)

    @rule(share=shares)
    def truncate(self, share):
        content = self.read(self.home.log)
        self.write(self.home.log, content[: int(share * len(content))], "wb")

    @rule(share=shares, lines=batches)
    def truncate_and_grow_again(self, share, lines):
        self.truncate(share)
        self.append(lines)

    @rule(archive=st.booleans())
    def delete(self, archive):
        (self.home.archive if archive else self.home.log).unlink(missing_ok=True)

    @rule()
    def restart(self):
        self.database.close()
        self.start()

    @rule()
    def look(self):
        with self.database.transaction():
            self.follower.poll(next(self.ticks))

    @rule()
    def settle_and_compare(self):
        self.look()
        self.look()
        files = self.read(self.home.archive), self.read(self.home.log)
        present = [key for key, text in self.written.items() if any(text[:-1] in f for f in files)]
        stored = [(e.skill, e.note) for skill in SKILLS for e in self.follower.events.of(skill)]
        assert sorted(stored) == sorted(present)


TestTailer = LogMachine.TestCase
TestTailer.settings = settings(
    max_examples=150, stateful_step_count=30, deadline=None, derandomize=True, database=None
)
