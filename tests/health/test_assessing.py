"""The table of health values, on evidence alone."""

import pytest

from skillwarden.handlers.agents.listing import Visibility
from skillwarden.handlers.checks.finding import Finding
from skillwarden.handlers.messages import joined
from skillwarden.handlers.snapshot.health import Evidence, assess


def found(severity):
    return [Finding(code="X", severity=severity, file="SKILL.md", line=1, message="m", fix="f")]


def seen(**causes):
    reason = joined(["Because."])
    return {agent: Visibility(cause=cause, reason=reason) for agent, cause in causes.items()}


@pytest.mark.parametrize(
    ("evidence", "value"),
    [
        ({"folder": "gone", "open_problems": 3}, "missing"),
        ({"folder": "not_found", "ok_verdicts": 3}, "missing"),
        ({"agents": seen(claude=None, copilot="refused"), "ok_verdicts": 9}, "broken"),
        ({"agents": seen(claude="misplaced", copilot="unread")}, "broken"),
        ({"findings": found("high"), "open_problems": 1}, "broken"),
        ({"findings": found("error"), "ok_verdicts": 9}, "attention"),
        ({"open_problems": 1, "ok_verdicts": 9}, "attention"),
        ({"failing_suites": ["a"], "passing_suites": ["b"]}, "attention"),
        ({"trigger_regressions": 1, "uses": 9}, "attention"),
        ({}, "unknown"),
        ({"uses": 0}, "unknown"),
        ({"findings": None, "ok_verdicts": 9}, "unknown"),
        ({"agents": seen(claude=None, codex="refused")}, "unknown"),
        ({"agents": seen(claude="misplaced", copilot=None)}, "unknown"),
        ({"agents": seen(claude="disabled", copilot="shadowed")}, "unknown"),
        ({"findings": found("warning"), "ok_verdicts": 1}, "healthy"),
        ({"passing_suites": ["a"]}, "healthy"),
        ({"uses": 1}, "healthy"),
    ],
)
def test_the_first_value_that_applies(evidence, value):
    usual = {"findings": [], "present": ["claude", "copilot"]}

    assert assess(Evidence(**usual | evidence)).value == value
