import json
from pathlib import Path

import pytest

from skillwarden.handlers.suites.ground_truth import load_ground_truth
from skillwarden.handlers.suites.scorer import score_fixture, score_report, score_summary

ROOT = Path(__file__).parents[1] / "cases"
CASES = sorted(
    case for name in ("suites", "reports", "more-reports") for case in (ROOT / name).iterdir()
)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_tidy_report_is_scored_exactly_and_no_other_gets_a_wrong_result(case):
    expected = json.loads((case / "expected.json").read_text())
    why = expected.pop("why")
    truth = load_ground_truth(case / "ground-truth.json")

    runs = [score_report(report, truth) for report in sorted(case.glob("report-*"))]
    summary = score_summary(score_fixture(truth, runs))

    if case.parent.name != "suites" and summary["verdict"] != "PASS":
        assert summary["verdict"] == expected["verdict"] or "--judge" in str(summary["error"]), why
    else:
        assert {key: summary[key] for key in expected} == pytest.approx(expected, abs=1e-3), why
