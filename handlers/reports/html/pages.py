"""Renders the index page, a skill's page and a suite's page."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from ...agents.transcripts.use import Use
from ...base.errors import WardenError
from ...feedback.events import Event
from ...messages import t
from ...versions.store import VersionStore
from ..phrases import advice_lines
from ..skill_markdown import figures
from ..todo_text import group_todo
from .charts import (
    Chart,
    edit_marks,
    recall_chart,
    score_chart,
    uses_chart,
    verdict_chart,
)
from .overview import LibraryView
from .renderer import RenderedPage, render
from .time_series import (
    DAY,
    HOUR,
    TimeAxis,
    VerdictCount,
    count_verdicts,
    mean_scores,
    wall_seconds,
)
from .versions import latest_changes
from .views import HEALTH_TONES, SkillView, SuiteView

INDEX_DAYS = 26 * 7


def render_index(
    overview: LibraryView, days: dict[str, list[VerdictCount]], now: float
) -> RenderedPage:
    """Renders the index. `days` holds each skill's daily verdicts, keyed by the skill's page."""
    skills, today = overview.rows, wall_seconds(now)
    edits = [(edit, skill.name) for skill in skills for edit in skill.state.edits]
    first = min([today, *(history[0].start for history in days.values() if history)])
    axis = TimeAxis.covering(max(first, today - INDEX_DAYS * DAY), today, finest=DAY)
    scores = [axis.scores(days[skill.page]) for skill in skills]
    charts = _uses_charts([use for skill in skills for use in skill.uses], edits, now, until=now)
    if means := mean_scores(scores, axis.count):
        marks = edit_marks(axis, edits)
        charts.append(score_chart(t("dashboard.mean_score"), axis, means, marks))
        charts.append(verdict_chart(axis, chain.from_iterable(days.values()), marks))
    return render(
        "index.html",
        "index.html",
        now=now,
        overview=overview,
        groups=group_todo(overview.todo),
        places=sorted({skill.place for skill in skills}),
        states=Counter(state for skill in skills for state in skill.states),
        health_tones=HEALTH_TONES,
        charts=charts + _recall_charts(overview.suites),
    )


def render_skill(
    skill: SkillView, events: Sequence[Event], store: VersionStore, now: float
) -> RenderedPage:
    changes, diffs_error = {}, None
    try:
        if skill.own and skill.periods[1:] and (archive := store.get(skill.own.path)):
            changes = latest_changes(archive)
    except WardenError as error:
        diffs_error = error.message
    evaluation = skill.state.evaluation
    in_header = {t(f"report.{key}") for key in ("home", "source", "score")}
    edits = [(edit, skill.name) for edit in skill.state.edits]
    return render(
        "skill.html",
        skill.page,
        now=now,
        skill=skill,
        state=skill.state,
        evaluation=evaluation,
        advice=[line for line in advice_lines(evaluation) if line != str(evaluation.reason)],
        figures=[pair for pair in figures(evaluation) if pair[0] not in in_header],
        changes=changes,
        diffs_error=diffs_error,
        uses_charts=_uses_charts(skill.uses, edits, now),
        charts=_feedback_charts(skill, events, now) + _recall_charts(skill.suites),
    )


def render_suite(suite: SuiteView, now: float) -> RenderedPage:
    return render("suite.html", suite.page, now=now, suite=suite, charts=_recall_charts([suite]))


def _uses_charts(
    uses: Sequence[Use], edits: Sequence[tuple[float, str]], now: float, until: float = 0
) -> list[Chart]:
    """Returns a chart of uses up to the last use, edit or `until`, unless it would be empty."""
    times = [use.time for use in uses if use.time < now + DAY]
    if not times:
        return []
    last = wall_seconds(max([until, *times, *(seconds for seconds, _ in edits)]))
    first = max(wall_seconds(min(times)), last - INDEX_DAYS * DAY)
    axis = TimeAxis.covering(first, last, finest=DAY)
    chart = uses_chart(axis, uses, edit_marks(axis, edits))
    return [chart] if chart.bars else []


def _feedback_charts(skill: SkillView, events: Sequence[Event], now: float) -> list[Chart]:
    # A date in the future would push every real one out of the chart.
    history = count_verdicts((event for event in events if event.time < now + DAY), HOUR)
    if not history:
        return []
    edits = skill.state.edits
    axis = TimeAxis.covering(history[0].start, max([history[-1].start, *map(wall_seconds, edits)]))
    marks = edit_marks(axis, ((edit, skill.name) for edit in edits))
    return [
        score_chart(t("report.score"), axis, axis.scores(history), marks),
        verdict_chart(axis, history, marks),
    ]


def _recall_charts(suites: Sequence[SuiteView]) -> list[Chart]:
    return list(filter(None, (recall_chart(suite.name, suite.history) for suite in suites)))
