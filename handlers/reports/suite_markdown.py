"""Writes eval-report.md, the full report of a suite's run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base.text import markdown, one_line, percent
from ..base.times import local_time
from ..evals.results import ARMS, CaseResult, EvalResult, Grade
from ..messages import t
from ..suites.results import ExtraFinding, FixtureScore, RunScore, SuiteRun, TruePositive
from ..suites.status import UNIT_TESTS, SuiteStatus, describe_issue, part_name
from .evals_text import arm_table, remark_groups
from .markdown import bullets, code_block, document, prose, table
from .phrases import headline, result_word
from .suite_changes import comparison, differences
from .suite_text import criterion, figures_line, partial_note, spread_figures, usage_text

_SIGNS = {True: "✅", False: "❌", None: "➖"}


def render_suite_report(run: SuiteRun, status: SuiteStatus) -> str:
    """Returns the run's Markdown report. `status` is where the suite stands after this run."""
    facts = {
        "skill": Path(run.skill).name,
        "date": local_time(run.started),
        "fixtures": ", ".join(run.fixtures),
        "runner": run.runner,
        "isolation": t(f"evalreport.isolation_{run.isolation}"),
        "usage": usage_text(run.usage),
        "result": result_word(run.result) + partial_note(run),
    }
    blocks = ["# Skill Evaluation Report", _facts(**facts), bullets(run.warnings)]
    if run.evals:
        blocks += _unit_tests(run) if run.unit_tests or run.tests_left_out else []
        return document([*blocks, *_evals_blocks(run.evals)])
    blocks += _changes(status)
    blocks += _unit_tests(run)
    for name, score in run.fixtures.items():
        blocks += fixture_blocks(name, score)
    rows = [
        (name, figures_line(s), criterion(s), result_word(s.result))
        for name, s in run.fixtures.items()
    ]
    if tests := run.unit_tests:
        passed = f"{tests.passed}/{tests.total} {result_word('PASS')}"
        rows.insert(0, (t("suite.unit_tests"), passed, "100%", result_word(tests.result)))
    blocks += [_heading(2, "overall"), _table("fixture measured criterion result", rows)]
    return document([*blocks, _facts(result=facts["result"])])


def _changes(status: SuiteStatus) -> Iterator[str]:
    compared = {n: p for n, p in status.last_run.parts.items() if p.earlier or p.repeats}
    if compared:
        yield _heading(2, "changes")
        rows = [(part_name(name), comparison(part)) for name, part in compared.items()]
        yield _table("fixture change", rows)
    for name, part in compared.items():
        noise = (
            {t("suite.false_alarms"): part.false_positives} if part.has_more_false_positives else {}
        )
        if name != UNIT_TESTS and (part.newly_missed or part.no_longer_missed or noise):
            yield f"### {markdown(name)}"
            for heading, items in (differences(part) | noise).items():
                yield from (heading, bullets(items))
    if status.left_over:
        yield from (_heading(2, "left_over"), t("evalreport.left_over_means"))
        rows = [
            (name, result_word(part.result), percent(part.recall), local_time(part.time or 0))
            for name, part in status.left_over.items()
        ]
        yield _table("fixture result recall date", rows)


def fixture_blocks(name: str, score: FixtureScore) -> Iterator[str]:
    several = len(score.runs) > 1
    kind = "negative" if score.kind != "standard" else "workflow_n" if several else "workflow"
    yield f"## Layer 2: {t(f'evalreport.{kind}', runs=len(score.runs))}"
    yield f"### {t('evalreport.fixture')}: {markdown(name)}"
    if score.kind != "standard":
        yield _facts(purpose=t(f"evalreport.purpose_{score.kind}"))
    if several:
        yield from _runs_overview(score)
    shown: list[RunScore] = []
    for number, run in enumerate(score.runs, 1):
        if several:
            yield f"### Run {number}"
        if run in shown:
            yield t("evalreport.same_as", run=shown.index(run) + 1)
        elif run.result == "ERROR":
            yield f"**ERROR**: {markdown(run.error or '')}"
        else:
            level = 4 if several else 3
            yield from _standard(run, level) if score.kind == "standard" else _negative(run, score)
            yield from _strays(run, level)
        shown.append(run)
    yield _heading(3, "result")
    first = score.runs[0]
    measured = score.kind == "standard" and not several and first.result != "ERROR"
    yield _facts(
        recall_long=measured and f"{percent(first.recall)} (TP / (TP + FN))",
        precision_long=measured and f"{percent(first.precision)} (TP / (TP + FP))",
        criterion=criterion(score),
        result=result_word(score.result),
    )


def _unit_tests(suite_run: SuiteRun) -> Iterator[str]:
    run = suite_run.unit_tests
    # The sections have the same names in both languages, for programs that look for them.
    yield f"## Layer 1: {t('evalreport.unit_tests')}"
    if run is None:
        yield t(
            "evalreport.tests_left_out" if suite_run.tests_left_out else "evalreport.no_unit_tests"
        )
        return
    rows = [(test.name, test.result) for test in run.tests]
    total = (t("evalreport.total"), f"{run.passed}/{run.total} PASS")
    yield _table("test test_result", [*rows, total])
    for test in run.failures:
        yield f"❌ {markdown(test.name)}"
        yield code_block(test.output.rstrip()) if test.output else ""
    yield f"**{result_word(run.result)}**: {markdown(run.problem)}" if run.problem else ""
    yield code_block(run.output.rstrip()) if run.output else ""


