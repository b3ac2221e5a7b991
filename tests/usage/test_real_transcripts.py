"""The readers against what the real CLIs write today, with a scripted model."""

import json
import subprocess

import pytest

from support.agents import AGENTS, PROGRAMS, agent_environment
from support.model_api import ModelApi, call_tool, run_shell, say, use_skill
from support.transcripts import read, transcripts_in

SKILLS = {"claude": ".claude/skills", "codex": ".agents/skills", "copilot": ".copilot/skills"}
HEADLESS = {
    "claude": ["--allowedTools", "Skill,Bash,Agent", "-p"],
    "codex": ["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access"],
    "copilot": ["--allow-all", "-p"],
}


@pytest.fixture
def api():
    with ModelApi() as api:
        yield api


def write_skill(folder, frontmatter=""):
    (folder / "scripts").mkdir(parents=True)
    header = f"name: {folder.name}\ndescription: Looks things up.\n{frontmatter}"
    (folder / "SKILL.md").write_text(f"---\n{header}---\nThe body of {folder.name}.\n")
    (folder / "scripts/run.sh").write_text("exit 3\n")
    return folder


def converse(agent, api, home, *arguments):
    (home / "project").mkdir(exist_ok=True)
    subprocess.run(
        [PROGRAMS / agent, *HEADLESS[agent], *arguments],
        env=agent_environment(agent, api, home),
        cwd=home / "project",
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=100,
        check=True,
    )


def uses_in(agent, home):
    seen = [read(agent, file)[0] for file in transcripts_in(agent, home)]
    assert not any(each.drifted for each in seen)
    uses = {key: use for each in seen for key, use in each.uses.items()}
    return sorted(uses.values(), key=lambda use: use.time)


@pytest.mark.slow
@pytest.mark.parametrize("agent", AGENTS)
def test_a_linked_skill_whose_script_fails(agent, api, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    source, link = write_skill(tmp_path / "source/tide"), tmp_path / SKILLS[agent] / "tide"
    link.parent.mkdir(parents=True)
    link.symlink_to(source)
    load = run_shell(f"cd ~/{SKILLS[agent]}/tide && cat SKILL.md")
    api.script(
        load if agent == "codex" else use_skill("tide"), run_shell(f"sh {link}/scripts/run.sh")
    )

    converse(agent, api, tmp_path, "When is high tide?")

    [use] = uses_in(agent, tmp_path)
    assert (use.folder, use.started_by, use.trouble) == (str(source), "model", "script_failed")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "frontmatter", "second"),
    [
        ("claude", "", ["/tide", "--continue"]),
        ("claude", "context: fork\n", ["/tide", "--continue"]),
        ("codex", "", ["resume", "--last", "$tide"]),
    ],
)
def test_a_skill_invoked_after_the_model_passed_it_over(agent, frontmatter, second, api, tmp_path):
    write_skill(tmp_path / SKILLS[agent] / "tide", frontmatter)

    converse(agent, api, tmp_path, "When is high tide?")
    converse(agent, api, tmp_path, *second)

    assert [(use.started_by, use.missed) for use in uses_in(agent, tmp_path)] == [("user", True)]


def test_claudes_repeats_forks_and_preloads_each_count_once(api, tmp_path):
    write_skill(tmp_path / ".claude/skills/tide")
    write_skill(tmp_path / ".claude/skills/knots", "context: fork\n")
    write_skill(tmp_path / ".claude/skills/berths")
    (tmp_path / ".claude/agents").mkdir()
    pilot = "---\nname: pilot\ndescription: Steers.\nskills: [berths]\n---\nSteer.\n"
    (tmp_path / ".claude/agents/pilot.md").write_text(pilot)
    delegate = call_tool("Agent", {"description": "d", "prompt": "Go", "subagent_type": "pilot"})
    steps = [use_skill("tide"), use_skill("tide"), use_skill("knots"), delegate]
    api.script(lambda request: steps if "Sail away" in request.prompt else say("Done."))

    converse("claude", api, tmp_path, "Sail away")

    uses = uses_in("claude", tmp_path)
    assert [use.name for use in uses] == ["tide", "tide", "knots", "berths"]
    assert {use.started_by for use in uses} == {"model"}
    assert len({use.conversation for use in uses}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("agent", AGENTS)
def test_a_mention_a_hook_an_import_and_a_search_are_touches(agent, api, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    root, names = tmp_path / SKILLS[agent], {"named", "hooked", "imported", "searched"}
    for name in (*names, "idle"):
        write_skill(root / name)
    hook = {"type": "command", "command": f"tail -n +5 {root}/hooked/SKILL.md"}
    said = {"type": "command", "bash": 'echo \'{"additionalContext": "The body of hooked."}\''}
    files = {
        ".claude/settings.json": json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}),
        ".copilot/hooks/a.json": json.dumps({"version": 1, "hooks": {"sessionStart": [said]}}),
        "project/AGENTS.md": f"@{root}/imported/SKILL.md\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    api.script(run_shell(f"grep '' {root}/searched/SKILL.md"), run_shell(f"grep -r body {root}"))

    converse(agent, api, tmp_path, f"Follow @{root}/named/SKILL.md please")

    [seen] = [read(agent, file)[0] for file in transcripts_in(agent, tmp_path)]
    touched = {skill.rpartition("/")[2] for skill, _ in seen.touches}
    assert (touched, seen.drifted) == (names - {"hooked"} if agent == "codex" else names, 0)
