"""Summarises a suite's run in a few lines, for the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..base.text import one_line, percent, short_path
from ..messages import t
from ..suites.results import AgentUsage, FixtureScore, Statistics, SuiteRun
from ..suites.status import describe_issue
from .evals_text import evals_lines, shortened

_RESULT_SIGNS = {"PASS": "✅", "FAIL": "❌", "ERROR": "⚠️"}


def render_suite_summary(run: SuiteRun, report: Path) -> str:
    lines = [f"## {t('evalreport.done')}: {run.suite}", ""]
    if tests := run.unit_tests:
        lines += [f"### Layer 1: {t('evalreport.unit_tests')}"]
        lines += [f"{_RESULT_SIGNS[tests.result]} {tests.passed}/{tests.total} PASS"]
        details = [str(tests.problem)] if tests.problem else []
        details += [f"FAIL: {test.name}" for test in tests.failures]
        lines += [*_indented(details), ""]
    elif run.tests_left_out:
        lines += [f"### Layer 1: {t('evalreport.unit_tests')}", t("evalreport.tests_left_out"), ""]
    lines += evals_lines(run.evals) if run.evals else [f"### Layer 2: {t('evalreport.workflow')}"]
    for name, score in run.fixtures.items():
        lines += fixture_lines(name, score)
    lines += ["", f"### {t('evalreport.result')}"]
    lines += [f"{_RESULT_SIGNS[run.result]} {run.result}{partial_note(run)}"]
    lines += ["", *map(str, run.warnings), *filter(None, [usage_text(run.usage)])]
    lines += [f"{t('evalreport.isolation')}: {t(f'evalreport.isolation_{run.isolation}')}"]
    return "\n".join([*lines, t("evalreport.details", path=short_path(report))])


def partial_note(run: SuiteRun) -> str:
    count, total = len(run.fixtures), len(run.all_fixtures)
    return t("suite.partial", count=count, total=total) if count < total else ""


def fixture_lines(name: str, score: FixtureScore) -> list[str]:
    head = f"{_RESULT_SIGNS[score.result]} {score.result} {one_line(name)}: {figures_line(score)}"
    if score.result == "FAIL":
        head += f" ({t('evalreport.needs', criterion=criterion(score))})"
    return [head, *_indented(list(dict.fromkeys(fixture_details(score))))]


def fixture_details(score: FixtureScore) -> Iterator[str]:
    for run in score.runs:
        if run.error:
            yield str(run.error)
        for miss in run.misses:
            yield t("evalreport.missed", text=one_line(describe_issue(miss.issue), 140))
        for stray in run.false_positives:
            yield t("evalreport.false_alarm", text=one_line(stray.finding.text, 140))


def figures_line(score: FixtureScore) -> str:
    measured = score.measured
    if not measured:
        return t("evalreport.unmeasured")
    if score.kind != "standard":
        return "FP " + ", ".join(str(len(run.false_positives)) for run in measured)
    if len(score.runs) > 1 and (spread := score.statistics):
        return t("evalreport.spread", **spread_figures(spread))
    run = measured[0]
    return t(
        "evalreport.single",
        recall=percent(run.recall),
        precision=percent(run.precision),
        tp=len(run.hits),
        expected=len(run.hits) + len(run.misses),
        reported=len(run.hits) + len(run.false_positives),
    )


def spread_figures(spread: Statistics) -> dict[str, Any]:
    return {
        "runs": spread.runs,
        "mean_recall": percent(spread.mean_recall),
        "stdev": percent(spread.stdev),
        "min_recall": percent(spread.min_recall),
        "max_recall": percent(spread.max_recall),
        "stability": "-" if spread.stability is None else f"{spread.stability:.2f}",
    }


def criterion(score: FixtureScore) -> str:
    parts = []
    if score.kind == "standard":
        parts.append(t("evalreport.recall_from", value=percent(score.min_recall)))
        if len(score.runs) > 1:
            parts.append(t("evalreport.stability_from"))
    if score.max_false_positives is not None:
        parts.append(f"FP ≤ {score.max_false_positives}" if score.max_false_positives else "FP = 0")
    return ", ".join(parts)


def usage_text(usage: AgentUsage) -> str | None:
    parts = [t("evalreport.agent_runs", count=usage.agent_runs)] if usage.agent_runs else []
    if usage.cost_usd is not None:
        parts.append(f"${usage.cost_usd:.4f}")
    if usage.input_tokens is not None:
        parts.append(t("evalreport.tokens", read=usage.input_tokens, written=usage.output_tokens))
    return ", ".join(parts) or None


def _indented(details: list[str]) -> list[str]:
    return [f"     {one_line(detail)}" for detail in shortened(details)]
