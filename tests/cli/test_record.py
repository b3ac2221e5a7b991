import json
import os
import stat
import subprocess

import pytest

from support.homes import AgentHome, event, line, write_skill
from support.world import SKILLWARDEN, json_lines


def test_it_prints_the_marker_and_writes_both_files(world):
    world.home.register("a")

    first = world.run("record", "a", "--verdict", "OK")
    more = [
        "--co-skills",
        "b",
        "c",
        "--duration",
        "1.5",
        "--subagent-calls",
        "2",
        "--sprint-id",
        "7",
    ]
    second = world.run("record", "a", "--verdict", "ok", "--note", "良い", *more)

    assert first.stdout == "✅ a: feedback recorded (ok)\nEVAL_RECOMMEND: continue\n"
    assert second.stdout.endswith("EVAL_RECOMMEND: promote\n")
    logged = json_lines(world.home.log)[1]
    assert (logged["note"], logged["co_executed_skills"]) == ("良い", ["b", "c"])
    assert (logged["duration_sec"], logged["subagent_calls"]) == (1.5, 2)
    assert logged["context"] == {"sprint_id": "7", "node_id": None}
    assert [each["note"] for each in world.home.entry("a")["feedback_history"]] == ["", "良い"]
    assert world.home.registry.read_text() == json.dumps(world.home.read(), indent=2) + "\n"


def test_in_japanese_it_prints_what_record_feedback_prints(world):
    world.configure(language="ja")
    world.home.register("a", "team", refine_threshold=2)

    outputs = [world.run("record", "a", "--verdict", "broken").stdout for _ in range(2)]

    recorded = "❌ a: フィードバックを記録しました (broken)\n"
    assert outputs == [recorded, recorded + "EVAL_RECOMMEND: refine  # 2件の問題が蓄積されました\n"]


def test_it_keeps_the_registrys_link_mode_and_foreign_keys(world):
    real = AgentHome(world.root / "dotfiles")
    entries = [{"name": "a", "mine": {"é": 1}}, {"name": "b", "big": 2**80}]
    before = {"first": 1.5, "installed_skills": entries, "node": {"id": "n1"}, "last": ["é"]}
    real.write(before)
    real.registry.chmod(0o640)
    world.home.path.mkdir()
    world.home.registry.symlink_to(real.registry)

    world.run("record", "a", "--verdict", "ok")

    after = real.read()
    assert world.home.registry.is_symlink()
    assert stat.S_IMODE(real.registry.stat().st_mode) == 0o640
    assert len(after["installed_skills"][0].pop("feedback_history")) == 1
    del after["installed_skills"][0]["metrics"]
    assert list(after.items()) == list(before.items())
    assert json_lines(world.home.log)[0]["context"]["node_id"] == "n1"


def test_a_skill_in_the_current_project_is_registered_on_trial(world):
    write_skill(world.project / ".claude/skills", "fresh")
    (world.project / "src").mkdir()

    world.run("record", "fresh", "--verdict", "ok", cwd=world.project / "src")

    registry = AgentHome(world.user / ".claude").read()
    entry = registry["installed_skills"][0]
    assert (registry["version"], registry["agent_type"]) == (1, "claude")
    assert (entry["source_repo"], entry["source_path"]) == ("workspace", ".claude/skills/fresh")
    assert world.json("evaluate", "--skill", "fresh")[0]["lost_verdicts"] == 0


def test_a_skill_in_a_home_is_registered_as_local(world):
    write_skill(world.home.skills, "mine")

    assert "EVAL_RECOMMEND" not in world.run("record", "mine", "--verdict", "ok").stdout
    assert world.home.entry("mine")["source_repo"] == "local"


@pytest.mark.parametrize("name", ["pdf-tool", "../skills/pdf-tools"])
def test_an_unknown_skill_is_refused_with_the_nearest_names(world, name):
    write_skill(world.home.skills, "pdf-tools")

    assert (
        "Did you mean pdf-tools?" in world.run("record", name, "--verdict", "ok", status=2).stderr
    )
    assert not world.home.log.exists()


def test_a_name_in_two_homes_needs_a_choice(world):
    world.home.register("a")
    AgentHome(world.user / ".claude").register("a")

    refusal = world.run("record", "a", "--verdict", "ok", status=2).stderr
    world.run("record", "a", "--verdict", "ok", "--home", "copilot")

    assert "--home claude" in refusal
    assert len(world.home.entry("a")["feedback_history"]) == 1


def test_an_invalid_registry_is_left_alone_and_nothing_is_logged(world):
    write_skill(world.home.skills, "a")
    world.home.registry.write_text("{oops")
    os.utime(world.home.registry, (1, 1))

    assert "not a valid registry" in world.run("record", "a", "--verdict", "ok", status=2).stderr
    assert world.home.registry.read_text() == "{oops"
    assert not world.home.log.exists()


@pytest.mark.parametrize("duration", ["nan", "inf", "-1"])
def test_a_duration_that_would_spoil_the_averages_is_refused(world, duration):
    refusal = world.run("record", "a", "--verdict", "ok", f"--duration={duration}", status=2)

    assert "a number from 0 up" in refusal.stderr


def test_a_last_line_without_its_newline_gets_one(world):
    world.home.register("a")
    world.home.append(line(event("a")).rstrip())

    world.run("record", "a", "--verdict", "ok")

    assert len(json_lines(world.home.log)) == 2


def test_forty_at_once_all_reach_the_log_and_the_registry(world):
    write_skill(world.home.skills, "a")
    notes = [f"{number:02}" for number in range(40)]

    command = [SKILLWARDEN, "record", "a", "--verdict", "ok", "--note"]
    writers = [subprocess.Popen([*command, note], env=world.env, cwd=world.user) for note in notes]

    assert [writer.wait() for writer in writers] == [0] * 40
    assert sorted(each["note"] for each in json_lines(world.home.log)) == notes
    assert sorted(each["note"] for each in world.home.entry("a")["feedback_history"]) == notes


def test_it_says_why_no_notification_will_follow(world):
    write_skill(world.home.skills, "installed")
    write_skill(world.project / ".github/skills", "trial")

    below = world.run("record", "installed/", "--verdict", "broken")
    unwatched = world.run("record", "trial", "--verdict", "ok", cwd=world.project)

    assert "1 of 3" in below.stderr
    assert f"skillwarden workspace add {world.project}" in unwatched.stderr
    assert "Did you mean record?" in world.run("recrod", status=2).stderr
