import codecs
import os

import pytest

from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.base.tail import LINE_LIMIT, Tail
from skillwarden.handlers.catalog.homes import Home
from skillwarden.handlers.feedback.events import read_events
from support.homes import event, line

FIRST = line(event("a", note="one\u2028two", timestamp="2026-01-02T03:04:05+00:00"))
SECOND = line(event("a", "needs-improvement", timestamp="2026-01-02T03:04:06+00:00"))


@pytest.fixture
def read(tmp_path):
    def read(content):
        home = Home(tmp_path, "home")
        home.log.write_bytes(content)
        events, broken = read_events(home)
        return events.get("a"), [(each.number, each.cause) for each in broken.listed]

    return read


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + FIRST + SECOND,
        (FIRST + SECOND).replace(b"\n", b"\r\n"),
        b"\n" + FIRST + b"  \n\r\n" + SECOND + b"\n",
        FIRST + SECOND.rstrip(),
        FIRST.rstrip() + SECOND,
        FIRST + SECOND + FIRST,
        (FIRST + SECOND).replace(b"+00:00", b"Z"),
        (FIRST + SECOND).replace(b"+00:00", b""),
        (FIRST + SECOND).replace(b"T03", b" 12").replace(b"+00:00", b"+09:00"),
        (FIRST + SECOND).replace(b'"ok"', b'"OK"').replace(b"needs-imp", b"Needs_Imp"),
        (FIRST + SECOND).replace(b'"note"', b'"duration_sec": NaN, "note"'),
    ],
)
def test_a_log_as_people_save_it_reads_like_a_clean_one(read, saved):
    clean, _ = read(FIRST + SECOND)

    assert [each.note for each in clean] == ["one\u2028two", ""]
    assert read(saved) == (clean, [])


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (b"not json\n", "not one JSON object"),
        (b"[1]\n", "not one JSON object"),
        (b'{"skill_name": "a"}\n', "timestamp"),
        (line(event("a", "great")), "'great' is not ok"),
        (line(event("a", timestamp="yesterday")), "'yesterday' is not ISO 8601"),
        (line(event("a", duration_sec="slow")), "duration_sec"),
        (b'{"a":' * 50_000 + b"\n", "not one JSON object"),
        (b"x" * (3 * LINE_LIMIT) + b"\n", "over the limit of 1 MB"),
    ],
    ids=range(8),
)
def test_a_broken_line_is_reported_by_number_and_its_neighbours_are_kept(read, broken, cause):
    events, [(number, reported)] = read(FIRST + broken + SECOND)

    assert (len(events), number) == (2, 2)
    assert cause in reported


def test_an_event_appended_to_half_a_line_counts(read):
    events, broken = read(FIRST[:40] + SECOND)

    assert ([each.verdict for each in events], len(broken)) == (["needs-improvement"], 1)


def test_half_a_last_line_is_not_broken(read):
    events, broken = read(FIRST + SECOND[:40])

    assert (len(events), broken) == (1, [])


def test_a_pipe_is_refused_rather_than_waited_on(tmp_path):
    os.mkfifo(tmp_path / "log")

    with pytest.raises(WardenError, match="not a regular file"):
        Tail(tmp_path / "log")


@pytest.mark.parametrize(
    ("content", "rewritten"),
    [(FIRST + SECOND, False), (b"", True), (SECOND + SECOND + FIRST, True), (FIRST[:-1], True)],
)
def test_a_rewrite_in_place_is_told_from_an_append(tmp_path, content, rewritten):
    path = tmp_path / "log"
    path.write_bytes(FIRST)
    with Tail(path) as first_look:
        list(first_look.lines())

    path.write_bytes(content)

    with Tail(path, first_look.cursor) as second_look:
        assert second_look.rewritten is rewritten
