"""Puts the result of task evals into words, for the terminal and for the other reports."""

from collections.abc import Iterator, Sequence

from ..base.columns import aligned
from ..base.text import one_line, percent
from ..evals.results import ARMS, ArmTotals, EvalResult, EvalSummary, Remark
from ..evals.runner import Workload
from ..evals.summary import errors_of
from ..messages import t
from ..suites.plan import SuitePlan
from .phrases import headline

_LINES_SHOWN = 8


def announcement(plan: SuitePlan, work: Workload) -> str:
    suite, cases = plan.suite, len(plan.cases)
    counts = {"count": work.runs, "cases": cases, "alone": work.runs - cases * plan.runs}
    runner = suite.agent or t("evals.the_command")
    parts = [t("evals.announce", name=suite.name, runner=runner, runs=plan.runs, **counts)]
    if work.reused:
        parts.append(t("evals.announce_reused", count=work.reused))
    if work.judge_calls:
        parts.append(t("evals.announce_judge", count=work.judge_calls, judge=suite.judge))
    if suite.agent or (work.judge_calls and suite.judge != "command"):
        parts.append(t("evals.announce_quota"))
    return " ".join(parts)


def evals_lines(evals: EvalResult) -> Iterator[str]:
    yield f"### {t('evals.heading')}"
    yield headline(evals)
    header, rows = arm_table(evals)
    yield from ("", *aligned([header, *rows]))
    for heading, lines in remark_groups(evals).items():
        yield from ("", f"{heading}:", *(f"  {one_line(line, 300)}" for line in shortened(lines)))
    if evals.result == "FAIL":
        yield from ("", str(evals.problem))
    elif evals.delta and evals.effect == "unclear":
        yield from ("", t("evals.narrow_it"))


def shortened(lines: list[str]) -> list[str]:
    shown, rest = lines[:_LINES_SHOWN], lines[_LINES_SHOWN:]
    return [*shown, t("notify.and_more", count=len(rest))] if rest else shown


def arm_table(evals: EvalSummary) -> tuple[list[str], list[list[str]]]:
    """Returns the header and the rows, without a column for tokens if the runner counts none."""
    header = ["", *(t(f"evals.{key}") for key in ("pass_rate", "time", "tokens", "runs"))]
    rows = [[t(f"evals.{arm}"), *_arm_cells(getattr(evals, arm))] for arm in ARMS]
    if all(getattr(evals, arm).tokens is None for arm in ARMS):
        tokens = header.index(t("evals.tokens"))
        for row in (header, *rows):
            del row[tokens]
    return header, rows


def remark_groups(evals: EvalResult) -> dict[str, list[str]]:
    """Returns the errors and the assertions that deserve a look, keyed by heading."""
    runs = [run for case in evals.cases for arm in ARMS for run in getattr(case, arm).runs]
    errors = [
        (case.id, f"{t(f'evals.{arm}')}: {error}")
        for case in evals.cases
        for arm, error in errors_of(case)
    ]
    groups = {
        "errors": _by_case(errors),
        "never_loaded": [", ".join(evals.never_loaded)] if evals.never_loaded else [],
        "denied": list(dict.fromkeys(denial for run in runs for denial in run.denials)),
    }
    for kind in ("failing", "flaky", "pass_without_skill", "ungraded"):
        groups[kind] = _by_case([(r.case, remark_text(r)) for r in getattr(evals, kind)])
    return {t(f"evals.{kind}"): lines for kind, lines in groups.items() if lines}


def remark_text(remark: Remark) -> str:
    text = one_line(remark.assertion, 200)
    return f"{text} ({remark.reason})" if text and remark.reason else text or str(remark.reason)


def _by_case(items: Sequence[tuple[str, str]]) -> list[str]:
    """Returns a line for every distinct text, led by the ids of the cases that share the text."""
    cases: dict[str, dict[str, None]] = {}
    for case, text in items:
        cases.setdefault(text, {})[case] = None
    return [f"[{', '.join(ids)}] {text}" for text, ids in cases.items()]


def _arm_cells(arm: ArmTotals) -> Iterator[str]:
    yield percent(None if arm.errors else arm.pass_rate)
    yield "-" if arm.seconds is None else t("evals.seconds", seconds=arm.seconds)
    yield "-" if arm.tokens is None else f"{arm.tokens:,.0f}"
    counts = {"reused": arm.cached, "unmeasured": arm.errors}
    notes = [t(f"evals.{key}", count=count) for key, count in counts.items() if count]
    yield f"{arm.runs} ({', '.join(notes)})" if notes else str(arm.runs)
