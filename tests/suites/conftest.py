import json
from textwrap import dedent

import pytest

from skillwarden.handlers.suites.ground_truth import load_ground_truth
from skillwarden.handlers.suites.scorer import score_report
from support.suites import SampleSuite


@pytest.fixture
def sample(world):
    sample = SampleSuite(world)
    sample.configure()
    return sample


@pytest.fixture
def score(tmp_path):
    def score(report, truth, categories=()):
        (tmp_path / "truth.json").write_text(json.dumps(truth))
        (tmp_path / "report.md").write_bytes(dedent(report).encode())
        truth = load_ground_truth(tmp_path / "truth.json")
        return score_report(tmp_path / "report.md", truth, categories)

    return score
