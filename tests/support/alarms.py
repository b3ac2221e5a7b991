"""Builds small skills, and reads the findings that the checks give them."""

import pytest

from support.checks import check_skill


def md(body="", description="Use when asked about tides.", extra="", name="tides"):
    return {"SKILL.md": f"---\nname: {name}\ndescription: {description}\n{extra}---\n{body}\n"}


def script(name, text):
    return {**md(), name: f"{text}\n"}


def findings(root, files):
    for name, text in files.items():
        path = root / "tides" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return check_skill(root / "tides", "default").findings


def severities(root, files, code):
    return [found.severity for found in findings(root, files) if found.code == code]


def each_pair(table):
    """Runs a test on each pair of a table whose keys are a code and its two severities."""
    cases = [
        pytest.param(expected, pair, id=f"{expected[0]}-{expected[1]}-{number}")
        for expected, pairs in table.items()
        for number, pair in enumerate(pairs)
    ]
    return pytest.mark.parametrize(("expected", "pair"), cases)
