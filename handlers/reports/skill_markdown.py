"""Renders one skill's Markdown report."""

import time
from collections.abc import Iterator, Sequence

from ..base.text import markdown, one_line, percent, short_path
from ..base.times import local_time, parse_time
from ..checks.finding import Checked, Finding
from ..feedback.evaluation import Evaluation, Note
from ..messages import t
from ..snapshot.snapshot import SkillState
from ..suites.status import SuiteStatus, part_name
from ..triggers.status import TriggerStatus, describe_outcome
from ..versions.concerns import describe_edit
from .markdown import bullets, code_block, document, prose, table
from .phrases import (
    HEALTH_SIGNS,
    SIGNS,
    advice_lines,
    has_next_step,
    result_word,
    score_text,
    source_name,
    trigger_figures,
    trigger_method,
    usage_figures,
    verdict_word,
)
from .suite_changes import last_run_line


def render_skill_report(state: SkillState) -> str:
    evaluation, health = state.evaluation, state.health
    advice, notes = advice_lines(evaluation), evaluation.open_notes
    decision = state.concerns.get("refine") or state.concerns.get("promote")
    next_step = None
    if has_next_step(state):
        sign = SIGNS[evaluation.recommendation]
        next_step = f"{sign} **{evaluation.label}**: {markdown(evaluation.reason)}"
    return document(
        [
            f"# {markdown(evaluation.name)}",
            f"{HEALTH_SIGNS[health.value]} **{health.label}**: {markdown(health.reason)}",
            next_step,
            code_block(decision.command) if decision and decision.command else None,
            table((t("report.figure"), t("report.value")), figures(evaluation)),
            f"## {t('report.advice')}\n\n{bullets(advice)}" if advice else None,
            f"## {t('report.problems')}" if notes else None,
            notes_table(notes, evaluation.problem_count) if notes else None,
            *_edit_blocks(state),
            *result_sections(state, state.findings),
            t("report.written", time=local_time(time.time())),
        ]
    )


def figures(evaluation: Evaluation) -> list[tuple[str, object]]:
    metrics = evaluation.metrics
    last_run = parse_time(metrics.last_executed_at)
    week = metrics.trend_7d
    values = {
        "home": short_path(evaluation.home),
        "source": source_name(evaluation.source_repo) or None,
        "score": score_text(evaluation),
        "maturity": t(f"feedback.{evaluation.maturity_stage}"),
        "verdicts": evaluation.total_feedback,
        "oks": evaluation.ok_count,
        "problems": evaluation.problem_count,
        "runs": metrics.total_executions,
        "pass_rate": percent(metrics.ok_rate) if metrics.total_executions else None,
        "week": f"{week.executions} ({percent(week.ok_rate)} {verdict_word('ok')})"
        if week.executions
        else 0,
        "retries": metrics.avg_subagent_calls,
        "mean_seconds": metrics.avg_duration_sec,
        "p90_seconds": metrics.p90_duration_sec,
        "last_run": last_run and local_time(last_run),
        "used_with": ", ".join(metrics.top_co_skills) or None,
    }
    return [(t(f"report.{key}"), value) for key, value in values.items() if value is not None]


def notes_table(notes: Sequence[Note], total: int) -> str:
    """Returns the notes, newest first, and how many of the `total` are left out."""
    rows = []
    for note in reversed(notes):
        seconds = parse_time(note.timestamp)
        rows.append(
            (local_time(seconds) if seconds else "-", verdict_word(note.verdict), note.note)
        )
    more = f"\n\n{t('notify.and_more', count=total - len(rows))}" if total > len(rows) else ""
    return table((t("report.time"), t("report.verdict"), t("report.note")), rows) + more


def result_sections(
    state: SkillState, findings: Sequence[Finding], if_none: str | None = None
) -> Iterator[str]:
    """Yields what the transcripts, the checks, the trigger tests and the suites showed."""
    if state.tally:
        yield f"## {t('usage.heading')}"
        yield table((t("report.figure"), t("report.value")), usage_figures(state.tally))
    if state.check:
        yield _findings_section(state.check.checked, findings, if_none or t("check.clean"))
    for status in state.triggers.values():
        yield from _trigger_blocks(status)
    for name, suite in state.suites.items():
        yield from _suite_blocks(name, suite, is_stale=name in state.stale_suites)


def _edit_blocks(state: SkillState) -> Iterator[str]:
    if concern := state.concerns.get("harmful edit"):
        yield f"## {markdown(concern.title)}"
        yield from map(markdown, str(concern.reason).splitlines())
        yield code_block(concern.command)
    elif state.last_edit:
        yield f"## {t('versions.heading')}"
        yield markdown(describe_edit(state.last_edit))


def _findings_section(checked: Checked, findings: Sequence[Finding], if_none: str) -> str:
    header = [t(f"check.column_{key}") for key in ("severity", "code", "place", "message", "fix")]
    rows = [
        (
            t(f"check.level_{f.severity}"),
            f.code,
            f"{f.file}:{f.line}",
            prose(f.message),
            prose(f.fix),
        )
        for f in findings
    ]
    body = table(header, rows) if rows else if_none
    return f"## {t('check.heading')}: {markdown(short_path(checked.path))}\n\n{body}"


def _trigger_blocks(status: TriggerStatus) -> Iterator[str]:
    if status.run or status.error or status.not_offered:
        yield f"## {t('triggers.heading')}"
    if why_not := status.error or status.not_offered:
        yield markdown(why_not)
    if run := status.run:
        yield f"{trigger_figures(run.summary)} {trigger_method(run.mode)}"
        yield from map(markdown, run.notes)
        if rows := [(one_line(m.query, 200), describe_outcome(m), m.hint) for m in run.misses]:
            yield table([t(f"triggers.{key}") for key in ("query", "outcome", "hint")], rows)
    if rows := [(o.second, o.similarity, ", ".join(o.shared)) for o in status.overlaps]:
        yield f"## {t('triggers.conflicts')}"
        yield table([t(f"triggers.{key}") for key in ("skill", "similarity", "words")], rows)
    if examples := [(o.second, o.request) for o in status.overlaps if o.request]:
        yield table([t("triggers.skill"), t("triggers.either")], examples)


def _suite_blocks(name: str, status: SuiteStatus, *, is_stale: bool) -> Iterator[str]:
    yield f"## {t('suite.heading')}: {markdown(name)}"
    yield last_run_line(status) + (t("suite.stale") if is_stale else "")
    rows = [
        (
            part_name(key),
            result_word(part.result),
            percent(part.recall),
            part.error or prose("; ".join(part.missed)),
            local_time(part.time or status.time),
        )
        for key, part in status.parts.items()
    ]
    columns = ("fixture", "result", "recall", "misses", "date")
    yield table([t(f"evalreport.{key}") for key in columns], rows)
