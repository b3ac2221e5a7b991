import re
import time
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from skillwarden.handlers.feedback.events import Event
from skillwarden.handlers.feedback.metrics import measure, score
from skillwarden.handlers.feedback.verdicts import VERDICTS
from skillwarden.handlers.messages import catalogue
from skillwarden.handlers.reports import html
from skillwarden.handlers.reports.html.charts import edit_marks, recall_chart, verdict_chart
from skillwarden.handlers.reports.html.time_series import DAY, TimeAxis, count_verdicts, mean_scores
from skillwarden.handlers.suites.status import FixtureStatus, SuiteStatus

NOW = 1_800_000_000


def used(days_ago, verdict="ok", calls=None):
    return Event(0, "skill", NOW - days_ago * DAY, verdict, "", None, calls, ())


def run(days_ago, *parts, changed=None):
    named = {str(number): part for number, part in enumerate(parts)}
    return SuiteStatus("/skill", NOW - days_ago * DAY, "", named, changed)


uses = st.builds(used, st.floats(0, 300), st.sampled_from(VERDICTS), st.none() | st.integers(0, 9))


@settings(max_examples=50, deadline=None)
@given(st.lists(uses, min_size=1))
def test_the_charts_end_at_the_skills_score_and_count_every_verdict_once(events):
    history = count_verdicts(events, DAY)
    chart = verdict_chart(TimeAxis.covering(history[0].start, history[-1].start), history, [])

    assert history[-1].score == score(measure(events, None, NOW))
    assert sum(sum(row[1:]) for row in chart.rows) == len(events)
    assert all(bar.y >= 0 and 0 <= bar.x <= 100 - bar.width for bar in chart.bars)


def test_a_verdict_from_1970_counts_in_the_score_and_does_not_stretch_the_axis():
    history = count_verdicts([used(NOW / DAY, "broken"), used(0)], DAY)

    timeline = TimeAxis.covering(history[0].start, history[-1].start)

    assert timeline.count * timeline.step < 400 * DAY
    assert list(timeline.scores(history).values()) == [7.0, 44.0]


def test_days_are_those_of_the_local_clock(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "WEST+10")
        time.tzset()
        [tally] = count_verdicts([used(0)], DAY)
    time.tzset()

    timeline = TimeAxis.covering(tally.start, tally.start, finest=DAY)
    assert timeline.name(timeline.period_of(tally.start)) == "2027-01-14"


def test_a_skill_joins_the_mean_at_its_first_score_and_keeps_its_last():
    assert mean_scores([{1: 80, 3: 60}, {2: 40}], 5) == {1: 80, 2: 60, 3: 50, 4: 50}


def test_a_run_that_was_not_measured_is_a_gap_and_never_a_zero():
    good = FixtureStatus("PASS", recall=1)
    history = [
        run(3, good),
        run(2, good, FixtureStatus("ERROR")),
        run(1, FixtureStatus("FAIL", recall=0), changed=True),
    ]

    chart = recall_chart("suite", history)

    assert [dot.y for dot in chart.dots] == [0, None, 100]
    assert chart.line.count("M") == 2
    assert [x for x, _ in chart.marks] == [chart.dots[2].x]
    assert recall_chart("suite", [run(1, FixtureStatus("ERROR"))]) is None


def test_runs_a_minute_apart_stand_apart_and_one_of_a_clean_fixture_is_no_error():
    minute = 1 / (24 * 60)
    history = [run(n * minute, FixtureStatus("PASS", recall=1)) for n in (3, 2)]

    first, second = recall_chart("suite", [*history, run(minute, FixtureStatus("PASS"))]).dots

    assert second.x - first.x > 10


def test_edits_in_one_period_share_a_mark_and_older_ones_have_none():
    timeline = TimeAxis.covering(NOW - 9 * DAY, NOW)

    [(_, label)] = edit_marks(timeline, [(NOW, "a"), (NOW + 1, "b"), (NOW - 99 * DAY, "c")])

    assert label.endswith("skill changed (a, b)")


def test_every_message_that_a_template_names_exists():
    text = "".join(path.read_text() for path in Path(html.__path__[0]).rglob("*.html"))
    keys = re.findall(r"""\bt\(["'](\w+)\.(\w+)["'](?! ~)""", text)

    assert len(keys) > 50
    assert [key for key in keys if key[1] not in catalogue(key[0])] == []
