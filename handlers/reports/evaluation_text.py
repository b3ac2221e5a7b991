"""Renders the long and the short form of `evaluate` for the terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from ..base.columns import padded, width_of
from ..base.text import one_line, percent, short_path
from ..checks.concerns import beside_promotion
from ..feedback.evaluation import Evaluation
from ..messages import Message, joined, t
from ..snapshot.health import WORST_FIRST
from ..snapshot.snapshot import SkillState
from .phrases import HEALTH_SIGNS, SIGNS, advice_lines, has_next_step, score_text, usage_line


def render_listing(states: Sequence[SkillState]) -> str:
    blocks = []
    for kind, where, group in _groups(states):
        lines = [f"📋 {t(f'evaluate.{kind}')}{where}:", ""]
        shown = group if len(states) == 1 else list(filter(_has_figures, group))
        for state, row in zip(shown, _aligned(list(map(_cells, shown))), strict=True):
            advice = [] if state.is_gone else advice_lines(state.evaluation)
            figures = [usage_line(state.tally), _metrics_line(state.evaluation)]
            details = filter(None, [_other_fault(state), *figures, *advice, _caveat(state)])
            lines += [f"  {row}", *(f"      {detail}" for detail in details)]
        if count := len(group) - len(shown):
            lines.append(f"  {t('evaluate.without_figures', count=count)}")
        blocks.append("\n".join([*lines, *_tallies(group)]))
    return "\n\n".join(blocks)


def render_report_only(states: Sequence[SkillState]) -> str:
    """Renders one line for each skill, for an agent that acts on the result."""
    blocks = []
    for kind, where, group in _groups(states):
        lines = [f"{t(f'evaluate.{kind}_results')}{where}:"]
        for state in group:
            evaluation, health = state.evaluation, state.health
            lead = evaluation if has_next_step(state) else health
            parts = [lead.label, t("evaluate.score", score=score_text(evaluation)), lead.reason]
            if lead is evaluation and health.value != "missing" and (fault := _other_fault(state)):
                parts.append(f"{health.label}: {fault}")
            parts += filter(None, [_caveat(state), usage_line(state.tally)])
            if not evaluation.on_trial:
                parts.append(f"source_repo: {_source(state)}")
            lines.append(f"- {one_line(state.name)}: {joined(parts, ' — ')}")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _groups(states: Sequence[SkillState]) -> Iterator[tuple[str, str, list[SkillState]]]:
    """Groups the skills by their project, home or folder, and by whether they are on trial."""
    places: dict[Path, list[SkillState]] = defaultdict(list)
    names = Counter(state.name for state in states)
    for state in states:
        place = state.skill.places[0]
        project = place.project and (
            place.project if names[state.name] > 1 else Path(state.evaluation.home)
        )
        places[project or place.home or place.folder.parent].append(state)
    for place, there in places.items():
        where = f" [{one_line(short_path(place))}]" if len(places) > 1 else ""
        for kind, on_trial in (("workspace", True), ("installed", False)):
            if group := [each for each in there if each.evaluation.on_trial == on_trial]:
                yield kind, where, group


def _has_figures(state: SkillState) -> bool:
    is_calm = state.health.value == "unknown" and not state.usage.uses
    return bool(state.verdicts or state.evaluation.metrics.total_executions) or not is_calm


def _source(state: SkillState) -> str:
    plugin = state.skill.places[0].plugin
    return one_line(f"plugin {plugin}" if plugin else state.evaluation.source_repo) or "local"


def _caveat(state: SkillState) -> Message | None:
    is_ready = state.evaluation.recommendation == "promote"
    return beside_promotion(state.findings) if is_ready else state.drift


def _other_fault(state: SkillState) -> Message | None:
    """Returns the reason for the skill's poor health, unless the recommendation gives it."""
    health = state.health
    return (
        health.reason if health.value == "missing" or health.topic not in (None, "refine") else None
    )


def _cells(state: SkillState) -> list[str]:
    evaluation, health = state.evaluation, state.health
    outcome = f"{HEALTH_SIGNS[health.value]} {health.label}"
    if has_next_step(state):
        outcome = f"{SIGNS[evaluation.recommendation]} {evaluation.label} ({health.label})"
    source = "" if evaluation.on_trial else f" [{_source(state)}]"
    return [
        one_line(evaluation.name),
        t("evaluate.counts", ok=evaluation.ok_count, problems=evaluation.problem_count),
        f"📊 {t(f'feedback.{evaluation.maturity_stage}')}",
        t("evaluate.score", score=score_text(evaluation)),
        f"→ {outcome}{source}",
    ]


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [min(40, max(map(width_of, column))) for column in zip_longest(*rows, fillvalue="")]
    return [
        "  ".join(padded(cell, width) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]


def _metrics_line(evaluation: Evaluation) -> str | None:
    metrics = evaluation.metrics
    if not metrics.total_executions:
        return None
    parts = [t("evaluate.runs", count=metrics.total_executions), f"Pass:{percent(metrics.ok_rate)}"]
    if metrics.avg_subagent_calls is not None:
        parts.append(f"retry:{metrics.avg_subagent_calls:.1f}")
    if metrics.trend_7d.executions:
        parts.append(t("evaluate.week", count=metrics.trend_7d.executions))
    return f"[{' / '.join(parts)}]"


def _tallies(states: Sequence[SkillState]) -> list[str]:
    """Lists the skills' names by decision, or else by health. Skills to refine go by score."""
    keys = ["feedback.promote", "feedback.refine", *(f"health.{each}" for each in WORST_FIRST)]
    groups: dict[str, list[Evaluation]] = {key: [] for key in keys}
    for state in states:
        each = state.evaluation
        if not has_next_step(state):
            groups[f"health.{state.health.value}"].append(each)
        elif each.recommendation != "continue":
            groups[f"feedback.{each.recommendation}"].append(each)
    # Most of a library is unknown, which is no news.
    del groups["health.unknown"]
    groups["feedback.refine"].sort(key=lambda each: each.quality_score or 0)
    lines = [
        f"  {t(key).capitalize()}: {', '.join(one_line(each.name) for each in chosen)}"
        for key, chosen in groups.items()
        if chosen
    ]
    return ["", *lines] if lines else []
