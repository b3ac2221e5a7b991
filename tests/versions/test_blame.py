"""Which edits are blamed. benchmarks/versions.py runs the simulation at a larger size."""

from pathlib import Path

import pytest

from skillwarden.handlers.agents.transcripts.use import Use
from skillwarden.handlers.feedback.registry import Feedback
from skillwarden.handlers.versions.blame import blame_of
from skillwarden.handlers.versions.results import (
    Observations,
    Outcome,
    TriggerScore,
    verdict_times,
)
from skillwarden.handlers.versions.timeline import Period, Timeline
from support.edits import share_blamed


def story(events):
    """Each character is a result (+ or -), an edit (E), or a change of mere data (d)."""
    periods, verdicts = [Period(version="first", since=0, cause="first")], []
    for time, event in enumerate(events, 1):
        if event in "+-":
            verdicts.append(Outcome(time, "ok" if event == "+" else "broken"))
        else:
            periods.append(
                Period(version=str(time), since=time, cause="edit", is_edit=event == "E")
            )
    return Timeline(name="a", path=Path("/a"), is_plugin=False, periods=periods), verdicts


@pytest.mark.parametrize(
    ("events", "good_version"),
    [
        ("+++E---", "first"),
        ("+++E----+", "first"),
        ("+++EEE---", "first"),
        ("E+++E---", "1"),
        ("+++E-d-d-", "first"),
        ("+++E--", None),
        ("+++d---", None),
        ("---E---", None),
        ("E------", None),
        ("+" * 20 + "E--", None),
        ("+++E---E", None),
        ("+++E---++++++", None),
    ],
)
def test_an_edit_is_blamed_for_a_clear_decline_only(events, good_version):
    timeline, verdicts = story(events)

    blame = blame_of(timeline, Observations(verdicts))

    assert (blame and blame.good_version) == good_version


@pytest.mark.parametrize(
    ("lost", "gained", "is_blamed"), [(9, 0, True), (8, 0, False), (9, 4, False)]
)
def test_trigger_queries_count_when_far_more_are_lost_than_gained(lost, gained, is_blamed):
    timeline, _ = story("+E")
    old = {str(n): n < 20 for n in range(30)}
    new = {str(n): lost <= n < 20 + gained for n in range(30)}
    scores = [TriggerScore(1, "claude", 0, 0, old), TriggerScore(3, "claude", 0, 0, new)]

    assert bool(blame_of(timeline, Observations(trigger_scores=scores))) == is_blamed


def test_the_first_verdict_after_a_use_is_about_that_use():
    common = {"agent": "claude", "name": "a", "folder": "/a", "conversation": "c", "key": "k"}
    verdicts = [Feedback("broken", f"1970-01-01T00:0{minute}:00Z") for minute in (2, 3)]

    assert verdict_times(verdicts, [Use(**common, time=60, started_by="model")]) == [60, 180]


@pytest.mark.parametrize("bad_rate", [0.1, 0.25, 0.5])
def test_harmless_edits_are_blamed_at_most_once_in_twenty(bad_rate):
    assert share_blamed(bad_rate, bad_rate, edits=500, seed=1) <= 0.05


def test_harmful_edits_are_mostly_blamed():
    assert share_blamed(0.1, 0.8, edits=100, seed=1) >= 0.8
