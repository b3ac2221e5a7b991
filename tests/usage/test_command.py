"""`usage`, with no daemon."""

import json
import os
import shutil

import pytest
from click.testing import CliRunner

from skillwarden.daemon.cli import skillwarden
from support.conversations import Conversation
from support.homes import write_skill
from support.transcripts import CASES, unpack

TOKEN = "ghp_" + "r8Kd2Lq9Zx4Vb7Nm1Tc6Wy3Hs5Jf0Pa8Ue2G"


@pytest.fixture(autouse=True)
def outside_any_project(world, monkeypatch):
    monkeypatch.chdir(world.user)


@pytest.fixture
def pdf(world):
    return write_skill(world.home.skills, "pdf")


@pytest.fixture
def talk(world):
    return Conversation(world.home.path, world.project)


def run(*arguments, status=0, typed=None):
    result = CliRunner().invoke(skillwarden, arguments, input=typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def counts(*arguments):
    return {each["name"]: each["uses"] for each in json.loads(run("usage", "--json", *arguments))}


def state_bytes(world):
    return b"".join(each.read_bytes() for each in world.state.rglob("*") if each.is_file())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_each_recorded_case_is_right(case, tmp_path, monkeypatch):
    expected = unpack(case, tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))

    skills = json.loads(run("usage", "--json"))

    used = {each["name"]: each for each in skills if each["uses"]}
    assert {name: each["uses"] for name, each in used.items()} == expected["uses"]
    for name, each in used.items():
        assert each[f"by_{expected['by'][name]}"] == each["uses"]
        assert each["path"] == expected.get("folder", {}).get(name, each["path"])
        troubles = [kind.replace("_", "-") for kind, count in each["trouble"].items() if count]
        assert troubles == ([expected["trouble"][name]] if name in expected["trouble"] else [])
    assert all(each["complete"] and each["missed"] == 0 for each in skills)


def test_days_and_a_name_narrow_the_counts(world, talk, pdf):
    write_skill(world.home.skills, "idle")
    Conversation(world.home.path, world.project, days_ago=10).use(pdf)
    talk.use(pdf)

    assert counts() == {"pdf": 2, "idle": 0}
    assert counts("--days", "7", "--skill", "pdf") == {"pdf": 1}
    assert "pdf" in run("usage", "--skill", "pdff", status=2).partition("pdff")[2]


def test_a_deleted_skill_keeps_its_uses(talk, pdf):
    talk.use(pdf)
    shutil.rmtree(pdf)

    assert counts("--skill", "pdf") == {"pdf": 1}


def test_without_history_usage_is_unknown(world, talk, pdf):
    talk.use(pdf)
    write_skill(world.user / ".kiro/skills", "kiro-only")
    write_skill(world.user / ".codex/skills", "codex-only")

    assert counts() == {"pdf": 1, "kiro-only": None, "codex-only": None}


@pytest.mark.parametrize(("old", "new"), [(b'"type"', b'"kind"'), (b'"path"', b'"file"')])
def test_drift_makes_usage_unknown_until_a_transcript_is_understood_again(world, pdf, old, new):
    idle = write_skill(world.home.skills, "idle")
    for number in range(1, 5):
        earlier = Conversation(world.home.path, world.project)
        earlier.use(pdf)
        earlier.ask()
        os.utime(earlier.file, (number, number))
    drifted = Conversation(world.home.path, world.project)
    drifted.use(idle)
    drifted.ask()
    drifted.file.write_bytes(drifted.file.read_bytes().replace(old, new))
    os.utime(drifted.file, (9, 9))

    assert counts() == {"pdf": 4, "idle": None}
    assert "4+" in run("usage")
    [diagnosis] = [each for each in world.json("doctor", status=(0, 1)) if each["area"] == "usage"]
    assert diagnosis["status"] == "warning"
    assert drifted.id in diagnosis["message"]

    later = Conversation(world.home.path, world.project)
    later.ask()
    later.ask()
    assert counts() == {"pdf": 4, "idle": 0}


def test_a_missed_prompt_is_read_when_asked_for_and_masked(world, talk, pdf):
    talk.ask(f"Merge the quarterly reports \x1b[2J with {TOKEN}")
    talk.invoke(pdf)

    assert "quarterly" not in run("usage")
    shown = run("usage", "--missed", "--skill", "pdf")
    assert "Merge the quarterly reports" in shown
    assert TOKEN[8:] not in shown + run("usage", "--missed", "--json")
    assert "\x1b" not in shown
    assert b"quarterly" not in state_bytes(world)

    talk.file.unlink()
    assert [each["prompt"] for each in json.loads(run("usage", "--missed", "--json"))] == [None]


def test_what_is_forgotten_stays_forgotten_until_asked_for(world, talk, pdf):
    talk.use(pdf)
    assert counts() == {"pdf": 1}
    run("usage", "--forget", typed="n\n", status=1)
    assert counts() == {"pdf": 1}

    run("usage", "--forget", "--yes")

    assert counts() == {"pdf": None}
    assert talk.id.encode() not in state_bytes(world)
    talk.invoke(pdf)
    assert counts() == {"pdf": 1}
    assert counts("--reread") == {"pdf": 2}


def test_when_switched_off_nothing_is_read(world, talk, pdf):
    world.configure(usage={"enabled": False})
    talk.use(pdf)

    assert counts() == {"pdf": None}
    assert "usage.enabled" in run("usage", "--missed", status=2)
    assert talk.id.encode() not in state_bytes(world)


def test_a_removed_project_is_not_found_again(world, talk):
    def watched():
        return [each["path"] for each in json.loads(run("workspace", "list", "--json"))]

    talk.ask()
    assert (counts(), watched()) == ({}, [])
    write_skill(world.project / ".github/skills", "trial")
    Conversation(world.home.path, world.user).ask()
    assert (counts(), watched()) == ({"trial": 0}, [str(world.project)])

    run("workspace", "remove", str(world.project))
    Conversation(world.home.path, world.project).ask()
    assert (counts(), watched()) == ({}, [])

    run("workspace", "add", str(world.project))
    assert watched() == [str(world.project)]


def test_a_plugins_skill_keeps_its_uses_through_an_update(world, talk):
    plugin = world.user / ".claude/plugins/cache/docks/marina"
    record = world.user / ".claude/plugins/installed_plugins.json"

    def install(release):
        shutil.rmtree(plugin, ignore_errors=True)
        folder = write_skill(plugin / release / "skills", "tide")
        installed = [{"scope": "user", "installPath": str(plugin / release)}]
        record.write_text(json.dumps({"version": 2, "plugins": {"marina@docks": installed}}))
        return folder

    source = write_skill(world.root / "src/marina/skills", "tide")
    talk.use(install("1"))
    run("usage")
    updated = install("2")
    talk.use(updated)
    talk.use(source)

    found = json.loads(run("usage", "--json"))

    assert {each["path"]: each["uses"] for each in found} == {str(updated): 2, str(source): 1}
