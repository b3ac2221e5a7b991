"""Whatever is done to an input, no command and no daemon ends in a traceback."""

import json
from random import Random

import pytest
import tomli_w
from click.testing import CliRunner

from skillwarden.daemon.cli import skillwarden
from support.homes import AgentHome, event, line, write_skill
from support.mutations import TOML_VALUES, mutated
from support.suites import SampleSuite

SEED, ROUNDS = 1, 60
TIME = "2026-01-02T03:04:05+00:00"
EVENT = event("pdf", "broken", "n", duration_sec=1, subagent_calls=1, co_executed_skills=["a"])
EVENT["timestamp"] = TIME
METRICS = {
    "total_executions": 1,
    "ok_rate": 0.5,
    "avg_duration_sec": 1,
    "avg_subagent_calls": 1,
    "last_executed_at": TIME,
    "trend_7d": {"executions": 1},
    "top_co_skills": ["a"],
}
ENTRY = {
    "name": "pdf",
    "source_repo": "local",
    "source_path": "/a/pdf",
    "installed_path": "/b/pdf",
    "installed_at": "2026-01-01T00:00:00",
    "refine_threshold": 2,
    "metrics": METRICS,
    "feedback_history": [{"timestamp": TIME, "verdict": "broken", "note": "n", "refined": False}],
    "version": "1",
}
REGISTRY = {"repositories": [{"name": "r"}], "node": {"id": "n"}, "installed_skills": [ENTRY]}
TRUTH = {
    "expected_issues": [{"category": "A", "description": "`b`", "file": "c", "keywords": ["d"]}],
    "expected_non_issues": ["`e` is fine", {"description": "`f` is fine"}],
    "min_recall": 0.5,
    "max_false_positives": 1,
    "category_aliases": {"A": ["B"]},
}


@pytest.fixture(autouse=True)
def no_waiting_for_writers(monkeypatch):
    monkeypatch.setattr("skillwarden.handlers.feedback.registry.SETTLE_SECONDS", 0)


def survives(content, *commands):
    for command in commands:
        result = CliRunner().invoke(skillwarden, command.split())
        if not isinstance(result.exception, SystemExit | None):
            raise AssertionError(f"{command}: {content[:900]!r}") from result.exception


def damage(rng, home, file, name="pdf"):
    write_skill(home.skills, name)
    registry = mutated(rng, REGISTRY) if file == "registry" else json.dumps(REGISTRY).encode()
    log = mutated(rng, EVENT) + b"\n" if file == "log" else rng.choice([b"", line(EVENT)])
    home.registry.write_bytes(registry.replace(b"pdf", name.encode()))
    home.log.write_bytes(log.replace(b"pdf", name.encode()))
    return registry if file == "registry" else log


@pytest.mark.slow
@pytest.mark.parametrize("file", ["registry", "log"])
def test_commands_survive_a_mutated_home(world, file):
    rng = Random(SEED)
    commands = ["evaluate", "evaluate --json", "status", "record pdf --verdict ok --duration 2"]
    for _ in range(ROUNDS):
        survives(damage(rng, world.home, file), *commands, "doctor --repair --yes")


def test_the_daemon_survives_mutated_homes_and_evaluates_a_sound_one(world):
    rng = Random(SEED)
    homes = [AgentHome(world.root / f"home-{number}") for number in range(ROUNDS // 4)]
    for home in homes:
        damage(rng, home, rng.choice(["registry", "registry", "log"]), home.path.name)
    world.home.register("sound")
    world.configure(watch={"agent_homes": [each.path for each in (*homes, world.home)]})

    world.run("run", "--once")

    assert "sound" in world.report("sound")


def test_commands_survive_a_mutated_config(world, monkeypatch):
    monkeypatch.chdir(world.user)
    suite = SampleSuite(world).table(runs=1, timeout=5, schedule="every 6h", report="r.md")
    config = {
        "state_dir": "state",
        "watch": {"agent_homes": ["home"], "workspaces": ["project"], "feedback_files": ["*.log"]},
        "notify": {"command": ["true"], "quiet_hours": "22-8", "digest": "@daily"},
        "reports": {"dir": "reports"},
        "agents": {"daily_runs": 1, "daily_cost_usd": 1.0},
        "retention": {"days": 1, "runs": 1, "notifications": 1},
        "suite": [suite | {"skill": str(suite["skill"])}],
    }
    rng = Random(SEED)
    world.configure()
    for _ in range(ROUNDS):
        content = mutated(rng, config, tomli_w.dumps, TOML_VALUES)
        world.config.write_bytes(content)
        survives(content, "status", "suite list --json", "evaluate")


def test_scoring_survives_a_mutated_ground_truth_or_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = {"findings": [{"category": "A", "description": "`b` is wrong", "file": "c"}]}
    command = "suite score --ground-truth truth.json --report report.json"
    rng = Random(SEED)
    for _ in range(2 * ROUNDS):
        files = {"truth.json": TRUTH, "report.json": report}
        for name, document in files.items():
            (tmp_path / name).write_text(json.dumps(document))
        name = rng.choice(["truth.json", *files])
        content = mutated(rng, files[name])
        (tmp_path / name).write_bytes(content)
        survives(content, command, f"{command} --json")
