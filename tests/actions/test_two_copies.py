"""Where a promoted skill goes, and what follows while the project keeps its copy."""

import shutil
import subprocess

import pytest

from support.agents import PROGRAMS, agent_environment
from support.homes import AgentHome, write_skill
from support.model_api import say
from support.programs import wait_for


def tried_in(world, folder, *agents):
    """A skill that is ready to promote, whose verdicts are in Copilot's home."""
    world.configure(watch={"workspaces": [world.project]})
    for agent in agents:
        (world.user / f".{agent}").mkdir()
    world.home.register("pdf", source_path=f"{folder}/skills/pdf")
    for _ in range(2):
        world.home.record("pdf")
    return write_skill(world.project / folder / "skills", "pdf")


def promote(world):
    return world.run("promote", "pdf", "--yes").stdout


def brief(world):
    return world.run("refine", "pdf").stdout


def drifts(world):
    return [
        each for each in world.json("status", status=(0, 1))["attention"] if each["kind"] == "drift"
    ]


@pytest.mark.parametrize(
    ("folder", "agents", "home", "said"),
    [
        (".claude", ["claude"], ".claude", "Claude Code loads ~/.claude/skills/pdf in every"),
        (".claude", ["claude"], ".claude", "Copilot CLI loads only"),
        (".github", ["claude"], ".copilot", "Copilot CLI loads ~/.copilot/skills/pdf in other"),
        (".agents", ["codex"], ".agents", "Codex loads ~/.agents/skills/pdf in other"),
        (".codex", ["codex"], ".codex", "Codex loads ~/.codex/skills/pdf in other"),
        (".kiro", ["kiro"], ".kiro", "Kiro loads ~/.kiro/skills/pdf in other"),
    ],
)
def test_it_goes_where_its_agent_loads_it_and_keeps_its_history(world, folder, agents, home, said):
    tried_in(world, folder, *agents)

    assert said in promote(world)

    installed = world.user / home / "skills/pdf"
    assert list(world.user.glob(".*/skills/pdf")) == [installed]
    [skill] = world.json("evaluate")
    assert (skill["ok_count"], skill["path"]) == (2, str(installed))
    assert skill["home"] == str(world.home.path)


def test_a_moved_home_takes_the_skill(world):
    tried_in(world, ".claude", "claude")
    (world.root / "elsewhere").mkdir()
    world.env["CLAUDE_CONFIG_DIR"] = str(world.root / "elsewhere")

    promote(world)

    assert (world.root / "elsewhere/skills/pdf/SKILL.md").exists()


def test_a_skill_installed_in_another_home_has_one_report_with_its_verdicts(world):
    tried_in(world, ".claude", "claude")
    promote(world)
    (world.user / ".claude/skills/pdf/notes.md").write_text("Hidden: \u202eabc")

    world.run("record", "pdf", "--verdict", "ok")
    world.start().wait_for_event("checked", 2)

    [evaluation] = world.json("evaluate")
    assert (evaluation["ok_count"], evaluation["recommendation"]) == (3, "ok")
    assert not AgentHome(world.user / ".claude").registry.exists()
    assert [each.parent.name for each in world.reports.glob("skills/*/pdf.md")] == ["copilot"]
    assert "SEC_GLASSWORM_BIDI" in world.report("pdf")


def test_drift_is_reported_until_the_skill_is_promoted_again(world, trial):
    promote(world)
    assert drifts(world) == []
    (trial / "notes.md").write_text("New.")

    [drift] = drifts(world)
    assert ("differ in notes.md" in drift["reason"], drift["command"]) == (
        True,
        "skillwarden fix pdf --home copilot",
    )
    assert "differ in notes.md" in world.run("evaluate").stdout

    promote(world)
    assert (world.home.skills / "pdf/notes.md").read_text() == "New."
    assert len(world.home.entry("pdf")["feedback_history"]) == 2
    assert drifts(world) == []


@pytest.mark.slow
def test_the_daemon_sees_drift_even_in_an_unwatched_project_and_shows_no_popup(world, trial):
    promote(world)
    world.configure()
    world.start().wait_for_event("checked")

    (trial / "notes.md").write_text("New.")
    wait_for(lambda: drifts(world))
    shutil.rmtree(trial)
    wait_for(lambda: not drifts(world))

    assert world.notifications("drift") == []


def test_the_brief_points_to_the_projects_copy_while_an_agent_loads_it(world, trial):
    promote(world)
    (trial / "notes.md").write_text("New.")

    text = brief(world)

    assert f"\n{trial}\n" in text
    assert "still loads" in text
    assert "install it again with: skillwarden promote pdf" in text


def test_the_brief_points_to_the_installed_copy_where_that_wins(world):
    world.home = AgentHome(world.user / ".claude")
    world.env["PATH"] = str(world.programs)
    tried_in(world, ".claude")
    world.run("promote", "pdf")

    assert f"\n{world.home.skills / 'pdf'}\n" in world.run("refine", "pdf").stdout


def test_a_high_finding_blocks_promotion_and_status_does_not_offer_it(world, trial):
    (trial / "notes.md").write_text("Hidden: \u202eabc")
    daemon = world.start()
    daemon.wait_for_event("checked")
    daemon.stop()

    assert "SEC_GLASSWORM_BIDI" in world.run("promote", "pdf", status=1).stderr
    assert [each["kind"] for each in world.json("status", status=(0, 1))["attention"]] == ["check"]


@pytest.mark.slow
@pytest.mark.parametrize("verdicts", [["broken"], ["broken", "ok"]])
def test_a_refined_skill_is_announced_only_once_it_has_been_used_again(world, trial, verdicts):
    for verdict in verdicts:
        world.home.record("pdf", verdict)
    daemon = world.start()
    daemon.wait_for_event("evaluated")

    daemon.evaluating("pdf", lambda: world.run("mark-refined", "pdf"))
    assert world.json("status", status=(0, 1))["attention"] == []
    assert world.notifications("promote") == []

    world.home.record("pdf")
    assert world.wait_for_notification("promote")["skill"] == "pdf"


@pytest.mark.slow
@pytest.mark.parametrize("is_new", [True, False])
def test_verdicts_that_outrun_the_check_bring_no_promotion_popup(world, is_new):
    world.configure(watch={"workspaces": [world.project]})
    root = world.project / ".github/skills"
    write_skill(root, "other" if is_new else "pdf")
    world.home.register("pdf")
    daemon = world.start()
    daemon.wait_for_event("checked")

    with daemon.paused():
        (write_skill(root, "pdf") / "notes.md").write_text("Hidden: \u202eabc")
        for _ in range(2):
            world.home.record("pdf")
    daemon.wait_for_event("evaluated", marker="promote")
    world.wait_for_notification("check")

    assert world.notifications("promote") == []


def test_claude_code_offers_the_promoted_skill_in_another_project(world, api):
    tried_in(world, ".claude", "claude")
    environment = agent_environment("claude", api, world.user)
    promote(world)
    api.script(say("Done."))
    elsewhere = world.root / "elsewhere"
    elsewhere.mkdir()

    subprocess.run(
        [PROGRAMS / "claude", "-p", "Hello"],
        env=environment,
        cwd=elsewhere,
        input=b"",
        capture_output=True,
        check=True,
        timeout=100,
    )

    assert any("pdf: Does one thing well." in request.text for request in api.requests)
