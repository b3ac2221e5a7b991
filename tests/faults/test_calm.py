"""Lost state and dead workers hide nothing, and a burst is told once."""

import json
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from skillwarden.daemon.config.settings import Config
from skillwarden.daemon.services.current import current_evidence
from skillwarden.daemon.services.doctor import diagnose
from skillwarden.daemon.services.scope import Scope
from skillwarden.daemon.store import placement
from skillwarden.handlers.base.errors import WardenError
from support.homes import event, line, write_skill
from support.programs import wait_for
from support.world import json_lines

BROKEN = "Use when: unquoted"


def needing_attention(world):
    return sorted(each["skill"] or "" for each in world.json("status")["attention"])


def delete(state):
    for path in state.glob("state.db*"):
        path.unlink()


def delete_the_journal(state):
    (state / "state.db-wal").unlink()


def replace(state):
    (state / "other").write_bytes(b"")
    (state / "other").replace(state / "state.db")


@pytest.fixture
def two_broken(world):
    for name in "ab":
        write_skill(world.home.skills, name, BROKEN)
    daemon = world.start()
    world.wait_for_notification("summary")
    return daemon


@pytest.mark.slow
@pytest.mark.parametrize("harm", [delete, delete_the_journal, replace])
def test_a_database_taken_from_the_running_daemon_is_put_back(world, two_broken, harm):
    index = world.reports / "index.html"
    wait_for(index.exists)

    harm(world.state)

    assert needing_attention(world) == ["a", "b"]
    assert "put back" in world.wait_for_notification("health")["title"]
    write_skill(world.home.skills, "later-skill", BROKEN)
    assert world.wait_for_notification("check")["skill"] == "later-skill"
    wait_for(lambda: "later-skill" in index.read_text())
    assert needing_attention(world) == ["a", "b", "later-skill"]
    assert [each["kind"] for each in world.notifications()] == ["summary", "health", "check"]
    assert (world.state / "state.db").stat().st_mode & 0o077 == 0


@pytest.mark.slow
@pytest.mark.parametrize("content", [b"", b"\xff" * 8192], ids=["emptied", "garbage"])
def test_a_database_overwritten_in_place_is_rebuilt(world, two_broken, content):
    # A stop moves all that is stored from the journal into the main file.
    two_broken.stop()
    world.start()

    (world.state / "state.db").write_bytes(content)

    world.wait_for_notification("health")

    wait_for(lambda: needing_attention(world) == ["a", "b"])


def test_status_and_doctor_are_not_calm_while_the_database_is_away(world, two_broken, monkeypatch):
    monkeypatch.setattr(placement, "_PATIENCE_SECONDS", 0)
    config = Config(path=world.config)

    with two_broken.paused():
        delete(world.state)

        with (
            pytest.raises(WardenError, match="was deleted or replaced"),
            current_evidence(Scope(config)) as evidence,
        ):
            evidence.snapshot()
        state = next(each for each in diagnose(config, config.library()) if each.area == "state")
        assert state.status == "error"


@pytest.mark.slow
def test_a_check_whose_worker_was_killed_is_made_again(world):
    write_skill(world.home.skills, "a")
    daemon = world.start()
    daemon.wait_for_event("checked", skill="a")
    children = Path(f"/proc/{daemon.process.pid}/task/{daemon.process.pid}/children")
    write_skill(world.home.skills, "a", BROKEN)

    def check_has_failed():
        for pid in children.read_text().split():
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        return daemon.events("trouble", topic="checks")

    wait_for(check_has_failed)
    write_skill(world.home.skills, "b")

    assert world.wait_for_notification("check")["skill"] == "a"
    daemon.wait_for_event("checked", skill="b")
    wait_for(lambda: "a" in needing_attention(world))


def test_a_sync_that_breaks_100_skills_gives_one_summary_and_a_moved_home_none(world, screen):
    heard = world.root / "heard.jsonl"
    world.configure(notify={"command": ["sh", "-c", 'cat >> "$0"', heard]})
    screen.start()
    names = [f"skill-{number:03}" for number in range(100)]
    entries = [{"name": n, "source_repo": "workspace", "feedback_history": []} for n in names]
    daemon = world.start()
    daemon.wait_for_event("desktop_found")
    registry = world.home.read() | {"installed_skills": entries}
    daemon.evaluating(names[-1], lambda: world.home.write(registry))
    events = [event(name, "broken") for name in names]
    for entry, each in zip(entries, events, strict=True):
        entry["feedback_history"] = [each | {"refined": False}]
        entry["pending_refinement"] = True

    world.home.append(b"".join(map(line, events)))
    world.home.write(registry)
    assert world.wait_for_notification("summary")["title"] == "100 things need attention"
    world.home.path.rename(world.root / "away")
    wait_for(lambda: not list(world.reports.glob("skills/*/*.md")))
    daemon.evaluating(names[-1], lambda: (world.root / "away").rename(world.home.path))
    world.home.record(names[0], "broken")

    expected = [("summary", None), ("refine", names[0])]
    wait_for(lambda: len(json_lines(heard)) >= 2 and len(screen.shown()) >= 2)
    for told in (world.notifications(), json_lines(heard)):
        assert [(each["kind"], each["skill"]) for each in told] == expected
    assert len(screen.shown()) == 2


@pytest.mark.slow
def test_skills_that_come_back_with_their_faults_are_no_news(world):
    for number in range(8):
        folder = write_skill(world.home.skills, f"s{number}", BROKEN if number else "Merges PDFs.")
        (folder / "evals").mkdir()
        (folder / "evals/triggers.json").write_text(json.dumps(["a query"])[:-1])
    world.run("run", "--once")
    told, open_before = world.notifications(), needing_attention(world)

    shutil.move(world.home.path, world.root / "away")
    world.run("run", "--once")
    shutil.move(world.root / "away", world.home.path)
    world.run("run", "--once")

    assert [each["kind"] for each in told] == ["summary"]
    assert world.notifications() == told
    assert needing_attention(world) == open_before


@pytest.mark.slow
def test_many_promotions_that_waited_for_their_checks_give_one_summary(world):
    world.home.register("first")
    world.run("run", "--once")
    before = len(world.notifications())
    for name in (f"s{number}" for number in range(8)):
        folder = write_skill(world.project / ".github/skills", name)
        world.home.register(name, source_path=str(folder))
        world.home.record(name)
        world.home.record(name)
    world.configure(watch={"workspaces": [world.project]})

    world.run("run", "--once")

    assert [each["title"] for each in world.notifications()[before:]] == ["8 things need attention"]
