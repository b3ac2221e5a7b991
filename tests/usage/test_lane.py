"""The running daemon backfills and then follows the transcripts."""

import os
import random
import time
from contextlib import closing

import pytest

from skillwarden.daemon.lanes.usage.lane import TAIL_BYTES
from skillwarden.daemon.services.usage.writer import UsageWriter
from skillwarden.daemon.store.state import open_database, reading
from skillwarden.daemon.store.usage import UsageRecords
from skillwarden.handlers.usage.sources import MOST_WATCHED_FOLDERS
from skillwarden.handlers.usage.tail import read_chunk
from support.conversations import Conversation
from support.homes import write_skill
from support.programs import wait_for
from support.transcripts import all_uses


@pytest.fixture
def pdf(world):
    return write_skill(world.home.skills, "pdf")


def stored(world, **conditions):
    with reading(world.state) as database:
        return all_uses(UsageRecords(database), **conditions)


@pytest.mark.slow
def test_the_daemon_backfills_follows_and_keeps_no_text(world, pdf):
    trial = write_skill(world.project / ".github/skills", "trial")
    talk = Conversation(world.home.path, world.project)
    talk.use(pdf, "PRIVATE prompt")
    talk.run_script(pdf, 3, "PRIVATE output")
    talk.ask("PRIVATE request", "PRIVATE reply")

    daemon = world.start()
    assert "pdf: 1 use" in world.wait_for_notification("usage")["body"]
    talk.invoke(trial)
    daemon.wait_for_event("used", skill="trial")
    daemon.wait_for_event("checked", skill="trial")
    daemon.stop()

    assert [(use.name, use.missed) for use in stored(world, live_only=True)] == [("trial", True)]
    again = world.start()
    assert again.wait_for_event("transcripts_read")["bytes"] == 0
    again.stop()
    assert len(world.notifications("usage")) == 1
    for file in filter(os.path.isfile, (*world.state.rglob("*"), daemon.output, again.output)):
        assert b"PRIVATE" not in file.read_bytes(), file


@pytest.mark.slow
def test_kills_during_the_backfill_and_while_following_lose_and_repeat_nothing(world, pdf):
    chance = random.Random()
    talks = [Conversation(world.home.path, world.project) for _ in range(150)]
    for talk in talks * 10:
        talk.use(pdf)
        talk.run_script(pdf, 1)
    count = 1500

    for _ in range(2):
        before, daemon = len(stored(world)), world.start()
        wait_for(lambda: len(stored(world)) > before or before == count)  # noqa: B023
        daemon.kill()
    for _ in range(2):
        daemon = world.start()
        daemon.wait_for_event("transcripts_read")
        for talk in talks[:15]:
            talk.use(pdf)
            time.sleep(chance.uniform(0, 0.1))
            talk.run_script(pdf, 1)
            count += 1
        daemon.kill()
    world.run("run", "--once")

    assert [use.trouble for use in stored(world)] == ["script_failed"] * count
    assert [each["skill"] for each in world.notifications("usage")] == [None, "pdf"]


def test_the_switch_and_forgetting_hold_for_a_running_daemon(world, pdf):
    world.configure(usage={"enabled": False})
    talk = Conversation(world.home.path, world.project)
    talk.use(pdf)
    daemon = world.start()
    daemon.wait_for_event("checked", skill="pdf")
    assert stored(world) == []

    world.configure(usage={"enabled": True})
    world.wait_for_notification("usage")
    world.run("usage", "--forget", "--yes")
    talk.invoke(pdf)
    daemon.wait_for_event("used")

    assert [use.started_by for use in stored(world)] == ["user"]


def test_an_agents_first_conversation_is_noticed(world, pdf):
    daemon = world.start()
    daemon.wait_for_event("transcripts_read")

    Conversation(world.home.path, world.project).use(pdf)

    daemon.wait_for_event("used", skill="pdf")
    assert world.notifications("usage") == []


@pytest.mark.slow
def test_among_too_many_folders_the_recent_and_the_new_are_watched(world, pdf):
    recent = Conversation(world.home.path, world.project)
    for number in range(MOST_WATCHED_FOLDERS):
        (recent.file.parents[1] / str(number)).mkdir()
    daemon = world.start()
    daemon.wait_for_event("transcripts_read", 2)

    recent.use(pdf)
    daemon.wait_for_event("used")
    new = Conversation(world.home.path, world.project)
    for count in (2, 3):
        new.use(pdf)
        daemon.wait_for_event("used", count)


def test_a_conversation_without_skills_gives_nothing_to_redraw(world, pdf):
    talk = Conversation(world.home.path, world.project)
    with closing(open_database(world.root)) as database:
        writer, version = UsageWriter(database), database.version

        def follow():
            cursor = writer.records.cursor(str(talk.file))
            writer.store([read_chunk("copilot", str(talk.file), cursor, 1 << 20)])
            return database.version

        talk.ask()
        assert follow() == version
        talk.use(pdf)
        assert follow() != version


def test_more_than_the_daemon_reads_itself_goes_to_the_worker(world, pdf):
    talk = Conversation(world.home.path, world.project)
    daemon = world.start()
    daemon.wait_for_event("transcripts_read", 2)

    with daemon.paused():
        talk.use(pdf, "A" * (TAIL_BYTES + 1))

    assert daemon.wait_for_event("transcripts_read", 3)["bytes"] > TAIL_BYTES
    assert len(stored(world, live_only=True)) == 1


@pytest.mark.slow
def test_a_conversation_that_is_whole_before_its_folder_is_watched_is_read(world, pdf):
    Conversation(world.home.path, world.project).ask()
    daemon = world.start()
    daemon.wait_for_event("transcripts_read")
    talk = Conversation(world.root / "elsewhere", world.project)
    talk.use(pdf)

    talk.file.parent.rename(world.home.path / "session-state" / talk.id)

    daemon.wait_for_event("used", skill="pdf")
    assert len(stored(world)) == 1
