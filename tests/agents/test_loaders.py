"""Why an agent withholds a skill. Each verdict here was seen on the real CLI."""

import json
from pathlib import Path

import pytest

from skillwarden.handlers.agents.listing import Start
from skillwarden.handlers.agents.registry import AGENTS
from skillwarden.handlers.agents.skill_files import SkillFiles

ROOTS = {"claude": ".claude/skills", "codex": ".agents/skills", "copilot": ".agents/skills"}


def write(path, content):
    path = Path.home() / path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def add_skill(folder, front="description: Counts buoys."):
    write(f"{folder}/SKILL.md", f"---\n{front}\n---\nThe body.\n")


def listing_of(name):
    agent = AGENTS[name]
    start = Start(Path.home() / "project", agent.current_home(), SkillFiles())
    return agent.loader.listing(start)


@pytest.mark.parametrize(
    ("agent", "front", "line", "cause"),
    [
        ("copilot", "description: d\nargument-hint: [port]", 3, "argument-hint is a list"),
        ("copilot", "description: d\nargument-hint: 3", 3, "argument-hint is a number"),
        ("copilot", "description: d\ndisable-model-invocation: yes", 3, "not true or false"),
        ("copilot", "description: d\nallowed-tools: [1]", 3, "allowed-tools is neither"),
        ("copilot", "description: d\nname: 4096", 3, "name is a number"),
        ("copilot", "name: marée\ndescription: d", 2, "'marée' is not a name"),
        ("copilot", "description: " + "😀" * 600, 2, "1,200 characters"),
        ("copilot", "description: d\nv: 1\nv: 2", 4, "'v' appears twice"),
        ("codex", "description: d\nmetadata: harbor", 3, "metadata is text"),
        ("codex", "description: d\nmetadata:\n  short-description: [a]", 4, "is a list"),
        ("codex", "v: 1\nv: 2\ndescription: d\ndescription: e", 5, "'description' appears twice"),
        ("codex", "hint: [a] [b]\ndescription: a\n  b: c", 4, "not valid YAML"),
        ("codex", "description: d\npaths: **/*.py", 3, "YAML"),
        ("codex", 'name: tides\ndescription: " "', 3, "no description"),
    ],
)
def test_a_refusal_names_the_agent_the_cause_and_the_line(agent, front, line, cause):
    add_skill(".agents/skills/tides", front)

    seen = listing_of(agent).sightings[0].visibility

    assert (seen.cause, seen.line) == ("refused", line)
    assert AGENTS[agent].title in str(seen.reason)
    assert cause in str(seen.reason)
    assert not str(seen.fix).startswith(seen.fix.key)


@pytest.mark.parametrize(
    ("agent", "front", "description"),
    [
        ("codex", "description: Use when: asked", "Use when: asked"),
        ("codex", "description: `ls` it\nv: 1\nv: 2", "`ls` it"),
        ("codex", "description: " + "x" * 1025, "x" * 1021 + "..."),
        ("copilot", "description: d\nargument-hint:", "d"),
        ("copilot", "license: MIT", "The body."),
        ("claude", "description: a: b\npaths: []", "a: b"),
        ("claude", "description: a\n  b: c\ndisable-model-invocation: true", "The body."),
    ],
)
def test_what_an_agent_tolerates_is_offered(agent, front, description):
    write(".codex/config.toml", "features.omit_skill_descriptions = false")
    add_skill(f"{ROOTS[agent]}/tides", front)

    [sighting] = listing_of(agent).sightings

    assert sighting.visibility.offered
    assert sighting.listed_text == description


def test_claude_reads_a_linked_file_once_even_where_it_is_switched_off():
    add_skill(".claude/skills/berth")
    (Path.home() / ".claude/skills/tides").mkdir()
    (Path.home() / ".claude/skills/tides/SKILL.md").symlink_to("../berth/SKILL.md")
    write(".claude/settings.json", '{"skillOverrides": {"berth": "off"}}')

    causes = [each.visibility.cause for each in listing_of("claude").sightings]

    assert causes == ["disabled", "shadowed"]


def test_only_codex_refuses_a_file_that_is_not_utf8():
    write(".agents/skills/tides/SKILL.md", b"---\ndescription: caf\xe9\n---\n")

    seen = listing_of("codex").sightings[0].visibility

    assert (seen.cause, seen.line) == ("refused", 2)
    assert listing_of("copilot").sightings[0].visibility.offered


def test_codex_lists_only_names_until_they_no_longer_fit():
    write(".codex/config.toml", "skills.max_context_tokens = 300")
    for number in range(60):
        add_skill(f".agents/skills/s{number:03}")

    seen = [each.visibility for each in listing_of("codex").sightings]

    listed = sum(each.offered for each in seen)
    assert 22 <= listed <= 27  # 27 with a short home, whose path takes nothing from the budget
    assert [each.cause for each in seen] == [None] * listed + ["over_budget"] * (60 - listed)
    assert seen[0].description == "never_listed"


def test_copilot_lists_descriptions_then_names_then_nothing(monkeypatch):
    monkeypatch.setenv("SKILL_CHAR_BUDGET", "1000")
    for number in range(830):
        add_skill(f".agents/skills/s{number:03}", "description: " + "x" * 100 * (number % 10 + 1))

    seen = [each.visibility for each in listing_of("copilot").sightings]

    states = [each.cause or each.description for each in seen]
    assert states == ["whole"] * 3 + ["dropped"] * 826 + ["over_budget"]


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("codex", ".codex/config.toml", '[[skills.config]]\nname = "tides"\nenabled = false\n'),
        ("copilot", ".copilot/settings.json", '// Mine\n{"disabledSkills": ["tides"],}\n'),
    ],
)
def test_settings_with_a_bom_and_crlf_count_and_broken_ones_are_named(agent, file, text):
    add_skill(".agents/skills/tides")

    write(file, "\ufeff" + text.replace("\n", "\r\n"))
    assert listing_of(agent).sightings[0].visibility.cause == "disabled"

    write(file, text[:-4])
    assert file in str(listing_of(agent).faults[Path.home() / file])


def test_settings_of_the_wrong_shape_are_passed_over():
    add_skill(".agents/skills/tides")
    write(".codex/config.toml", 'plugins = 3\nskills.config = [1, {path = "a\\u0000"}, {name = 2}]')
    write(".copilot/config.json", json.dumps({"installedPlugins": [1, {"cache_path": "\0"}]}))
    odd = {"disabledSkills": {}, "skillDirectories": [3, "\ud800"], "extraKnownMarketplaces": [1]}
    write(".copilot/settings.json", json.dumps(odd))

    assert listing_of("codex").sightings[0].visibility.offered
    assert listing_of("copilot").sightings[0].visibility.offered
