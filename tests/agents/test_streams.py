import json
from pathlib import Path

import pytest

from skillwarden.handlers.agents.registry import AGENTS
from skillwarden.handlers.agents.runner import conclude
from skillwarden.handlers.agents.stream import json_in
from skillwarden.handlers.agents.task import Task
from skillwarden.handlers.base.subprocesses import Finished
from skillwarden.handlers.messages import set_language
from support.mutations import edited, places

STREAMS = Path(__file__).parents[1] / "cases/agent-streams"
USED = {"skills_used": ["csv-report"]}
VALUE = {"structured": {"pass": True, "reason": "ok"}}
WRITE = "Write /home/user/proj/report.md"

EXPECTED = [
    ("claude-auth-error", "trigger", {"cause": "login"}),
    ("claude-max-budget", "trigger", {"cause": "limit", "cost_usd": 0.01}),
    ("claude-max-turns", "trigger", {}),
    ("claude-max-turns", "work", {"cause": "limit"}),
    ("claude-not-logged-in", "trigger", {"cause": "login"}),
    ("claude-not-triggered", "trigger", {"text": "Paris.", "cost_usd": 0.005}),
    ("claude-overloaded", "trigger", {"cause": "api"}),
    ("claude-rate-limit", "trigger", {"cause": "rate_limit"}),
    (
        "claude-read-skill-md",
        "trigger",
        {"actions": ["Read /home/user/proj/.claude/skills/csv-report/SKILL.md"]},
    ),
    ("claude-slash-writes-report", "work", {"input_tokens": 2000, "output_tokens": 100}),
    ("claude-structured-output", "judge", VALUE),
    ("claude-structured-output-invalid", "judge", {"cause": "limit", "structured": None}),
    ("claude-structured-output-missing", "judge", {"cause": "no_answer", "structured": None}),
    ("claude-triggered", "trigger", USED),
    ("claude-triggered-after-read", "trigger", USED),
    ("claude-triggered-isolated", "trigger", USED),
    ("claude-triggered-max-turns", "trigger", USED),
    ("claude-triggered-skill-denied", "trigger", {**USED, "denials": ["Skill csv-report", WRITE]}),
    ("claude-usage-limit", "trigger", {"cause": "rate_limit"}),
    ("claude-write-denied", "work", {**USED, "denials": [WRITE]}),
    ("codex-auth-error", "trigger", {"cause": "login"}),
    ("codex-not-triggered", "trigger", {"text": "Paris.", "input_tokens": 1000}),
    ("codex-rate-limit", "trigger", {"cause": "rate_limit"}),
    ("codex-structured-output", "judge", VALUE),
    ("codex-not-triggered", "judge", {"cause": "no_answer"}),
    ("codex-triggered", "trigger", USED),
    ("codex-triggered-after-read", "trigger", USED),
    ("copilot-auth-error", "trigger", {"cause": "login"}),
    ("copilot-json-by-prompt", "judge", VALUE),
    ("copilot-not-triggered", "trigger", {"text": "Paris."}),
    ("copilot-rate-limit", "trigger", {"cause": "rate_limit"}),
    ("copilot-triggered", "trigger", USED),
    ("copilot-triggered-after-read", "trigger", USED),
]


def replay(case, purpose, edit=lambda lines: lines):
    name = case.partition("-")[0]
    stream = AGENTS[name].driver.Output()
    for line in edit((STREAMS / f"{case}.jsonl").read_text().splitlines()):
        stream.feed(line)
    skill = None if purpose == "judge" else "csv-report"
    task = Task(purpose=purpose, prompt="", timeout=1, skill=skill)
    return conclude(name, task, stream, Finished(0, "", "", False, False, 1))


def test_every_recorded_stream_has_an_expectation():
    assert {case for case, _, _ in EXPECTED} == {path.stem for path in STREAMS.glob("*.jsonl")}


@pytest.mark.parametrize(("case", "purpose", "expected"), EXPECTED)
def test_recorded_stream(case, purpose, expected):
    run = replay(case, purpose)

    expected = {"cause": None, "skills_used": [], "denials": [], **expected}
    assert {key: getattr(run, key) for key in expected} == expected
    assert bool(run.error) == bool(run.cause)


@pytest.mark.parametrize("name", ["claude", "codex", "copilot"])
def test_a_stream_cut_short_is_an_error_and_noise_is_not(name):
    noise = ["warning", "[]", "null", '{"type": "a new kind"}']

    assert replay(f"{name}-not-triggered", "trigger", lambda lines: lines[:-1]).cause == "crash"
    assert replay(f"{name}-not-triggered", "trigger", lambda lines: noise + lines).cause is None


@pytest.mark.parametrize("name", ["claude", "codex", "copilot"])
@pytest.mark.parametrize(
    "edit",
    [lambda table, key: table.update(renamed=table.pop(key)), lambda t, key: t.update({key: None})],
    ids=["renamed", "emptied"],
)
def test_no_changed_key_makes_a_use_of_the_skill_look_like_none(name, edit):
    case = f"{name}-triggered"
    events = [json.loads(each) for each in (STREAMS / f"{case}.jsonl").read_text().splitlines()]
    keys = {path[-1] for path in places(events) if isinstance(path[-1], str)}
    errors = 0
    for key in keys:
        changed = events
        for path in sorted((p for p in places(events) if p[-1] == key), key=len, reverse=True):
            changed = edited(changed, path, edit)
        run = replay(case, "trigger", lambda _, changed=changed: map(json.dumps, changed))
        assert run.skills_used == ["csv-report"] or run.error, key
        errors += "cannot read" in str(run.error)
    assert errors


def test_an_error_is_put_into_words_in_the_language_chosen_later():
    error = replay("codex-not-triggered", "trigger", lambda lines: lines[:-1]).error
    assert "without a result (exit status 0)" in str(error)

    set_language("ja")
    assert "終了しました（終了コード 0）" in str(error)


@pytest.mark.parametrize(
    ("text", "value"),
    [('See [1]:\n```json\n{"a": [2]}\n```', {"a": [2]}), ('{"a": [2], "b"', None), ("No.", None)],
)
def test_json_in_a_reply(text, value):
    assert json_in(text) == value
