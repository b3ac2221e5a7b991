"""From a popup to the action, with the real daemon and dunst."""

from datetime import UTC, datetime, timedelta

import pytest

from skillwarden.daemon.store.attention import AttentionRecords
from skillwarden.daemon.store.state import reading
from support.homes import write_skill
from support.programs import wait_for


def popup(screen, summary):
    return wait_for(lambda: [each for each in screen.shown() if each.summary == summary])[-1]


@pytest.mark.slow
def test_the_whole_way_from_verdicts_to_promotion_and_through_a_refinement(world, screen):
    opened = world.root / "opened"
    world.install_program("xdg-open", f'cp "$1" {opened}.tmp && mv {opened}.tmp {opened}')
    write_skill(world.project / ".github/skills", "pdf")
    screen.start()
    daemon = world.start()
    world.run("workspace", "add", world.project)
    daemon.wait_for_event("checked", skill="pdf")

    for _ in range(2):
        world.run("record", "pdf", "--verdict", "ok")
    labels = set(popup(screen, "pdf: ready to promote").actions.values())
    assert labels == {"Promote", "Open report", "Snooze"}
    screen.press("Promote")
    popup(screen, "pdf: promoted")
    assert (world.home.skills / "pdf/SKILL.md").exists()

    for note in ("one", "two", "three"):
        world.run("record", "pdf", "--verdict", "needs-improvement", "--note", f"Problem {note}")
    popup(screen, "pdf: needs refinement")
    screen.press("Refine")
    assert "skillwarden mark-refined pdf" in popup(screen, "pdf: the brief is ready").body
    wait_for(opened.exists)
    assert all(f"Problem {note}" in opened.read_text() for note in ("one", "two", "three"))

    world.run("mark-refined", "pdf")
    wait_for(lambda: world.json("status")["attention"] == [])
    wait_for(lambda: "**healthy**" in world.report("pdf"))
    assert [each["kind"] for each in world.notifications()] == ["promote", "refine"]


def test_a_button_looks_again_before_it_acts(world, screen, trial):
    screen.start()
    daemon = world.start()
    world.wait_for_notification("summary")
    daemon.evaluating("pdf", lambda: world.home.record("pdf", "broken"))
    daemon.evaluating("pdf", lambda: world.home.mark_refined("pdf"))
    world.home.record("pdf")
    popup(screen, "pdf: ready to promote")
    # A change that the daemon's popup does not reflect: the skill's folder is gone.
    (trial / "SKILL.md").unlink()
    trial.rmdir()

    screen.press("Promote")

    assert "no known project" in popup(screen, "The button could not do its job").body
    assert world.home.entry("pdf")["source_repo"] == "workspace"


@pytest.mark.slow
def test_a_snooze_survives_a_restart_and_what_came_meanwhile_is_shown_after_it(world, screen):
    screen.start()
    daemon = world.start()
    world.home.register("a")
    world.home.record("a", "broken", "first")
    screen.press("Snooze")
    wait_for(lambda: world.json("status")["attention"][0]["snoozed_until"])
    daemon.stop()

    world.start()
    world.home.record("a", "broken", "second")
    world.wait_for_notification("refine", 2)
    world.home.register("b")
    world.home.record("b", "broken")
    popup(screen, "b: refine, then promote")
    assert len(screen.shown()) == 2

    world.run("snooze", "a", "--hours", 0)
    wait_for(lambda: len(screen.shown()) == 3)
    assert "second" in screen.shown()[-1].body


@pytest.mark.slow
def test_a_snooze_ends_with_a_reminder_only_if_the_concern_stands(world, screen):
    screen.start()
    world.run("run", "--once")
    for name in ("stands", "fixed"):
        world.home.register(name)
        world.home.record(name, "broken")
    world.run("run", "--once")
    world.home.mark_refined("fixed")
    world.run("snooze", "fixed")
    world.run("run", "--once")

    for name in ("stands", "fixed"):
        world.run("snooze", name, "--hours", 0)
    world.run("run", "--once")

    assert [each.summary for each in screen.shown()][2:] == ["stands: refine, then promote"]
    assert len(world.notifications()) == 2


