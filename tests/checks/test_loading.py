"""Findings that depend on how the agents see a skill."""

import shutil
from pathlib import Path

import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.handlers.catalog.scanner import scan
from skillwarden.handlers.checks.checker import check_folder
from skillwarden.handlers.checks.copies import differing_files
from skillwarden.handlers.checks.settings import CheckSettings
from skillwarden.handlers.versions.capture import read_folder
from skillwarden.handlers.versions.copies import likeness
from support.homes import write_skill

HINT_LIST = "argument-hint: [file]"
LONG = "Use when asked. " + "Word " * 150


def skill(root, extra="", name="a", description="Reads tides. Use when asked about tides."):
    return write_skill(Path.home() / root, name, f"{description}\n{extra}".strip())


def have(*agents):
    for agent in agents:
        (Path.home() / f".{agent}").mkdir(exist_ok=True)


def catalog(project=None):
    return scan(ConfigSource.choose(None).load().library().with_project(project), project)


def findings(folder, project=None, agents=(), least="warning"):
    found = check_folder(folder, catalog(project), CheckSettings(agents=list(agents))).findings
    return [each for each in found if least == "info" or each.severity != "info"]


def summary(found):
    return [(each.code, each.severity, each.is_urgent) for each in found]


@pytest.mark.parametrize(
    ("agent", "title", "extra"),
    [
        ("copilot", "Copilot", HINT_LIST),
        ("copilot", "Copilot", "disable-model-invocation: yes"),
        ("codex", "Codex", "metadata: some text"),
    ],
)
def test_a_refusal_is_an_error_only_for_an_agent_that_is_had_or_named(agent, title, extra):
    folder = skill(".agents/skills", extra)

    def refusal(**options):
        [found] = [each for each in findings(folder, **options) if title in each.message]
        assert found.line == 4
        return found.severity, found.is_urgent

    assert refusal() == ("warning", False)
    assert refusal(agents=[agent]) == ("error", True)
    have(agent)
    assert refusal() == ("error", True)


def test_a_name_that_is_not_text_is_one_finding_that_names_the_agent():
    [found] = findings(skill(".copilot/skills", name="2048"))

    assert summary([found]) == [("NAME_FORMAT", "error", True)]
    assert "Copilot CLI does not load" in found.message


def test_one_agents_rule_is_not_applied_to_a_folder_that_it_does_not_read():
    have("copilot")

    [found] = findings(skill(".claude/skills", HINT_LIST))

    assert (found.severity, "Copilot" in found.message) == ("warning", False)


def test_a_tree_outside_the_agents_folders_is_checked_as_if_installed():
    have("copilot")
    folder = skill("repository/skills", "disable-model-invocation: yes")

    assert summary(findings(folder)) == [("LOAD_REFUSED", "warning", False)]
    assert summary(findings(folder, agents=["copilot"])) == [("LOAD_REFUSED", "error", True)]


def test_a_breach_is_urgent_only_where_an_agent_drops_the_skill():
    tolerated, refused = (
        skill(root, description="Use when: the colon is unquoted")
        for root in (".claude/skills", ".copilot/skills")
    )

    assert summary(findings(tolerated)) == [("FM_INVALID_YAML", "error", False)]
    assert summary(findings(refused)) == [("FM_INVALID_YAML", "error", True)]


def test_a_dead_link_is_one_error_whoever_is_installed():
    link = Path.home() / ".agents/skills/gone"
    link.parent.mkdir(parents=True)
    link.symlink_to("/nowhere/gone")

    [found] = findings(link)

    assert (found.severity, found.is_urgent) == ("error", True)
    assert "/nowhere/gone" in found.message


def test_too_deep_for_an_agent_that_is_not_had_is_a_warning_if_another_loads_it(tmp_path):
    have("copilot")
    folder = skill(tmp_path / "project/.claude/skills/kitchen")

    assert summary(findings(folder, tmp_path / "project")) == [("LOAD_MISPLACED", "warning", False)]
    have("claude")
    assert summary(findings(folder, tmp_path / "project")) == [("LOAD_MISPLACED", "error", True)]


def test_a_namesake_is_a_warning_only_while_it_differs(tmp_path):
    project = tmp_path / "project"
    winner = skill(".claude/skills")
    loser = shutil.copytree(winner, project / ".claude/skills/a")
    assert findings(loser, project) == []

    (winner / "notes.txt").write_text("New.")

    [found] = findings(loser, project)
    assert (found.code, found.severity) == ("LOAD_SHADOWED", "warning")
    assert "Claude Code" in found.message
    assert "~/.claude/skills/a" in found.message
    assert findings(winner, project) == []


@pytest.mark.parametrize(("agent", "is_over"), [("copilot", True), ("claude", False)])
def test_each_agent_has_its_own_listing_budget(agent, is_over):
    for number in range(20):
        skill(f".{agent}/skills", name=f"skill-{number}", description=LONG)
    longest = skill(f".{agent}/skills", description=LONG + "Last.".rjust(50, "a"))

    found = [each for each in findings(longest) if each.code == "LISTING_BUDGET"]

    assert ["Copilot CLI has 15,000" in each.message for each in found] == [True] * is_over


def test_a_plugin_raises_only_what_is_urgent():
    manifest = Path.home() / ".claude/skills/kit/.claude-plugin/plugin.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text('{"name": "kit"}')
    folder = skill(".claude/skills/kit/skills", name="Bad_Name")
    assert findings(folder, least="info") == []

    (folder / "notes.md").write_text("Hidden: \u202eabc")

    assert summary(findings(folder)) == [("SEC_GLASSWORM_BIDI", "high", True)]


@pytest.mark.parametrize(
    ("name", "edit", "differs"),
    [
        ("LICENSE.txt", lambda _: "More.", False),
        ("LICENSE-rules.md", lambda _: "More.", True),
        (".installer/origin.json", lambda _: "{}", False),
        ("agents/openai.yaml", lambda _: "interface: {}", False),
        ("SKILL.md", lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(), False),
        ("SKILL.md", lambda text: text.replace("name: pdf", "name: 'pdf'"), False),
        ("SKILL.md", lambda text: text.replace("\n", "\nmetadata:\n  github-ref: a\n", 1), False),
        ("SKILL.md", lambda text: text.replace("\n", "\nmetadata:\n  version: b\n", 1), True),
    ],
)
def test_checks_and_versions_agree_on_what_is_a_difference(name, edit, differs, tmp_path):
    one, other = (write_skill(tmp_path / side, "pdf") for side in "ab")
    (one / name).parent.mkdir(exist_ok=True)
    (one / name).write_text(edit((one / "SKILL.md").read_text()))

    assert differing_files(one, other) == [name] * differs
    assert len({likeness(read_folder(each).content) for each in (one, other)}) == 1 + differs


def test_a_link_is_like_the_files_that_an_installer_copied_in_its_place(tmp_path):
    one, other = (write_skill(tmp_path / side, "pdf") for side in "ab")
    (one / "references").mkdir()
    (one / "references/a.md").write_text("Read.")
    (other / "references").symlink_to(one / "references")

    assert differing_files(one, other) == []
