"""Lays out the charts in percent of the plot, so that their text never scales."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from ...agents.transcripts.use import Use
from ...base.text import one_line, percent
from ...feedback.verdicts import VERDICTS
from ...messages import t
from ...suites.status import SuiteStatus
from ..phrases import result_word, verdict_word
from .time_series import DAY, HOUR, MINUTE, TimeAxis, VerdictCount, clock, wall_seconds

_MOST_RUNS = 120
_PERCENT_AXIS = [(100 - value, f"{value}%") for value in (0, 25, 50, 75, 100)]
# The lines at 40, 60 and 80 are where the grades begin.
_SCORE_AXIS = [(100 - value, str(value)) for value in range(0, 101, 20)]


class Dot(NamedTuple):
    x: float
    # None: it could not be measured, and is drawn above the plot, never as a zero.
    y: float | None
    kind: str
    label: str


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    kind: str
    label: str


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    axis: TimeAxis
    y_axis: Sequence[tuple[float, str]]
    # Where content changed.
    marks: Sequence[tuple[float, str]]
    # The same figures as a table, newest first.
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    line: str = ""
    dots: Sequence[Dot] = ()
    bars: Sequence[Bar] = ()
    legend: dict[str, str] = field(default_factory=dict)
    # Whether its dots stand at their own times, and not in the middle of their periods.
    is_exact: bool = False

    @property
    def x_axis(self) -> list[tuple[float, str]]:
        line = self.axis
        periods = range(line.count - 1, -1, -math.ceil(line.count / 4))
        form = "%m-%d %H:%M" if line.step < DAY else "%m-%d"
        periods = periods[:: 2 if line.step < DAY else 1]
        starts = [line.start + period * line.step for period in periods]
        shift = 0 if self.is_exact else line.step / 2
        return [(line.position(start + shift), clock(start, form)) for start in starts]


def edit_marks(axis: TimeAxis, edits: Iterable[tuple[float, str]]) -> list[tuple[float, str]]:
    """Returns a mark for each period in which a skill was edited."""
    names: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for seconds, name in edits:
        wall = wall_seconds(seconds)
        if axis.holds(wall):
            names[axis.period_of(wall)][name] = None
    return [
        (axis.middle(period), _changed(axis.name(period), ", ".join(changed)))
        for period, changed in names.items()
    ]


def score_chart(
    title: str, axis: TimeAxis, scores: dict[int, float], marks: list[tuple[float, str]]
) -> Chart:
    rows = [(axis.name(period), f"{points:.1f}") for period, points in scores.items()]
    dots = [
        Dot(axis.middle(period), round(100 - points, 1), "point", ": ".join(row))
        for (period, points), row in zip(scores.items(), rows, strict=True)
    ]
    header = (t(f"dashboard.{axis.unit}"), title)
    caption = t("dashboard.latest", value=rows[-1][1])
    return Chart(title, caption, axis, _SCORE_AXIS, marks, header, rows[::-1], _line(dots), dots)


def verdict_chart(
    axis: TimeAxis, history: Iterable[VerdictCount], marks: list[tuple[float, str]]
) -> Chart:
    counts = ((each.start, (each.ok, each.needs_improvement, each.broken)) for each in history)
    legend = {verdict: verdict_word(verdict) for verdict in VERDICTS}
    return _bar_chart(t(f"dashboard.verdicts_per_{axis.unit}"), axis, counts, legend, marks)


def uses_chart(axis: TimeAxis, uses: Iterable[Use], marks: list[tuple[float, str]]) -> Chart:
    counts = (
        (wall_seconds(u.time), (u.started_by == "user", u.started_by != "user")) for u in uses
    )
    legend = {kind: t(f"usage.column_{kind}") for kind in ("by_user", "by_model")}
    return _bar_chart(t(f"dashboard.uses_per_{axis.unit}"), axis, counts, legend, marks)


def _bar_chart(
    title: str,
    axis: TimeAxis,
    dated: Iterable[tuple[float, Sequence[int]]],
    legend: dict[str, str],
    marks: list[tuple[float, str]],
) -> Chart:
    """Returns stacked bars. `dated` pairs wall times with a count for each kind in the legend."""
    periods = [[0] * len(legend) for _ in range(axis.count)]
    for wall, counts in dated:
        if axis.holds(wall):
            for kind, count in enumerate(counts):
                periods[axis.period_of(wall)][kind] += count
    ticks = _count_ticks(max(map(sum, periods)))
    scale, width = 100 / ticks[-1], round(min(72 / axis.count, 7), 2)
    bars, rows = [], []
    for period, counts in enumerate(periods):
        if any(counts):
            name = axis.name(period)
            rows.append((name, *counts))
            x, y = round(axis.middle(period) - width / 2, 2), 100.0
            # The last kind lies at the bottom, where heights can be compared.
            for kind, count in zip(reversed(legend), counts[::-1], strict=True):
                if count:
                    height = count * scale
                    y -= height
                    label = f"{name}: {legend[kind]} {count}"
                    bars.append(Bar(x, round(y, 2), width, round(height, 2), kind, label))
    return Chart(
        title=title,
        caption=t("dashboard.in_the_log", count=sum(map(sum, periods))),
        axis=axis,
        y_axis=[(round(100 - tick * scale, 2), f"{tick:,}") for tick in ticks],
        marks=marks,
        header=(t(f"dashboard.{axis.unit}"), *legend.values()),
        rows=rows[::-1],
        bars=bars,
        legend=legend,
    )


def recall_chart(suite: str, history: Sequence[SuiteStatus]) -> Chart | None:
    """Returns a chart with a dot for each run's recall, or for its evals' pass rate."""
    runs = [(wall_seconds(each.time), each.last_run) for each in history[-_MOST_RUNS:]]
    # A run of fixtures that expect no issue has no recall, although nothing went wrong.
    runs = [(wall, run) for wall, run in runs if _figure(run) is not None or run.named("ERROR")]
    if all(_figure(run) is None for _, run in runs):
        return None
    # Runs by hand follow each other within minutes, and would lie on top of one another.
    axis = TimeAxis.covering(runs[0][0], runs[-1][0], finest=MINUTE if runs[1:] else HOUR)
    dots, rows, marks = [], [], []
    for wall, run in (pair for pair in runs if axis.holds(pair[0])):
        x, when, result = axis.position(wall), clock(wall), result_word(run.result)
        figure = None if run.named("ERROR") else _figure(run)
        value = t("evalreport.unmeasured") if figure is None else percent(figure)
        y = None if figure is None else round(100 - figure * 100, 1)
        kind = "unmeasured" if y is None else "failed" if run.result == "FAIL" else "passed"
        if run.is_partial:
            kind = "partial" if y is not None else kind
            value += t("suite.partial", count=len(run.fixtures), total=run.fixture_total)
        dots.append(Dot(x, y, kind, f"{when}: {result}, {value}"))
        rows.append((when, result, value, t("evalreport.yes") if run.skill_changed else ""))
        if run.skill_changed:
            marks.append((x, _changed(when, run.skill.rpartition("/")[2])))
    measure = t("evals.pass_rate" if runs[-1][1].evals else "evalreport.recall")
    legend = {"passed": result_word("PASS"), "failed": result_word("FAIL")}
    legend |= {kind: t(f"dashboard.{kind}") for kind in ("partial", "unmeasured")}
    return Chart(
        title=f"{measure}: {suite}",
        caption=t("dashboard.latest", value=rows[-1][2]),
        axis=axis,
        y_axis=_PERCENT_AXIS,
        marks=marks,
        header=[t("report.time"), t("evalreport.result"), measure, t("dashboard.changed")],
        rows=rows[::-1],
        # A mean over some of the fixtures cannot be compared with one over all of them.
        line=_line([dot for dot in dots if dot.kind != "partial"]),
        dots=dots,
        legend={kind: name for kind, name in legend.items() if any(d.kind == kind for d in dots)},
        is_exact=True,
    )


def _figure(run: SuiteStatus) -> float | None:
    return run.evals.with_skill.pass_rate if run.evals else run.recall


def _line(dots: Sequence[Dot]) -> str:
    """Returns an SVG path through the dots, with a gap wherever nothing could be measured."""
    stretches = (run for known, run in groupby(dots, lambda dot: dot.y is not None) if known)
    return "".join("M" + " ".join(f"{dot.x:g},{dot.y:g}" for dot in run) for run in stretches)


def _count_ticks(largest: int) -> range:
    steps = (digit * 10**power for power in range(12) for digit in (1, 2, 5))
    step = next(step for step in steps if step * 5 >= largest)
    return range(0, max(largest, 2) + step, step)


def _changed(when: str, names: str) -> str:
    return f"{when}: {t('dashboard.changed')} ({one_line(names, 120)})"
