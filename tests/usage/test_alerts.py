"""A script that stops working is announced, and a missed trigger waits for the digest."""

import os

import pytest

from skillwarden.daemon.attention.snoozes import concerns_awake
from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.daemon.services.current import current_evidence
from skillwarden.daemon.services.scope import Scope
from skillwarden.daemon.store.state import reading
from skillwarden.handlers.agents.transcripts.use import Use
from skillwarden.handlers.usage.alerts import failing_uses
from support.conversations import Conversation
from support.homes import write_skill
from support.programs import wait_for

STOPPED = "pdf: its script has stopped working"


def for_digest(world):
    with reading(world.state) as database:
        return [str(each.title) for each in concerns_awake(database) if each.kind == "usage"]


def in_status(world):
    return [each["title"] for each in world.json("status")["attention"]]


def run(talk, skill, *statuses):
    for status in statuses:
        talk.use(skill)
        talk.run_script(skill, status)


@pytest.mark.parametrize(
    ("history", "edited_at", "count"),
    [("wfff", 0, 3), ("wf-f-f-", 0, 3), ("ff", 0, 2), ("wf", 0, 0), ("wfffw", 0, 0),
     ("wffbf", 0, 0), ("wfff", 3.5, 0), ("wffff", 2.5, 3)],
)  # fmt: skip
def test_a_script_must_have_failed_in_its_last_two_uses(history, edited_at, count):
    """Each letter is a use: worked, failed, both, or no script."""
    common = {"agent": "claude", "name": "a", "folder": "/a", "conversation": "c", "key": "k"}
    uses = [
        Use(
            **common,
            time=time,
            started_by="model",
            trouble="script_failed" if letter in "fb" else None,
            script_worked=letter in "wb",
        )
        for time, letter in enumerate(history, 1)
    ]

    assert len(failing_uses(uses, edited_at)) == count


def test_a_scripts_output_and_a_rewrite_of_the_same_bytes_are_no_edit(world):
    def last_edit():
        with current_evidence(Scope(ConfigSource.choose(None).load())) as evidence:
            return evidence.state(evidence.find("pdf")).check.code_modified

    folder = write_skill(world.home.skills, "pdf")
    os.utime(folder / "SKILL.md", (5, 5))
    (folder / "output.log").touch()
    assert last_edit() == 5

    (folder / "SKILL.md").touch()
    assert last_edit() == 5

    (folder / "run.py").touch()
    assert last_edit() > 5


@pytest.mark.slow
def test_the_backfill_is_silent_and_a_live_failure_is_told_once(world):
    pdf = write_skill(world.home.skills, "pdf")
    os.utime(pdf / "SKILL.md", (5, 5))
    talk = Conversation(world.home.path, world.project)
    talk.ask()
    talk.invoke(pdf)
    run(talk, pdf, 0, 1, 1, 1)
    world.start()

    wait_for(lambda: for_digest(world) == [STOPPED, "pdf: the model missed it once"])
    assert len(world.notifications("usage")) == 1
    assert world.json("list")[0]["health"] == "attention"
    run(talk, pdf, 1)
    assert world.wait_for_notification("usage", 2)["title"] == STOPPED
    run(talk, pdf, 1, 0)
    wait_for(lambda: STOPPED not in for_digest(world))
    assert world.json("list")[0]["health"] == "healthy"
    run(talk, pdf, 1, 1)
    assert "last 2 uses" in world.wait_for_notification("usage", 3)["body"]
    write_skill(world.home.skills, "pdf", "Reads PDF files. Use when asked to read one.")
    wait_for(lambda: for_digest(world) == [])


@pytest.mark.slow
def test_a_snooze_and_forgetting_cover_these_concerns(world):
    pdf = write_skill(world.project / ".github/skills", "pdf")
    os.utime(pdf / "SKILL.md", (5, 5))
    run(Conversation(world.home.path, world.project), pdf, 0, 1, 1, 1)
    world.run("run", "--once")
    assert for_digest(world) == [STOPPED]

    world.run("snooze", "pdf")
    assert for_digest(world) == []
    assert in_status(world) == [STOPPED]
    world.run("usage", "--forget", "--yes")
    assert in_status(world) == []
