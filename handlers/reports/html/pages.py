"""Renders the index page, a skill's page and a suite's page."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from ...agents.registry import AGENTS
from ...agents.transcripts.use import Use
from ...base.errors import WardenError
from ...feedback.events import Event
from ...messages import t
from ...versions.store import VersionStore
from ..phrases import advice_lines
from ..skill_markdown import figures
from .charts import (
    Chart,
    edit_marks,
    recall_chart,
    score_chart,
    sparkline,
    uses_chart,
    verdict_chart,
)
from .history import DAY, HOUR, Tally, Timeline, mean_scores, on_the_wall, tallies
from .overview import Overview
from .rendering import Page, render
from .versions import latest_changes
from .views import HEALTH_TONES, SkillView, SuiteView

INDEX_DAYS = 26 * 7


def render_index(overview: Overview, days: dict[str, list[Tally]], now: float) -> Page:
    """Renders the index. `days` holds each skill's daily verdicts, keyed by the skill's page."""
    skills, today = overview.rows, on_the_wall(now)
    edits = [(edit, skill.name) for skill in skills for edit in skill.state.edits]
    first = min([today, *(history[0].start for history in days.values() if history)])
    timeline = Timeline.covering(max(first, today - INDEX_DAYS * DAY), today, finest=DAY)
    scores = {skill.page: timeline.scores(days[skill.page]) for skill in skills}
    charts = _uses_charts([use for skill in skills for use in skill.uses], edits, now, until=now)
    if means := mean_scores(scores.values(), timeline.count):
        marks = edit_marks(timeline, edits)
        charts.append(score_chart(t("dashboard.mean_score"), timeline, means, marks))
        charts.append(verdict_chart(timeline, chain.from_iterable(days.values()), marks))
    return render(
        "index.html",
        "index.html",
        now=now,
        overview=overview,
        homes=sorted({skill.home for skill in skills}),
        states=Counter(state for skill in skills for state in skill.states),
        health_tones=HEALTH_TONES,
        sparklines={page: sparkline(each) for page, each in scores.items()},
        periods=timeline.count,
        charts=charts + _recall_charts(overview.suites),
    )


def render_skill(
    skill: SkillView, events: Sequence[Event], store: VersionStore, now: float
) -> Page:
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
        titles={name: agent.title for name, agent in AGENTS.items()},
        advice=[line for line in advice_lines(evaluation) if line != str(evaluation.reason)],
        figures=[pair for pair in figures(evaluation) if pair[0] not in in_header],
        changes=changes,
        diffs_error=diffs_error,
        uses_charts=_uses_charts(skill.uses, edits, now),
        charts=_feedback_charts(skill, events, now) + _recall_charts(skill.suites),
    )


def render_suite(suite: SuiteView, now: float) -> Page:
    return render("suite.html", suite.page, now=now, suite=suite, charts=_recall_charts([suite]))


def _uses_charts(
    uses: Sequence[Use], edits: Sequence[tuple[float, str]], now: float, until: float = 0
) -> list[Chart]:
    """Returns a chart of uses up to the last use, edit or `until`, unless it would be empty."""
    times = [use.time for use in uses if use.time < now + DAY]
    if not times:
        return []
    last = on_the_wall(max([until, *times, *(seconds for seconds, _ in edits)]))
    first = max(on_the_wall(min(times)), last - INDEX_DAYS * DAY)
    timeline = Timeline.covering(first, last, finest=DAY)
    chart = uses_chart(timeline, uses, edit_marks(timeline, edits))
    return [chart] if chart.bars else []


def _feedback_charts(skill: SkillView, events: Sequence[Event], now: float) -> list[Chart]:
    # A date in the future would push every real one out of the chart.
    history = tallies((event for event in events if event.time < now + DAY), HOUR)
    if not history:
        return []
    edits = skill.state.edits
    timeline = Timeline.covering(
        history[0].start, max([history[-1].start, *map(on_the_wall, edits)])
    )
    marks = edit_marks(timeline, ((edit, skill.name) for edit in edits))
    return [
        score_chart(t("report.score"), timeline, timeline.scores(history), marks),
        verdict_chart(timeline, history, marks),
    ]


def _recall_charts(suites: Sequence[SuiteView]) -> list[Chart]:
    return list(filter(None, (recall_chart(suite.name, suite.history) for suite in suites)))
