"""Turns graded runs into pass rates, a result and the assertions that deserve a look."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from msgspec.structs import replace

from ..base.text import one_line, percent
from ..messages import Message, message
from .cases import Case
from .comparison import PairedDifference, compare
from .inputs import ReadyCase, stamp_of
from .results import ARMS, Arm, ArmResult, ArmTotals, CaseResult, EvalResult, Remark, Result, Trial
from .settings import RunSettings


def score_case(ready: ReadyCase, trials: Mapping[Arm, Sequence[Trial]]) -> CaseResult:
    case = ready.case
    graded = [trial.grades for arm in ARMS for trial in trials[arm] if not trial.error]
    # Both arms are held to the same assertions.
    weights = [
        each.weight if all(grades[index].passed is not None for grades in graded) else 0
        for index, each in enumerate(case.assertions)
    ]

    def rated(trial: Trial) -> Trial:
        if trial.error or not any(weights):
            return trial
        return replace(trial, pass_rate=fmean([bool(g.passed) for g in trial.grades], weights))

    def arm_result(arm: Arm) -> ArmResult:
        runs = list(map(rated, trials[arm]))
        seconds, tokens = _mean(r.seconds for r in runs), _mean(r.tokens for r in runs)
        return ArmResult(_mean(run.pass_rate for run in runs), seconds, tokens, runs)

    return CaseResult(case.id, case.name, stamp_of([ready.stamp, weights]), *map(arm_result, ARMS))


def summarize(
    settings: RunSettings, scored: Sequence[tuple[Case, CaseResult]], runner_stamp: str
) -> EvalResult:
    cases = [result for _, result in scored]
    paired = [case for case in cases if case.with_skill.rates and case.without_skill.rates]
    pairs = [(case.with_skill.rates, case.without_skill.rates) for case in paired]
    errors = {c.id: Remark(c.id, "", error) for c in cases for _, error in errors_of(c)}
    # The runs that are left after errors are no fair sample, for the skill or against it.
    comparison = compare(pairs) if pairs and not errors else None
    with_skill, without_skill = (_totals(arm, cases, paired or cases) for arm in ARMS)
    remarks: dict[str, list[Remark]] = defaultdict(list)
    for case in cases:
        for kind, remark in _remarks(case):
            remarks[kind].append(remark)
    result, problem = _decide(settings, cases, with_skill.pass_rate, comparison)
    return EvalResult(
        result=result,
        problem=problem,
        with_skill=with_skill,
        without_skill=without_skill,
        delta=comparison.delta if comparison else None,
        interval=comparison.interval if comparison else None,
        effect=comparison.effect if comparison else "unclear",
        paired_cases=len(paired),
        model=settings.model,
        runner_stamp=runner_stamp,
        judge=settings.judge,
        errors=list(errors.values()),
        failing=remarks["failing"],
        pass_without_skill=remarks["pass_without_skill"],
        flaky=remarks["flaky"],
        ungraded=remarks["ungraded"],
        never_loaded=[
            case.id
            for case, result in scored
            if case.wants_skill and any(r.loaded_skill is False for r in result.with_skill.runs)
        ],
        titles={case.id: one_line(case.name or case.prompt, 100) for case, _ in scored},
        cases=cases,
    )


def errors_of(case: CaseResult) -> Iterator[tuple[Arm, Message]]:
    return ((arm, run.error) for arm in ARMS for run in getattr(case, arm).runs if run.error)


def _decide(
    settings: RunSettings,
    cases: Sequence[CaseResult],
    rate: float | None,
    comparison: PairedDifference | None,
) -> tuple[Result, Message | None]:
    if errors := [error for case in cases for _, error in errors_of(case)]:
        return "ERROR", errors[0]
    if comparison and comparison.effect == "hurts":
        return "FAIL", message("evals.worse_with_skill", points=-100 * comparison.delta)
    if rate is None:
        return "ERROR", message("evals.nothing_graded")
    if rate < settings.min_pass_rate:
        least = percent(settings.min_pass_rate)
        return "FAIL", message("evals.below_minimum", rate=percent(rate), least=least)
    return "PASS", None


def _totals(arm: Arm, cases: Sequence[CaseResult], rated: Sequence[CaseResult]) -> ArmTotals:
    runs: list[Trial] = [run for case in cases for run in getattr(case, arm).runs]
    errors = sum(bool(run.error) for run in runs)
    return ArmTotals(
        pass_rate=None if errors else _mean(getattr(case, arm).pass_rate for case in rated),
        seconds=_mean(run.seconds for run in runs),
        tokens=_mean(run.tokens for run in runs),
        runs=len(runs),
        errors=errors,
        cached=sum(run.cached for run in runs),
    )


def _remarks(case: CaseResult) -> Iterator[tuple[str, Remark]]:
    helped, alone = ([r.grades for r in getattr(case, arm).runs if not r.error] for arm in ARMS)
    if [] in helped + alone:
        yield "ungraded", Remark(case.id, "-", message("evals.no_assertions"))
    for grades in zip(*helped, *alone, strict=True):
        remark = Remark(case.id, grades[0].text)
        if ungraded := [grade for grade in grades if grade.passed is None]:
            yield "ungraded", replace(remark, reason=ungraded[0].evidence)
            continue
        with_skill = {grade.passed for grade in grades[: len(helped)]}
        without_skill = {grade.passed for grade in grades[len(helped) :]}
        if failed := [grade for grade in grades[: len(helped)] if not grade.passed]:
            yield "failing", replace(remark, reason=failed[0].evidence)
        if without_skill == {True}:
            yield "pass_without_skill", remark
        if len(with_skill) > 1 or len(without_skill) > 1:
            yield "flaky", remark


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 4) if known else None
