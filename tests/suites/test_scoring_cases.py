import json
from pathlib import Path

import pytest

from skillwarden.handlers.suites.ground_truth import load_ground_truth
from skillwarden.handlers.suites.scorer import score_fixture, score_report, score_summary

ROOT = Path(__file__).parents[1] / "cases"
CASES = sorted(
    case for name in ("suites", "reports", "more-reports") for case in (ROOT / name).iterdir()
)
# Only meaning tells what these report, so rules must leave them to a judge.
NEED_A_JUDGE = {"en-clean-performance", "ja-improvements-on-clean"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_each_case_gives_its_expected_result(case):
    expected = json.loads((case / "expected.json").read_text())
    why = expected.pop("why")
    if case.name in NEED_A_JUDGE:
        expected = {"verdict": "ERROR"}
    truth = load_ground_truth(case / "ground-truth.json")

    runs = [score_report(report, truth) for report in sorted(case.glob("report-*"))]
    summary = score_summary(score_fixture(truth, runs))

    assert {key: summary[key] for key in expected} == pytest.approx(expected, abs=1e-3), why
