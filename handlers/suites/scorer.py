"""Scores reports against a ground truth, and several runs as one fixture."""

import statistics
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from ..base.errors import WardenError
from ..base.files import MB, decode_text, read_bytes
from ..base.text import one_line
from ..evals.results import Result
from ..judge.judge import Judge
from ..messages import message
from .categories import Categories
from .findings import read_findings
from .ground_truth import GroundTruth
from .judged import judged_tally, list_findings
from .matching.terms import read_terms
from .results import CategoryScore, FixtureScore, ParsedReport, RunScore, Statistics, worst
from .tally import FindingTally, ensure_scorable, tally

REPORT_LIMIT = MB
QUOTE_LIMIT = 200
MIN_STABILITY = 0.8
FLOAT_ERROR = 1e-9


def score_report(
    path: Path,
    truth: GroundTruth,
    categories: Collection[str] = (),
    judge: Judge | None = None,
    content: bytes | None = None,
) -> RunScore:
    """Scores one report, or gives ERROR. `categories` are those of the suite's other fixtures.

    With `content`, the file is not read.
    """
    expected = sorted({issue.category for issue in truth.issues if issue.category})
    known = Categories([*expected, *sorted(truth.categories), *sorted(categories)])
    try:
        text = decode_text(read_bytes(path, REPORT_LIMIT) if content is None else content, path)
        if judge:
            findings = list_findings(judge, text, path)
            tallied = judged_tally(judge, findings, truth)
        else:
            ensure_scorable(truth)
            reading = read_findings(text, known, path)
            findings = reading.findings
            tallied = tally(findings, truth)
            _ensure_understood(reading, tallied, truth, path)
    except WardenError as error:
        return RunScore(result="ERROR", error=error.message)
    tp, fn, fp = len(tallied.hits), len(tallied.misses), len(tallied.false_positives)
    return RunScore(
        result="PASS" if _passes(tp, fp, truth) else "FAIL",
        findings=len(findings),
        recall=_ratio(tp, tp + fn),
        precision=_ratio(tp, tp + fp),
        categories=_by_category(tallied, truth, known),
        **structs.asdict(tallied),
    )


def _passes(hits: int, false_positives: int, truth: GroundTruth) -> bool:
    found_enough = not truth.issues or _meets(hits / len(truth.issues), truth.min_recall)
    return found_enough and _within_allowance(false_positives, truth)


def _ensure_understood(
    report: ParsedReport, tallied: FindingTally, truth: GroundTruth, path: Path
) -> None:
    """Raises if any text was not understood, unless the false positives fail the report anyway."""
    remarks = report.remarks
    if truth.max_false_positives is None and report.findings:
        # Where no finding counts against the skill, going over the findings changes nothing.
        known = _subjects(" ".join(f"{each.text} {each.support}" for each in report.findings))
        remarks = [text for text in remarks if _subjects(text) - known]
    unclear = [*report.unclear, *remarks]
    if unclear and _within_allowance(len(tallied.false_positives), truth):
        text = one_line(unclear[0], QUOTE_LIMIT)
        raise WardenError(message("scoring.report_unclear", path=path, text=text))


def _subjects(text: str) -> set[str]:
    return {term.bucket for term in read_terms(text).terms if term.strong}


def score_fixture(truth: GroundTruth, runs: Sequence[RunScore]) -> FixtureScore:
    scored = [run for run in runs if run.result != "ERROR"]
    figures = _statistics([run.recall for run in scored if run.recall is not None])
    results: list[Result] = []
    if not scored or len(scored) < len(runs):
        results.append("ERROR")
    if figures and figures.runs > 1:
        passed = (
            _meets(figures.mean_recall, truth.min_recall)
            and _meets(figures.stability or 0, MIN_STABILITY)
            and all(_within_allowance(len(run.false_positives), truth) for run in scored)
        )
        results.append("PASS" if passed else "FAIL")
    else:
        results.extend(run.result for run in scored)
    return FixtureScore(
        result=worst(results),
        kind=truth.kind,
        min_recall=truth.min_recall,
        max_false_positives=truth.max_false_positives,
        non_issues=truth.non_issues,
        runs=list(runs),
        statistics=figures,
    )


def score_summary(score: FixtureScore) -> dict[str, Any]:
    """Returns the JSON of `suite score`, with null for what was not measured."""
    if len(score.runs) == 1:
        return _run_summary(score.runs[0])
    errors = [run.error for run in score.runs if run.error]
    names = ("mean_recall", "stdev", "min_recall", "max_recall", "stability")
    return {
        "verdict": score.result,
        "runs": len(score.measured),
        **{name: getattr(score.statistics, name, None) for name in names},
        "reports": [_run_summary(run) for run in score.runs],
        **({"error": errors[0]} if errors else {}),
    }


def _run_summary(run: RunScore) -> dict[str, Any]:
    figures = {
        "tp": len(run.hits),
        "fn": len(run.misses),
        "fp": len(run.false_positives),
        "recall": run.recall,
        "precision": run.precision,
    }
    if run.result == "ERROR":
        return {"verdict": run.result, **dict.fromkeys(figures), "error": run.error}
    return {"verdict": run.result, **figures}


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _meets(value: float, threshold: float) -> bool:
    return value >= threshold - FLOAT_ERROR


def _within_allowance(false_positives: int, truth: GroundTruth) -> bool:
    return truth.max_false_positives is None or false_positives <= truth.max_false_positives


def _statistics(recalls: list[float]) -> Statistics | None:
    if not recalls:
        return None
    mean = statistics.mean(recalls)
    stdev = statistics.stdev(recalls) if len(recalls) > 1 else None
    stability = 1 - stdev / mean if stdev is not None and mean else None
    return Statistics(len(recalls), mean, stdev, min(recalls), max(recalls), stability)


def _by_category(
    tallied: FindingTally, truth: GroundTruth, known: Categories
) -> list[CategoryScore]:
    def spelt(category: str | None) -> str | None:
        return category and (known.named(category) or category)

    tp = Counter(spelt(hit.issue.category) for hit in tallied.hits)
    fn = Counter(spelt(miss.issue.category) for miss in tallied.misses)
    fp = Counter(spelt(stray.finding.category) for stray in tallied.false_positives)
    names = [*(spelt(issue.category) for issue in truth.issues), *sorted(fp, key=str)]
    return [
        CategoryScore(
            name,
            tp[name],
            fn[name],
            fp[name],
            recall=_ratio(tp[name], tp[name] + fn[name]),
            precision=_ratio(tp[name], tp[name] + fp[name]),
        )
        for name in dict.fromkeys(names)
    ]
