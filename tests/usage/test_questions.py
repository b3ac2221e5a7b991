"""Asking for a verdict after a use, in a popup and in `review`."""

from datetime import datetime

import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.daemon.services.current import current_evidence
from skillwarden.daemon.services.questions import open_questions, record_answer
from skillwarden.daemon.services.scope import Scope
from skillwarden.handlers.agents.transcripts.use import Use
from skillwarden.handlers.changes.record import Verdict
from skillwarden.handlers.usage.questions import Question, worth_asking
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


def evidence_of(world):
    world.configure(watch={"workspaces": [world.project]})
    return current_evidence(Scope(ConfigSource.choose(None).load()))


def titles(screen):
    return [each.summary for each in screen.shown() if "ok" in each.actions]


@pytest.fixture
def trials(world):
    return [write_skill(world.project / ".github/skills", name) for name in "abcde"]


def test_a_skill_is_asked_about_its_last_troubled_conversation_or_its_last_trial():
    installed = [use_of("/a", 1, trouble="denied"), use_of("/a", 2), use_of("/a", 3, "went well")]
    trial = [use_of("/b", 4), use_of("/b", 5, "later")]

    asked = [worth_asking(installed, on_trial=False), worth_asking(trial, on_trial=True)]

    assert [(use.time, use.trouble) for use in asked] == [(2, "denied"), (5, None)]
    assert worth_asking([use_of("/c", 6)], on_trial=False) is None


def test_a_first_verdict_goes_to_the_agent_that_was_used_and_a_history_stays_whole(world, trials):
    claude = AgentHome(world.user / ".claude")
    claude.path.mkdir()
    world.home.register("b")

    with evidence_of(world) as evidence:
        for folder in trials[:2]:
            question = Question(use_of(folder), evidence.find(folder.name))
            record_answer(evidence, question, Verdict("ok"))

    assert len(claude.entry("a")["feedback_history"]) == 1
    assert len(world.home.entry("b")["feedback_history"]) == 1


def test_trouble_comes_first_and_an_answered_unwatched_or_smooth_use_is_left_out(world, trials):
    def asked():
        with evidence_of(world) as evidence:
            return [each.skill.name for each in open_questions(evidence, 0)]

    installed = write_skill(world.home.skills, "pdf")
    unwatched = write_skill(world.root / "other/.github/skills", "x")
    world.home.register("a")
    talk = Conversation(world.home.path, world.project, days_ago=1)
    assert asked() == []
    for folder in (trials[0], unwatched, installed):
        talk.use(folder)
    assert asked() == ["a"]
    world.home.record("a")
    assert asked() == []

    talk.run_script(installed, 1)
    # A verdict's time is in whole seconds.
    Conversation(world.home.path, world.project, days_ago=-0.001).use(trials[0])

    assert asked() == ["pdf", "a"]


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
