"""Asking for a verdict after a use, in a popup and in `review`."""

import time
from datetime import datetime

import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.handlers.agents.transcripts.use import Use
from skillwarden.handlers.usage.questions import question_about, worth_asking
from support.conversations import Conversation
from support.homes import AgentHome, write_skill
from support.programs import wait_for

SOON = {"ask_after_minutes": 0.001}


def use_of(folder, when=1, conversation="c", agent="claude", trouble=None):
    return Use(
        agent=agent,
        key=str(when),
        time=when,
        name="pdf",
        folder=str(folder),
        started_by="model",
        conversation=conversation,
        trouble=trouble,
    )


def library_of(world, *projects):
    world.configure(watch={"workspaces": projects})
    return ConfigSource.choose(None).load().library()


def titles(screen):
    return [each.summary for each in screen.shown() if "ok" in each.actions]


@pytest.fixture
def trials(world):
    return [write_skill(world.project / ".github/skills", name) for name in "abcde"]


def test_each_skill_is_asked_about_once_and_trouble_comes_first():
    uses = [
        use_of("/installed", 1, trouble="denied"),
        use_of("/installed", 2),
        use_of("/installed", 3, "went well"),
        use_of("/trial", 4),
        use_of("/trial", 5, "later"),
        use_of("/other", 6),
    ]

    asked = worth_asking(uses, lambda folder: folder == "/trial")

    assert [(use.time, use.trouble) for use in asked] == [(2, "denied"), (5, None)]


def test_a_first_verdict_goes_to_the_agent_that_was_used_and_a_history_stays_whole(world, trials):
    claude = AgentHome(world.user / ".claude")
    claude.path.mkdir()
    world.home.register("b")
    library = library_of(world, world.project)

    homes = [question_about(library, use_of(folder)).home for folder in trials[:2]]

    assert homes == [str(claude.path), str(world.home.path)]


def test_no_question_after_a_verdict_or_on_a_skill_that_is_unwatched_or_went_well(world, trials):
    installed = write_skill(world.home.skills, "pdf")
    unwatched = write_skill(world.root / "other/.github/skills", "x")
    world.home.register("a")
    world.home.record("a")
    library = library_of(world, world.project)

    for folder in (trials[0], installed, unwatched):
        assert question_about(library, use_of(folder)) is None
    assert question_about(library, use_of(trials[0], time.time()))
    assert question_about(library, use_of(installed, trouble="denied")).home == str(world.home.path)


@pytest.mark.slow
def test_three_popups_a_day_across_restarts_and_none_for_the_backfill(world, screen, trials):
    world.configure(usage=SOON)
    talk = Conversation(world.home.path, world.project)
    talk.use(trials[0])
    screen.start()
    daemon = world.start()
    daemon.wait_for_event("transcripts_read")

    talk.use(trials[1])
    daemon.wait_for_event("asked")
    assert "How did" not in world.run("status").stdout
    daemon.stop()
    daemon = world.start()
    daemon.wait_for_event("asked", skill="b")
    assert not world.home.registry.exists()
    screen.press("Broken")
    world.wait_for_notification("refine")
    for folder in trials[2:]:
        talk.use(folder)
    daemon.wait_for_event("asked", 2)
    daemon.stop()

    assert titles(screen)[:2] == ["How did b do?"] * 2
    assert len(titles(screen)) == 3
    assert [each["verdict"] for each in world.home.entry("b")["feedback_history"]] == ["broken"]


@pytest.mark.slow
def test_a_question_waits_for_quiet_hours_and_a_snooze_and_goes_with_a_verdict(
    world, screen, trials
):
    hour = datetime.now().astimezone().hour
    world.configure(usage=SOON, notify={"quiet_hours": f"{hour}-{(hour + 2) % 24}"})
    screen.start()
    daemon = world.start()
    daemon.wait_for_event("transcripts_read")
    talk = Conversation(world.home.path, world.project)
    for folder in trials[:2]:
        talk.use(folder)
    daemon.wait_for_event("checked", skill="b")
    world.run("snooze", "b")
    assert titles(screen) == []

    world.configure(usage=SOON)
    daemon.wait_for_event("asked")
    shown = screen.displayed_count()
    world.run("record", "a", "--verdict", "ok")
    wait_for(lambda: screen.displayed_count() == shown - 1)
    assert titles(screen) == ["How did a do?"]

    world.run("snooze", "b", "--hours", "0")
    daemon.wait_for_event("asked", skill="b")


@pytest.mark.slow
def test_review_asks_about_quiet_conversations_and_goes_on_to_what_that_makes_due(world, trials):
    talk = Conversation(world.home.path, world.project)
    talk.use(trials[0])
    world.run("usage")
    elsewhere = write_skill(world.root / "new/.github/skills", "b")
    Conversation(world.home.path, world.root / "new").use(elsewhere)
    world.configure(usage=SOON)
    assert "[1/1] How did b do?" in world.run("review", typed="").stdout
    world.configure()
    assert "How did" not in world.run("review").stdout
    world.configure(usage=SOON)

    assert not world.home.registry.exists()
    shown = world.run("review", typed="2\nToo slow\n3\n").stdout

    assert "b: refine, then promote" in shown
    [verdict] = world.home.entry("b")["feedback_history"]
    assert (verdict["verdict"], verdict["note"]) == ("needs-improvement", "Too slow")
    assert "How did" not in world.run("review", typed="3\n").stdout
