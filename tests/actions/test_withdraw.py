import json

import pytest

from skillwarden.handlers.catalog.homes import Home
from skillwarden.handlers.changes import withdraw as withdrawing
from skillwarden.handlers.changes.registry_edit import RegistryEdit
from skillwarden.handlers.feedback.events import read_events
from support.evidence import evidence_of
from support.homes import write_skill


@pytest.fixture
def home(world):
    write_skill(world.home.skills, "pdf")
    world.home.register("pdf")
    for verdict in ("ok", "ok", "broken"):
        world.home.record("pdf", verdict)
    return world.home


def verdicts(home):
    return [each["verdict"] for each in home.entry("pdf")["feedback_history"]]


def logged(home):
    """As git-skill-manager reads the log."""
    return [json.loads(line) for line in home.log.read_text().splitlines() if line.strip()]


def test_the_latest_verdict_leaves_both_files_and_a_copy_is_kept(world, home):
    *others, mistaken = logged(home)

    world.run("withdraw", "pdf", typed="n\n", status=1)
    assert verdicts(home) == ["ok", "ok", "broken"]
    world.run("withdraw", "pdf", typed="y\n")

    assert (verdicts(home), logged(home)) == (["ok", "ok"], others)
    [evaluation] = world.json("evaluate")
    assert (evaluation["recommendation"], evaluation["metrics"]["ok_rate"]) == ("promote", 1)
    copy = json.loads((home.path / "withdrawn-verdicts.jsonl").read_text())
    assert json.loads(copy["log_line"]) == mistaken


def test_an_earlier_verdict_is_chosen_by_number_even_in_the_archive(world, home):
    second = logged(home)[1]
    home.rotate(2)

    assert "--list" in world.run("withdraw", "pdf", 4, "--yes", status=2).stderr
    world.run("withdraw", "pdf", 3, "--yes")

    assert json.loads(home.archive.read_text()) == second
    assert verdicts(home) == ["ok", "broken"]
    assert home.entry("pdf")["pending_refinement"]


@pytest.mark.parametrize("restored", [["log"], ["log", "registry"]])
def test_repair_does_not_bring_it_back_from_older_files(world, home, restored):
    older = {getattr(home, name): getattr(home, name).read_bytes() for name in restored}
    world.run("withdraw", "pdf", "--yes")
    for path, content in older.items():
        path.write_bytes(content)

    world.run("doctor", "--repair", "--yes")

    assert verdicts(home) == ["ok", "ok"]
    assert not home.entry("pdf")["pending_refinement"]


@pytest.mark.parametrize("step", [(withdrawing, "_blank"), (RegistryEdit, "save")])
def test_a_second_try_finishes_a_stopped_one_and_spares_its_twin(world, home, step, monkeypatch):
    first, _, last = logged(home)
    ours = Home(home.path, "copilot")
    with evidence_of(world) as evidence:
        skill = evidence.ledger.account(ours, "pdf")
    with monkeypatch.context() as patched:
        patched.setattr(*step, lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            withdrawing.withdraw(skill, skill.entry.history[1])

    withdrawing.withdraw(skill, skill.entry.history[1])

    assert (verdicts(home), logged(home)) == (["ok", "broken"], [first, last])
    assert len(read_events(ours)[0]["pdf"]) == 2


def test_the_daemon_follows_when_the_line_lay_deep_in_the_log(world, home):
    for _ in range(6):
        home.record("pdf", "ok", "long enough to push the others away " * 5)
    home.record("pdf", "broken")
    for _ in range(3):
        home.record("pdf", "ok", "long enough to push the others away " * 5)
    daemon = world.start()

    with daemon.paused():
        world.run("withdraw", "pdf", 4, "--yes")
        home.record("pdf", "ok")

    assert daemon.wait_for_event("evaluated", 2, skill="pdf")["score"] == 89.6
