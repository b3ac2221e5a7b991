"""From a harmful edit to a healthy skill, with the real daemon."""

import re
import shlex

import pytest

from support.conversations import Conversation
from support.homes import write_skill
from support.programs import wait_for
from support.suites import SampleSuite


def run_from(world, text, verb, **options):
    """Runs the command that a notification offers."""
    [command] = re.findall(rf"skillwarden ({verb} .*)", text)
    return world.run(*shlex.split(command), **options)


def health(world):
    return world.json("list", "pdf")[0]["health"]


@pytest.mark.slow
def test_a_harmful_edit_is_told_shown_and_undone(world, screen):
    page = write_skill(world.home.skills, "pdf") / "SKILL.md"
    good = page.read_text()
    world.home.register("pdf", "local")
    screen.start()
    daemon = world.start()
    daemon.wait_for_event("version_kept")
    for _ in range(3):
        world.home.record("pdf", "ok")
    page.write_text(good.replace("Do the thing.", "Guess."))
    daemon.wait_for_event("version_kept", 2)
    for _ in range(3):
        world.home.record("pdf", "broken")

    [popup] = wait_for(lambda: [each for each in screen.shown() if "worse" in each.summary])
    assert "3 of 3 before, 0 of 3 since" in popup.body
    daemon.evaluating("pdf", lambda: world.home.record("pdf", "broken"))
    wait_for(lambda: "0 of 4 since" in world.report("pdf"))
    assert "-Do the thing.\n+Guess." in run_from(world, popup.body, "diff").stdout
    assert "-Do the thing.\n+Guess." in world.run("refine", "pdf").stdout
    assert health(world) == "attention"

    said = run_from(world, popup.body, "restore", typed="y\n").stdout

    assert page.read_text() == good
    assert health(world) == "healthy"
    wait_for(lambda: world.json("status")["attention"] == [])
    assert len(world.notifications("edit")) == 1
    shown = [
        (v["current"], v["verdicts"]["ok"], v["verdicts"]["broken"])
        for v in world.json("history", "pdf")
    ]
    assert shown == [(True, 3, 0), (False, 0, 4)]

    run_from(world, said, "restore", typed="y\n")
    assert "Guess." in page.read_text()
    assert health(world) == "attention"


@pytest.mark.slow
def test_an_emptied_skill_is_told_at_once_and_only_once(world):
    page = write_skill(world.home.skills, "pdf") / "SKILL.md"
    whole = page.read_text()
    daemon = world.start()
    first = daemon.wait_for_event("version_kept")["version"]

    page.write_text("---\nname: pdf\ndescription: Does things. Use when needed.\n---\n")
    told = world.wait_for_notification("edit")
    page.write_text("---\nname: pdf\ndescription: Does more things. Use when needed.\n---\n")
    daemon.wait_for_event("version_kept", 3)
    page.write_text(whole)
    daemon.wait_for_event("version_kept", 4)

    assert told["title"] == "pdf: an edit emptied it"
    assert f"skillwarden restore pdf --home copilot {first}" in told["body"]
    wait_for(lambda: world.json("status")["attention"] == [])
    assert [each for each in world.notifications() if each["skill"]] == [told]


@pytest.mark.slow
def test_a_restore_mends_the_health_with_no_daemon_running(world, commands, pdf):
    whole = commands.keep()
    (pdf / "SKILL.md").write_text(
        "---\nname: pdf\ndescription: Does things. Use when needed.\n---\n"
    )
    world.run("run", "--once")
    assert health(world) == "attention"

    undo = commands.run("restore", "pdf", whole, "--yes").split()[-1]
    assert health(world) == "unknown"
    assert world.json("status")["attention"] == []

    commands.run("restore", "pdf", undo, "--yes")
    assert health(world) == "attention"
    assert "pdf: An edit emptied it." in world.run("status").stdout
    told = world.notifications("edit")
    world.run("run", "--once")
    assert world.notifications("edit") == told


@pytest.mark.slow
def test_each_kind_of_result_stays_with_its_version(world):
    suite = SampleSuite(world)
    folder = write_skill(world.home.skills, "pdf", "Fills in tax forms. Use when given a tax form.")
    (folder / "evals").mkdir()
    (folder / "evals/trigger-eval.json").write_text(
        '[{"query": "Fill in this tax form", "should_trigger": true}]'
    )
    suite.configure(
        skill=folder, command=["true"], fixtures=suite.fixtures, ground_truths=suite.truths
    )
    Conversation(world.home.path, world.project).use(folder)
    world.run("suite", "run", "sync", "--all", status=(0, 1, 2))
    world.run("run", "--once")
    write_skill(world.home.skills, "pdf", "Bakes bread. Use when hungry.")
    with (folder / "SKILL.md").open("a") as file:
        file.write("\nSee [the notes](references/missing.md).\n")
    world.run("run", "--once")

    new, old = world.json("history", "pdf")

    assert (old["uses"], new["uses"]) == (1, 0)
    assert [sum(each["suite_runs"].values()) for each in (old, new)] == [1, 0]
    assert [each["triggers"]["heuristic"]["passed"] for each in (old, new)] == [1, 0]
    assert new["findings"].keys() - old["findings"].keys()
