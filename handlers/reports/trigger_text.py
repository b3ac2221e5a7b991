"""Renders trigger tests, rankings and overlaps for the terminal."""

from collections.abc import Iterator, Sequence

from ..base.columns import padded, width_of
from ..base.text import one_line
from ..messages import t
from ..triggers.grader import quote_words
from ..triggers.results import Overlap, QueryResult, SkillMatch, TriggerRun, total_up
from ..triggers.status import describe_outcome
from .phrases import trigger_figures, trigger_method

CLOSE_CALL = 0.8
_BAR_WIDTH = 20


def render_trigger_run(run: TriggerRun, rivals: int, *, everything: bool) -> str:
    """Renders one skill's test. Without `everything`, the queries that passed are only counted."""
    heading = t("triggers.heading_among", name=one_line(run.skill_name), count=rivals)
    shown = [result for result in run.results if everything or not result.passed]
    lines = [line for result in shown for line in _result_lines(result)]
    cost = [] if run.cost_usd is None else [t("triggers.cost", cost=run.cost_usd)]
    return _report([heading, *_method_lines([run])], lines, [run], cost)


def render_trigger_runs(runs: Sequence[TriggerRun], *, everything: bool) -> str:
    """Renders a line for each skill's test, with its misses below, and then the totals."""
    lines = []
    for run in runs:
        summary = run.summary
        label = "ERROR" if run.error or summary.errors else "FAIL" if summary.failed else "PASS"
        count = f"  {summary.passed}/{summary.total}" if summary.total > summary.errors else ""
        lines.append(f"{label:<6}{one_line(run.skill_name)}{count}")
        shown = [each for each in run.results if each.passed is False or everything]
        lines += [f"      {line}" for each in shown for line in _result_lines(each)]
    method = _method_lines(runs) if any(not run.error for run in runs) else []
    return _report(method, lines, runs, [])


def _report(head: list[str], body: list[str], runs: Sequence[TriggerRun], cost: list[str]) -> str:
    results = [each for run in runs for each in run.results]
    errors = dict.fromkeys(each.error for each in (*runs, *results) if each.error)
    totals = total_up(results)
    figures = [] if totals.accuracy is None else [trigger_figures(totals)]
    sections = [head, body, [t("cli.error", message=error) for error in errors], figures + cost]
    return "\n\n".join("\n".join(section) for section in sections if section)


def _method_lines(runs: Sequence[TriggerRun]) -> list[str]:
    notes = dict.fromkeys(str(note) for run in runs for note in run.notes)
    return [trigger_method(runs[0].mode), *notes]


def render_ranking(matches: Sequence[SkillMatch], top: int) -> str:
    if not matches:
        return t("triggers.no_match")
    width = max(width_of(one_line(match.name, 64)) for match in matches[:top])
    lines = []
    for match in matches[:top]:
        bar = "█" * max(1, round(match.score / matches[0].score * _BAR_WIDTH))
        name = padded(one_line(match.name, 64), width)
        mark = "→" if match.would_trigger else " "
        lines.append(
            f"{mark} {name}  {bar:<{_BAR_WIDTH}} {match.score:.2f}  {quote_words(match.shared)}"
        )
    first = one_line(matches[0].name, 64)
    if is_close_call(matches):
        conclusion = t("triggers.close_call", first=first, second=one_line(matches[1].name, 64))
    else:
        conclusion = t(
            "triggers.likely" if matches[0].would_trigger else "triggers.weak", name=first
        )
    return "\n".join([*lines, "", conclusion])


def is_close_call(matches: Sequence[SkillMatch]) -> bool:
    if len(matches) < 2 or not matches[0].would_trigger:
        return False
    return matches[1].score >= CLOSE_CALL * matches[0].score


def render_overlaps(
    overlaps: Sequence[Overlap], skills: int, threshold: float, dismissed: int | None = None
) -> str:
    """Renders the pairs. `dismissed` counts the pairs that a judge ruled out, if one was asked."""
    lines = []
    for each in overlaps:
        names = f"{one_line(each.first, 64)} ↔ {one_line(each.second, 64)}"
        lines.append(f"{each.similarity:.2f}  {names}")
        lines.append(f"      {t('triggers.shared', words=quote_words(each.shared))}")
        if each.request:
            lines.append(f"      {t('triggers.either')}: {t('triggers.quoted', text=each.request)}")
        elif dismissed is not None:
            lines.append(f"      {t('triggers.not_judged')}")
    summary = [t("triggers.overlaps", count=len(overlaps), skills=skills, threshold=threshold)]
    if dismissed:
        summary.append(t("triggers.dismissed", count=dismissed))
    if not lines:
        return "\n".join(summary)
    if dismissed is None:
        summary.append(t("triggers.overlaps_estimated"))
    return "\n".join([*lines, "", *summary, t("triggers.overlap_fix")])


def _result_lines(result: QueryResult) -> Iterator[str]:
    label = {True: "PASS", False: "FAIL", None: "-"}[result.passed]
    yield f"{'ERROR' if result.triggered is None else label:<6}{one_line(result.query, 200)}"
    outcome = str(describe_outcome(result))
    if measured := result.runs - result.failed_runs:
        fired = round((result.score or 0) * measured)
        outcome += t("triggers.rate", fired=fired, count=measured)
    yield f"      {outcome}"
    if result.hint:
        yield f"      {t('triggers.hint')}: {result.hint}"
