"""Answers recorded from git-skill-manager and skill-evaluator."""

import json
import shutil

from skillwarden.handlers.changes.record import Verdict
from skillwarden.handlers.feedback import rules
from support.evidence import record_here
from support.homes import CASES


def case(name):
    return json.loads((CASES / "feedback" / name).read_text())


def assert_recorded_answers(results, ignoring=()):
    by_name = {each["name"]: each for each in results}
    expected = case("expected-evaluate.json")
    assert [{key: got[key] for key in expected[0]} for got in results] == expected
    for metrics in case("expected-metrics.json"):
        got = by_name[metrics.pop("name")]["metrics"]
        wanted = {key: value for key, value in metrics.items() if key not in ignoring}
        assert {key: got[key] for key in wanted} == wanted


def test_the_recorded_home_gives_the_recorded_evaluations_and_metrics(world):
    shutil.copytree(CASES / "feedback/home", world.home.path)

    assert_recorded_answers(world.json("evaluate"))


def test_replaying_the_steps_gives_every_marker_and_the_same_answers(world):
    world.home.write(case("registry-before.json"))

    for step in case("steps.json"):
        if step["do"] == "mark-refined":
            world.home.mark_refined(step["skill"])
            continue
        fields = ("verdict", "note", "duration", "subagent_calls", "co_skills")
        verdict = Verdict(*(step[field] for field in fields))
        entry = record_here(world, step["skill"], verdict)
        assert rules.marker(entry) == step["marker"], step

    assert_recorded_answers(world.json("evaluate"), ignoring=["last_executed_at"])


def test_the_daemon_agrees_with_the_recorded_evaluations(world):
    shutil.copytree(CASES / "feedback/home", world.home.path)

    evaluated = world.start().events("evaluated")

    assert [(each["skill"], each["recommendation"], each["score"]) for each in evaluated] == [
        (each["name"], each["recommendation"], each["quality_score"])
        for each in case("expected-evaluate.json")
    ]


def test_auto_collect_stores_the_recorded_metrics_and_keeps_the_central_rate(world):
    shutil.copytree(CASES / "feedback/home", world.home.path, copy_function=shutil.copyfile)
    world.home.path.chmod(0o700)
    registry = world.home.read()
    registry["installed_skills"][1]["metrics"]["central_ok_rate"] = 0.5
    world.home.write(registry)

    world.json("evaluate", "--auto-collect")

    expected = case("expected-metrics.json")
    expected[0]["central_ok_rate"] = 0.5
    for metrics in expected:
        stored = world.home.entry(metrics.pop("name"))["metrics"]
        assert {key: stored[key] for key in metrics} == metrics
