"""Skills compete in what their agent really lists."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.handlers.triggers.agent_rosters import NotOfferedError, Rosters
from skillwarden.handlers.triggers.grader import TriggerTest
from skillwarden.handlers.triggers.roster import ListedSkill, Roster
from skillwarden.handlers.triggers.runner import estimate_triggers
from skillwarden.handlers.triggers.status import TriggerStatus, status_after
from skillwarden.handlers.triggers.trigger_set import TriggerCase
from support.homes import write_skill

HOMES = Path(__file__).parents[1] / "cases/homes"


@pytest.fixture
def rosters(world, monkeypatch):
    """Makes rosters as a command does that runs in the world's project."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(world.user))

    def make(agent=None):
        library = ConfigSource.choose(None).load().library()
        return Rosters(replace(library.with_project(world.project), here=world.project), agent)

    return make


def lay_out(world, case):
    for name, text in json.loads((HOMES / f"{case}.json").read_text())["files"].items():
        path = world.user / name.removeprefix("home/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return next(world.user.glob(".*/skills/*"))


def test_personal_project_and_plugin_skills_compete_but_not_another_agents(world, rosters):
    pdf = write_skill(world.user / ".claude/skills", "pdf")
    deploy = write_skill(world.project / ".claude/skills", "deploy")
    plugin = world.user / ".claude/skills/kit"
    write_skill(plugin / "skills", "lint")
    (plugin / ".claude-plugin").mkdir()
    (plugin / ".claude-plugin/plugin.json").write_text('{"name": "kit"}')
    write_skill(world.user / ".codex/skills", "other")
    made = rosters()

    _, roster = made.around(pdf)

    assert (roster.agent, set(roster.folders)) == ("claude", {"pdf", "deploy", "kit:lint"})
    assert made.around(deploy)[1] is roster
    assert made.around(plugin / "skills/lint") == ("kit:lint", roster)


@pytest.mark.parametrize("agent", [None, "codex", "claude"])
@pytest.mark.parametrize(
    ("case", "said"), [("codex-config-off", "config.toml"), ("codex-implicit-off", "openai.yaml")]
)
def test_a_skill_that_is_not_offered_gets_the_reason(world, rosters, case, said, agent):
    folder = lay_out(world, case)

    with pytest.raises(NotOfferedError, match=said):
        rosters(agent).around(folder)


def test_codex_ignores_the_key_that_hides_a_skill_from_claude(world, rosters):
    folder = lay_out(world, "codex-manual-key")

    assert rosters("codex").around(folder)[0] == "codex-manual-key"
    with pytest.raises(NotOfferedError, match="disable-model-invocation"):
        rosters("claude").around(folder)


def test_codex_lists_descriptions_only_if_the_user_says_so(world, rosters):
    installed = lay_out(world, "codex-names-only")
    loose = write_skill(world.root / "repository", "loose")

    def described():
        found = [rosters("codex").around(each) for each in (installed, loose)]
        return [bool(roster.description_of(name)) for name, roster in found]

    assert described() == [False, False]
    (world.user / ".codex/config.toml").write_text("[features]\nomit_skill_descriptions = false\n")
    assert described() == [True, True]


def test_a_miss_among_bare_names_is_no_reason_to_reword(world):
    lay_out(world, "codex-names-only")

    shown = world.run("trigger", "--skill", "sous-chef", "--heuristic", status=1).stdout

    assert "shows names only" in shown
    assert "only its name counts" in shown
    assert "omit_skill_descriptions = false" in shown
    assert "3 times in 4" not in shown


@pytest.mark.parametrize(
    ("case", "options", "said"),
    [
        ("codex-config-off", [], "config.toml"),
        ("codex-implicit-off", ["--agent", "codex"], "openai.yaml"),
        ("paths-key", ["--home", "claude"], "`paths`"),
    ],
)
def test_simulate_gives_the_reason_for_a_match_that_is_not_offered(world, case, options, said):
    lay_out(world, case)

    found = world.json("simulate", "Convert this recipe to metric units", *options)

    assert found["ranking"] == []
    assert [said in reason for reason in found["not_offered"]] == [True]


@pytest.mark.parametrize(("listing", "regressed"), [(None, []), ("codex", ["Convert recipes"])])
def test_bare_names_are_a_regression_only_within_one_agents_listing(listing, regressed):
    def status(description, agent):
        roster = Roster([ListedSkill("sous-chef", description)], agent=agent)
        test = TriggerTest("sous-chef", roster, [TriggerCase("Convert recipes", True)])
        return TriggerStatus(*estimate_triggers([test]))

    before = status("Converts recipes.", listing)

    assert status_after(status("", "codex"), before).regressed == regressed


def test_a_description_that_the_budget_drops_is_not_measured_and_that_is_said(world, rosters):
    skills = world.user / ".claude/skills"
    folders = [write_skill(skills, f"skill-{n}", "Converts recipes. " * 50) for n in range(60)]
    made = rosters()

    runs = estimate_triggers(
        [
            TriggerTest(*made.around(each), [TriggerCase("Convert recipes", True)])
            for each in folders
        ]
    )

    assert {(run.description_listed, "budget" in str(run.notes[-1])) for run in runs} == {
        (True, False),
        (False, True),
    }


def test_a_skill_with_paths_competes_only_in_its_own_test(world, rosters):
    waiting = lay_out(world, "paths-key")
    pdf = write_skill(waiting.parent, "pdf")

    name, roster = rosters().around(waiting)

    assert roster.description_of(name).startswith("Converts kitchen recipes")
    assert "`paths`" in str(roster.notes[-1])
    assert list(rosters().around(pdf)[1].folders) == ["pdf"]


def test_a_skill_outside_any_agents_folders_competes_with_its_siblings(world, rosters):
    write_skill(world.user / ".claude/skills", "installed")
    first, _ = (write_skill(world.project / "skills", name) for name in ("first", "second"))

    for agent in (None, "claude", "codex", "copilot"):
        assert set(rosters(agent).around(first)[1].folders) == {"first", "second"}
