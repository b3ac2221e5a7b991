"""Scores existing reports against a ground truth."""

from functools import partial
from pathlib import Path

import click

from ....handlers.base.parallel import run_parallel
from ....handlers.judge.settings import JUDGES, JudgeName
from ....handlers.messages import t
from ....handlers.reports.markdown import document
from ....handlers.reports.suite_markdown import fixture_blocks
from ....handlers.reports.suite_text import fixture_lines
from ....handlers.suites.ground_truth import GroundTruth, load_ground_truth
from ....handlers.suites.judged import CALLS_PER_REPORT
from ....handlers.suites.results import RunScore
from ....handlers.suites.scorer import score_fixture, score_report, score_summary
from ...config.settings import Config
from ...services.judges import judge_for_person
from ..options import File, json_option
from ..output import EXIT_CODE_OF_RESULT, print_json, say, show_error, warn
from ..progress import interruptible, progress_bar
from ..scope import load_config


@click.command("score", help=t("cli.suite_score"))
@click.option("--ground-truth", required=True, type=File, help=t("cli.ground_truth"))
@click.option(
    "--report", "reports", required=True, multiple=True, type=File, help=t("cli.report_file")
)
@click.option("--evidence", is_flag=True, help=t("cli.evidence"))
@click.option("--judge", type=click.Choice(JUDGES), help=t("cli.score_judge"))
@json_option
def command(
    ground_truth: Path,
    reports: tuple[Path, ...],
    evidence: bool,
    judge: JudgeName | None,
    as_json: bool,
) -> None:
    config = load_config()
    truth = load_ground_truth(ground_truth)
    if judge:
        runs = _judged_runs(config, judge, reports, truth)
    else:
        runs = [score_report(report, truth) for report in reports]
    score = score_fixture(truth, runs)
    if as_json:
        print_json(score_summary(score) | ({"details": score.runs} if evidence else {}))
        for error in dict.fromkeys(run.error for run in score.runs if run.error):
            show_error(error)
    elif evidence:
        say(document(fixture_blocks(ground_truth.stem, score)))
    else:
        say("\n".join(fixture_lines(ground_truth.stem, score)))
    raise SystemExit(EXIT_CODE_OF_RESULT[score.result])


def _judged_runs(
    config: Config, name: JudgeName, reports: tuple[Path, ...], truth: GroundTruth
) -> list[RunScore]:
    with interruptible() as cancel:
        # The calls are announced together, since each report's second depends on its first.
        judge = judge_for_person(config, name, cancel, announce=lambda _: None)
        warn(t("judge.reads_reports", judge=name, count=CALLS_PER_REPORT * len(reports)))
        score = partial(score_report, truth=truth, judge=judge)
        with progress_bar(truth.path.stem, len(reports)) as advance:
            return run_parallel(score, reports, config.judge.workers, cancel, advance)
