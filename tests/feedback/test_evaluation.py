import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from skillwarden.handlers.base.times import format_time
from skillwarden.handlers.catalog.homes import Home
from skillwarden.handlers.feedback.evaluation import evaluate
from skillwarden.handlers.feedback.events import Event
from skillwarden.handlers.feedback.markers import marked_skills
from skillwarden.handlers.feedback.metrics import Metrics, grade, measure, score
from skillwarden.handlers.feedback.pairing import find_unpaired
from skillwarden.handlers.feedback.registry import Entry, Feedback
from skillwarden.handlers.reports.phrases import score_text

NOW = 1_800_000_000.0
VERDICTS = {"o": "ok", "n": "needs-improvement", "b": "broken"}


def evaluated(letters, observed_at=None, events=(), **more):
    """One letter a verdict; a capital is refined."""
    history = [Feedback(VERDICTS[each.lower()], refined=each.isupper()) for each in letters]
    entry = Entry("s", "workspace", feedback_history=history, **more)
    unpaired = find_unpaired(entry, events, NOW)
    return evaluate(Home(Path("/h"), "h"), entry, events, unpaired, NOW, observed_at)


def logged(age, verdict="ok", note=""):
    return Event(int(age * 1000), "s", NOW - age, verdict, note, None, None, ())


def registered(*ages, **more):
    history = [Feedback("ok", format_time(NOW - age)) for age in ages]
    return Entry("s", feedback_history=history, **more)


@pytest.mark.parametrize(
    ("letters", "patterns"),
    [
        ("oon", []),
        ("non", []),
        ("onn", ["unclear"]),
        ("bob", ["faulty_scripts"]),
        ("onbnbn", ["faulty_scripts", "too_broad"]),
        ("NNn", ["design"]),
        ("NNBBo", []),
    ],
)
def test_each_feedback_pattern_has_its_likely_cause(letters, patterns):
    assert [advice.pattern for advice in evaluated(letters).advice] == patterns


@pytest.mark.parametrize(
    ("letters", "observed_at", "effect"),
    [
        ("oon", None, None),
        ("N", None, "unknown"),
        ("Noo", None, "helped"),
        ("Noo", 3, "unknown"),
        ("Nooo", 3, "helped"),
        ("Nob", None, "did_not_help"),
    ],
)
def test_a_refinement_is_judged_by_the_verdicts_after_it(letters, observed_at, effect):
    assert evaluated(letters, observed_at).last_refinement == effect


def test_the_score_follows_the_formula():
    assert score(Metrics(total_executions=8, ok_rate=0.88, avg_subagent_calls=1.5)) == 84.6
    assert [grade(points) for points in (80, 79.9, 60, 40, 39.9, None)] == [*"ABBCD", None]


def test_a_score_just_under_a_grade_is_not_shown_rounded_up():
    stored = {"total_executions": 10, "ok_rate": 0.78}

    assert score_text(evaluated("", metrics=stored)) == "79.6/100(B)"


def test_the_registrys_metrics_serve_only_a_skill_with_no_events():
    stored = {"total_executions": 9, "ok_rate": 0.5, "trend_7d": "odd", "central_ok_rate": 0.7}

    assert measure([], stored, NOW) == Metrics(9, 0.5, central_ok_rate=0.7)
    assert measure([logged(5)], stored, NOW).total_executions == 1


def test_the_trend_covers_seven_days():
    events = [logged(8 * 86400), logged(6 * 86400, "broken"), logged(1)]

    trend = measure(events, None, NOW).trend_7d

    assert (trend.executions, trend.ok_rate) == (2, 0.5)


def test_of_two_alike_events_the_one_without_a_later_entry_is_lost():
    unpaired = find_unpaired(registered(9.99), [logged(50), logged(10), logged(1)], NOW)

    assert (unpaired.lost, unpaired.on_the_way) == ([logged(50)], [logged(1)])


def test_a_registry_time_cut_to_seconds_still_pairs():
    assert find_unpaired(registered(10), [logged(9.5)], NOW) == ([], [])


def test_events_from_before_a_reinstall_are_not_lost():
    entry = registered(installed_at=format_time(NOW - 20))

    assert find_unpaired(entry, [logged(30), logged(10)], NOW).lost == [logged(10)]


def test_an_installation_time_with_no_zone_is_local(monkeypatch):
    in_tokyo = datetime.fromtimestamp(NOW - 20 + 9 * 3600, UTC).replace(tzinfo=None)
    entry = registered(installed_at=in_tokyo.isoformat())
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        lost = find_unpaired(entry, [logged(30), logged(10)], NOW).lost
    time.tzset()

    assert lost == [logged(10)]


def test_a_pull_keeps_the_history_and_so_its_losses():
    entry = registered(49.9, installed_at=format_time(NOW - 20))
    wiped, kept, lost = logged(900), logged(50), logged(30, "broken")

    assert find_unpaired(entry, [wiped, kept, lost], NOW).lost == [lost]


@pytest.mark.parametrize("age", [1, 100])
def test_a_problem_that_the_registry_lacks_holds_a_promotion(age):
    evaluation = evaluated("oo", events=[logged(age, "broken")])

    assert (evaluation.recommendation, evaluation.promotion_held) == ("promote", True)


def test_a_marker_belongs_to_the_skill_named_above_it_even_across_reads():
    first = ["✅ a: フィードバックを記録しました (ok)", "EVAL_RECOMMEND: promote"]
    first += ["✅ quiet: feedback recorded (ok)", "\x1b[33m⚠️ b: feedback recorded (broken)"]

    assert marked_skills(first, None) == ({"a"}, "b")
    assert marked_skills(["EVAL_RECOMMEND: refine  # 3"] * 2, "b") == ({"b"}, None)
