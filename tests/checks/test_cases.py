import json
from pathlib import Path

import pytest

from skillwarden.handlers.skills.discovery import find_skill_folders
from support.checks import check_skill

CASES = Path(__file__).parents[1] / "cases/checks"
EXPECTED = json.loads((CASES / "expected.json").read_text())


@pytest.mark.parametrize("case", EXPECTED)
def test_a_case_gets_the_findings_that_it_must_and_no_false_alarm(case):
    expected = EXPECTED[case]

    [folder] = find_skill_folders(CASES / case)
    findings = check_skill(folder, "default").findings

    codes = {finding.code for finding in findings}
    assert folder.name == expected["skill"]
    assert codes >= set(expected["must"]), expected["why"]
    assert codes.isdisjoint(expected["must_not"]), expected["why"]
    assert {finding.code for finding in findings if finding.is_serious} <= set(expected["must"])