@pytest.mark.slow
def test_quiet_hours_hold_popups_and_the_command_across_a_restart(world, screen):
    screen.start()
    world.env["TZ"] = "UTC"
    now, received = datetime.now(UTC), world.root / "received"
    span = f"{now - timedelta(hours=1):%H:%M}-{now + timedelta(hours=1):%H:%M}"
    world.configure(notify={"quiet_hours": span, "command": ["tee", received]})
    world.run("run", "--once")
    world.home.register("a")
    world.home.record("a", "broken")

    world.run("run", "--once")
    assert (len(world.notifications()), screen.shown(), received.exists()) == (1, [], False)

    world.env["TZ"] = "Asia/Tokyo"
    world.run("run", "--once")
    assert [each.summary for each in screen.shown()] == ["a: refine, then promote"]
    assert "a: refine" in received.read_text()


def test_the_digest_speaks_only_when_something_needs_attention(world):
    world.configure(notify={"digest": "every 1s"})
    world.home.register("a")
    world.start()
    world.wait_for_notification("summary")

    def last_digest():
        with reading(world.state) as database:
            return AttentionRecords(database).times.get(name="digest")

    first = last_digest()
    wait_for(lambda: last_digest() > first)
    assert len(world.notifications()) == 1

    world.home.record("a", "broken")

    digest = world.wait_for_notification("summary", 2)
    assert digest["title"] == "Digest: 1 thing needs attention"


@pytest.mark.slow
def test_two_kinds_of_news_that_waited_share_the_skills_popup(world, screen):
    screen.start()
    write_skill(world.home.skills, "a")
    world.home.register("a")
    world.run("snooze", "a")
    world.run("run", "--once")
    write_skill(world.home.skills, "a", "Use when: unquoted")
    world.home.record("a", "broken")
    world.run("run", "--once")

    world.run("snooze", "a", "--hours", 0)
    world.run("run", "--once")

    assert screen.shown()[-1].summary == "a: refine, then promote"
    assert screen.shown()[-1].body.endswith("Also: a: an agent cannot load it")


@pytest.mark.slow
@pytest.mark.parametrize("names", [["a"], ["a", "b"]])
def test_a_popup_that_waits_for_quiet_hours_follows_a_renamed_skill(world, screen, names):
    screen.start()
    world.env["TZ"] = "UTC"
    skills = [write_skill(world.home.skills, name) for name in names]
    world.run("run", "--once")
    hour = datetime.now(UTC).hour
    world.configure(notify={"quiet_hours": f"{hour}-{(hour + 2) % 24}"})
    for skill in skills:
        (skill / "SKILL.md").write_text("No frontmatter.")
    world.run("run", "--once")
    skills[0].rename(world.home.skills / "renamed")
    world.run("run", "--once")

    world.env["TZ"] = "Asia/Tokyo"
    world.run("run", "--once")

    [waited] = screen.shown()
    assert "renamed: an agent cannot load it" in waited.summary + waited.body


@pytest.mark.slow
def test_a_skill_that_is_switched_off_is_silent_except_about_a_verdict(world, screen):
    screen.start()
    skill = write_skill(world.home.skills, "a") / "SKILL.md"
    sound, daemon = skill.read_text(), world.start()
    daemon.wait_for_event("checked", skill="a")
    conflicted = sound + "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> other\n"
    skill.write_text(conflicted)
    wait_for(screen.displayed_count)

    world.run("disable", "a", "--yes")

    wait_for(lambda: screen.displayed_count() == 0)
    assert world.json("status")["attention"] == []
    for text in (sound, conflicted):
        count = len(daemon.events("checked", skill="a"))
        skill.write_text(text)
        daemon.wait_for_event("checked", count + 1, skill="a")
    for _ in range(3):
        world.run("record", "a", "--verdict", "broken")
    world.wait_for_notification("refine")
    assert len(world.notifications("check")) == 1

    world.run("enable", "a", "--yes")
    assert {each["kind"] for each in world.json("status")["attention"]} == {"check", "refine"}