def _runs_overview(score: FixtureScore) -> Iterator[str]:
    if spread := score.statistics:
        yield _heading(3, "statistics")
        figures = spread_figures(spread).items()
        yield _table("metric value", [(t(f"evalreport.{key}"), value) for key, value in figures])
    rows = [
        (number, "-", "-", "-", "-", "ERROR")
        if run.result == "ERROR"
        else (
            number,
            *map(len, (run.hits, run.misses, run.false_positives)),
            *map(percent, (run.recall, run.precision)),
        )
        for number, run in enumerate(score.runs, 1)
    ]
    yield _heading(3, "each_run")
    yield table(("Run", "TP", "FN", "FP", "Recall", "Precision"), rows)


def _standard(run: RunScore, level: int) -> Iterator[str]:
    rows = [
        (c.category or "-", c.tp + c.fn, c.tp, percent(c.recall), c.fp, percent(c.precision))
        for c in run.categories
    ]
    yield _heading(level, "by_category")
    yield _table("category expected found recall fp precision", rows)
    yield _heading(level, "hits")
    yield _entries([_hit_entry(hit) for hit in run.hits])
    yield _heading(level, "misses")
    yield _entries([(f"❌ {describe_issue(miss.issue)}", miss.evidence) for miss in run.misses])


def _negative(run: RunScore, score: FixtureScore) -> Iterator[str]:
    fallen_for = {stray.decoy for stray in run.false_positives}
    if score.non_issues:
        yes, no = (t("evalreport.yes"), "❌"), (t("evalreport.no"), "✅")
        rows = [(prose(n.description), *(yes if n in fallen_for else no)) for n in score.non_issues]
        yield _table("pattern reported result", rows)
    values = {
        "findings": run.findings,
        "expected_value": 0 if score.kind == "clean" else None,
        "fp_count": len(run.false_positives),
        "fp_allowed": score.max_false_positives,
        "result": result_word(run.result),
    }
    rows = [(t(f"evalreport.{key}"), value) for key, value in values.items() if value is not None]
    yield _table("metric measured", rows)


def _strays(run: RunScore, level: int) -> Iterator[str]:
    def entry(sign: str, stray: ExtraFinding) -> tuple[str, str]:
        category = f"{stray.finding.category}: " if stray.finding.category else ""
        return f"{sign} {category}{one_line(stray.finding.text, 300)}", _evidence(stray)

    yield _heading(level, "false_positives")
    yield _entries([entry("⚠️", stray) for stray in run.false_positives])
    if run.uncounted:
        yield _heading(level, "uncounted")
        yield _entries([entry("➖", stray) for stray in run.uncounted])


def _evidence(item: TruePositive | ExtraFinding | Grade) -> str:
    return t("evalreport.by_judge", evidence=item.evidence) if item.by_judge else str(item.evidence)


def _hit_entry(hit: TruePositive) -> tuple[str, str, str]:
    reported = t("evalreport.reported_as", text=one_line(hit.finding.text, 300))
    return f"✅ {describe_issue(hit.issue)}", reported, _evidence(hit)


def _entries(entries: Sequence[Sequence[str]]) -> str:
    lines = [
        f"{'  ' if position else ''}- {markdown(prose(text))}"
        for entry in entries
        for position, text in enumerate(entry)
    ]
    return "\n".join(lines) or f"- {t('evalreport.none')}"


def _facts(**facts: str | bool | None) -> str:
    lines = [f"**{t(f'evalreport.{k}')}**: {markdown(str(v))}" for k, v in facts.items() if v]
    return "  \n".join(lines)


def _heading(level: int, key: str) -> str:
    return f"{'#' * level} {t(f'evalreport.{key}')}"


def _table(keys: str, rows: Sequence[Sequence[object]]) -> str:
    return table([t(f"evalreport.{key}") for key in keys.split()], rows)


def _evals_blocks(evals: EvalResult) -> Iterator[str]:
    yield f"## {t('evals.heading')}"
    yield markdown(headline(evals))
    yield table(*arm_table(evals))
    if evals.problem:
        yield f"**{evals.result}**: {markdown(evals.problem)}"
    rows = [
        (_case_title(case), *(percent(getattr(case, arm).pass_rate) for arm in ARMS))
        for case in evals.cases
    ]
    yield table([t(f"evals.{key}") for key in ("case", *ARMS)], rows)
    for heading, lines in remark_groups(evals).items():
        yield f"### {heading}"
        yield bullets(lines)
    for case in evals.cases:
        yield f"### {t('evals.case')} {markdown(_case_title(case))}"
        yield from _case_blocks(case)


def _case_title(case: CaseResult) -> str:
    return one_line(f"{case.id}: {case.name}" if case.name else case.id, 200)


def _case_blocks(case: CaseResult) -> Iterator[str]:
    rows = []
    for arm in ARMS:
        for number, run in enumerate(getattr(case, arm).runs, 1):
            label = f"{t(f'evals.{arm}')} {number}"
            if run.error:
                rows.append((label, "⚠️ ERROR", run.error))
            for grade in run.grades:
                rows.append((label, f"{_SIGNS[grade.passed]} {grade.text}", _evidence(grade)))
    if rows:
        yield table([t(f"evals.{key}") for key in ("run", "assertion", "evidence")], rows)
