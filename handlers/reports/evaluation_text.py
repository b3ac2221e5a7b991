"""`evaluate`'s two forms for the terminal."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from ..base.columns import padded, width_of
from ..base.text import one_line, percent, short_path
from ..feedback.evaluation import Evaluation
from ..messages import Message, joined, t
from ..snapshot.health import WORST_FIRST, Health
from ..usage.summary import UseCount
from .phrases import HEALTH_SIGNS, SIGNS, advice_lines, has_next_step, score_text, usage_line

# By home and name: the findings of a skill that is ready to promote, or a promoted one's drift.
Caveats = Mapping[tuple[str, str], Message | None]
HealthByName = Mapping[tuple[str, str], Health]
UsageByName = Mapping[tuple[str, str], UseCount | None]
# The folder that holds a skill which lies outside the home that keeps its verdicts.
Elsewhere = Mapping[tuple[str, str], str]


def render_listing(
    evaluations: Sequence[Evaluation],
    caveats: Caveats,
    healths: HealthByName,
    usage: UsageByName,
    elsewhere: Elsewhere,
) -> str:
    blocks = []
    for kind, where, group in _groups(evaluations, elsewhere):
        lines = [f"📋 {t(f'evaluate.{kind}')}{where}:", ""]
        assessed = [(each, healths[each.home, each.name]) for each in group]
        rows = _aligned([_cells(*each) for each in assessed])
        for (evaluation, health), row in zip(assessed, rows, strict=True):
            caveat = caveats.get((evaluation.home, evaluation.name))
            advice = [] if health.is_gone else advice_lines(evaluation)
            fault = _other_fault(evaluation, health)
            used = usage_line(usage[evaluation.home, evaluation.name])
            details = filter(None, [fault, used, _metrics_line(evaluation), *advice, caveat])
            lines += [f"  {row}", *(f"      {detail}" for detail in details)]
        blocks.append("\n".join([*lines, *_tallies(assessed)]))
    return "\n\n".join(blocks)


def render_report_only(
    evaluations: Sequence[Evaluation], caveats: Caveats, healths: HealthByName, usage: UsageByName
) -> str:
    """One line a skill, for an agent that acts on the result."""
    blocks = []
    for kind, where, group in _groups(evaluations, {}):
        lines = [f"{t(f'evaluate.{kind}_results')}{where}:"]
        for each in group:
            health = healths[each.home, each.name]
            lead = each if has_next_step(each, health) else health
            parts = [lead.label, t("evaluate.score", score=score_text(each)), lead.reason]
            if lead is each and health.value != "missing" and (fault := _other_fault(each, health)):
                parts.append(f"{health.label}: {fault}")
            parts += filter(None, [caveats.get((each.home, each.name))])
            parts += filter(None, [usage_line(usage[each.home, each.name])])
            if not each.on_trial:
                parts.append(f"source_repo: {one_line(each.source_repo) or 'local'}")
            lines.append(f"- {one_line(each.name)}: {joined(parts, ' — ')}")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _groups(
    evaluations: Sequence[Evaluation], elsewhere: Elsewhere
) -> Iterator[tuple[str, str, list[Evaluation]]]:
    places: dict[str, list[Evaluation]] = defaultdict(list)
    for each in evaluations:
        places[elsewhere.get((each.home, each.name), each.home)].append(each)
    for place, there in places.items():
        where = f" [{one_line(short_path(place))}]" if len(places) > 1 else ""
        for kind, on_trial in (("workspace", True), ("installed", False)):
            group = [each for each in there if each.on_trial == on_trial]
            if group:
                yield kind, where, group


def _other_fault(evaluation: Evaluation, health: Health) -> Message | None:
    """What is against the skill, unless its recommendation says it."""
    is_told = evaluation.recommendation == "refine" or evaluation.promotion_held
    if health.value in ("missing", "broken") or (health.value == "attention" and not is_told):
        return health.reason
    return None


def _cells(evaluation: Evaluation, health: Health) -> list[str]:
    outcome = f"{HEALTH_SIGNS[health.value]} {health.label}"
    if has_next_step(evaluation, health):
        outcome = f"{SIGNS[evaluation.recommendation]} {evaluation.label} ({health.label})"
    source = "" if evaluation.on_trial else f" [{one_line(evaluation.source_repo) or 'local'}]"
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


def _tallies(assessed: Sequence[tuple[Evaluation, Health]]) -> list[str]:
    """The names under each decision, or else each health. Those to refine go by score."""
    keys = ["feedback.promote", "feedback.refine", *(f"health.{each}" for each in WORST_FIRST)]
    groups: dict[str, list[Evaluation]] = {key: [] for key in keys}
    for each, health in assessed:
        if not has_next_step(each, health):
            groups[f"health.{health.value}"].append(each)
        elif each.recommendation != "continue":
            groups[f"feedback.{each.recommendation}"].append(each)
    # Most of a library is unknown, and each of those has its row already.
    del groups["health.unknown"]
    groups["feedback.refine"].sort(key=lambda each: each.quality_score or 0)
    lines = [
        f"  {t(key).capitalize()}: {', '.join(one_line(each.name) for each in chosen)}"
        for key, chosen in groups.items()
        if chosen
    ]
    return ["", *lines] if lines else []
