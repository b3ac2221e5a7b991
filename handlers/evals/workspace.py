"""Keeps each run's outputs and grades in the layout that skill-creator's viewer reads."""

import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from ..base.files import write_atomically
from ..base.masking import mask_data
from ..base.text import file_name, printable
from ..base.times import format_time
from ..messages import t
from ..platform.removal import remove_tree
from .cases import Case
from .results import ARMS, Arm, EvalResult, Output, Trial
from .settings import RunSettings

# The decimals of each measure's difference.
_MEASURES = {"pass_rate": 2, "time_seconds": 1, "tokens": 0}


def write_workspace(
    folder: Path,
    settings: RunSettings,
    cases: Sequence[Case],
    result: EvalResult,
    outputs: Mapping[tuple[str, Arm, int], Output],
) -> None:
    # Under runs/, as skill-creator's aggregator would take eval-report.md for a case.
    for earlier in list(folder.glob("runs/eval-*/eval_metadata.json")):
        remove_tree(earlier.parent)
    # The viewer sorts by id, so numbers and text must not mix.
    numeric = all(c.id.isdecimal() and len(c.id) < 16 and c.id == str(int(c.id)) for c in cases)
    runs = []
    for case, scored in zip(cases, result.cases, strict=True):
        names = {"eval_id": int(case.id) if numeric else case.id, "eval_name": case.name or case.id}
        metadata = names | {"prompt": case.prompt, "assertions": [a.text for a in case.assertions]}
        case_folder = folder / "runs" / f"eval-{file_name(case.id)}"
        _write_json(case_folder / "eval_metadata.json", metadata)
        for arm in ARMS:
            # The aggregator looks for it two levels above a run, and the viewer only one.
            _write_json(case_folder / arm / "eval_metadata.json", metadata)
            for number, trial in enumerate(getattr(scored, arm).runs, 1):
                output = outputs.get((case.id, arm, number))
                _write_run(case_folder / arm / f"run-{number}", trial, output)
                if trial.pass_rate is not None:
                    runs.append(names | {"configuration": arm, "run_number": number} | _run(trial))
    _write_json(folder / "benchmark.json", _benchmark(settings, result, runs))


def _write_run(folder: Path, trial: Trial, output: Output | None) -> None:
    if trial.error:
        write_atomically(folder / "outputs/_error.txt", printable(str(trial.error)))
    if output:
        write_atomically(folder / "outputs/_reply.md", output.reply)
        for name, content in output.files.items():
            if content is not None:
                # The viewer shows no subfolders.
                write_atomically(folder / "outputs" / _flat_name(name), content)
        timing = {"total_tokens": output.tokens, "duration_ms": round(output.seconds * 1000)}
        _write_json(folder / "timing.json", timing | {"total_duration_seconds": output.seconds})
    # The aggregator would read a run without a pass rate as 0%.
    if trial.pass_rate is not None:
        grading = {"expectations": _expectations(trial), "summary": _counts(trial)}
        notes = {"user_notes_summary": {"needs_review": _ungraded(trial)}}
        _write_json(folder / "grading.json", grading | notes)


def _flat_name(name: str) -> str:
    flat = name.replace("/", "__")
    return flat if len(flat.encode()) < 200 else file_name(name)


def _expectations(trial: Trial) -> list[dict[str, Any]]:
    return [
        {"text": grade.text, "passed": grade.passed, "evidence": str(grade.evidence)}
        for grade in trial.grades
        if grade.passed is not None
    ]


def _ungraded(trial: Trial) -> list[str]:
    return [
        f"{t('evals.ungraded')}: {grade.text} ({grade.evidence})"
        for grade in trial.grades
        if grade.passed is None
    ]


def _counts(trial: Trial) -> dict[str, Any]:
    passed, failed = (sum(g.passed is wanted for g in trial.grades) for wanted in (True, False))
    counts = {"passed": passed, "failed": failed, "total": passed + failed}
    return counts | {"pass_rate": trial.pass_rate}


def _run(trial: Trial) -> dict[str, Any]:
    return {
        "result": _counts(trial) | {"time_seconds": trial.seconds, "tokens": trial.tokens},
        "expectations": _expectations(trial),
        "notes": _ungraded(trial),
    }


def _benchmark(
    settings: RunSettings, result: EvalResult, runs: list[dict[str, Any]]
) -> dict[str, Any]:
    summary: dict[str, dict[str, Any]] = {arm: {} for arm in (*ARMS, "delta")}
    for measure, decimals in _MEASURES.items():
        for arm in ARMS:
            values = (run["result"][measure] for run in runs if run["configuration"] == arm)
            summary[arm][measure] = _spread([value for value in values if value is not None])
        first, second = (summary[arm][measure] for arm in ARMS)
        difference = first["mean"] - second["mean"] if first and second else None
        delta = result.delta if measure == "pass_rate" else difference
        summary["delta"][measure] = None if delta is None else f"{delta:+.{decimals}f}"
    notes = [t(f"evals.{result.effect}"), *map(str, filter(None, [result.problem]))]
    if result.interval:
        low, high = (100 * bound for bound in result.interval)
        notes.insert(1, t("evals.interval", low=low, high=high, count=result.paired_cases))
    metadata = {
        "skill_name": settings.skill.name,
        "skill_path": str(settings.skill),
        "executor_model": settings.model,
        "analyzer_model": settings.judge_model,
        "timestamp": format_time(time.time()),
        "evals_run": list(dict.fromkeys(run["eval_id"] for run in runs)),
        "runs_per_configuration": len(result.cases[0].with_skill.runs),
    }
    return {"metadata": metadata, "runs": runs, "run_summary": summary, "notes": notes}


def _spread(values: list[float]) -> dict[str, float] | None:
    if not values:
        return None
    figures = {"mean": fmean(values), "stddev": stdev(values) if len(values) > 1 else 0.0}
    figures |= {"min": min(values), "max": max(values)}
    return {name: round(figure, 4) for name, figure in figures.items()}


def _write_json(path: Path, data: object) -> None:
    write_atomically(path, json.dumps(mask_data(data), indent=2) + "\n")
