"""The table of health values, on evidence alone."""

from dataclasses import replace

import pytest
from msgspec import structs

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.daemon.services.current import current_evidence
from skillwarden.daemon.services.scope import Scope
from skillwarden.handlers.agents.listing import Visibility
from skillwarden.handlers.agents.transcripts.use import Use
from skillwarden.handlers.checks.finding import Checked, Finding
from skillwarden.handlers.messages import joined
from skillwarden.handlers.snapshot.evidence import FolderCheck
from skillwarden.handlers.suites.status import FixtureStatus, SuiteStatus
from skillwarden.handlers.triggers.results import QueryResult, TriggerRun
from skillwarden.handlers.triggers.status import TriggerStatus
from support.homes import write_skill

MISS = QueryResult(query="q", should_trigger=True, triggered=False, passed=False)
REGRESSED = TriggerStatus(TriggerRun("pdf", "heuristic", [MISS], None), regressed=["q"])
USE = Use(
    agent="claude", key="k", time=1, name="pdf", folder="/pdf", started_by="model", conversation="c"
)


@pytest.fixture
def blank(world):
    """The state of a skill about which nothing is known."""
    write_skill(world.home.skills, "pdf")
    with current_evidence(Scope(ConfigSource.choose(None).load())) as evidence:
        return evidence.state(evidence.find("pdf"))


def state_with(
    blank,
    *,
    folder="listed",
    agents=None,
    findings=(),
    open_problems=0,
    ok_verdicts=0,
    suites=(),
    triggers=None,
    uses=0,
):
    checked = Checked(name="pdf", path="/pdf", findings=findings)
    return replace(
        blank,
        presence=folder,
        agents=["claude", "copilot"],
        skill=structs.replace(blank.skill, agents=agents or {}),
        check=None if findings is None else FolderCheck(checked=checked, content=""),
        evaluation=structs.replace(
            blank.evaluation, problem_count=open_problems, ok_count=ok_verdicts
        ),
        suites={each: SuiteStatus("/pdf", 1, "", {"a": FixtureStatus(each)}) for each in suites},
        triggers={"heuristic": triggers} if triggers else {},
        usage=structs.replace(blank.usage, uses=[USE] * uses),
    )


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
        ({"suites": ["FAIL", "PASS"]}, "attention"),
        ({"triggers": REGRESSED, "uses": 9}, "attention"),
        ({}, "unknown"),
        ({"uses": 0}, "unknown"),
        ({"findings": None, "ok_verdicts": 9}, "unknown"),
        ({"agents": seen(claude=None, codex="refused")}, "unknown"),
        ({"agents": seen(claude="misplaced", copilot=None)}, "unknown"),
        ({"agents": seen(claude="disabled", copilot="shadowed")}, "unknown"),
        ({"findings": found("warning"), "ok_verdicts": 1}, "healthy"),
        ({"suites": ["PASS"]}, "healthy"),
        ({"uses": 1}, "healthy"),
    ],
)
def test_the_first_value_that_applies(blank, evidence, value):
    assert state_with(blank, **evidence).health.value == value
