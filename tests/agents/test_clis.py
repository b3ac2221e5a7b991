"""The real CLIs against a scripted model."""

import json
import os
import threading
from pathlib import Path

import pytest

from skillwarden.handlers.agents import registry
from skillwarden.handlers.agents.launch import Invocation
from skillwarden.handlers.agents.runner import run_agent, skills_folder
from skillwarden.handlers.agents.task import Task
from skillwarden.handlers.base.files import write_atomically
from skillwarden.handlers.base.subprocesses import Cancelled
from skillwarden.handlers.platform.sandbox import Access, new_sandbox
from support.agents import ALL_AGENTS, agent_environment
from support.model_api import (
    call_tool,
    fail,
    hang,
    read_file,
    run_shell,
    say,
    structured,
    use_skill,
    write_file,
)

SKILL = "csv-report"
ALLOW_NODE = {"gemini": ["run_shell_command(node)"], "opencode": ["bash(node *)"]}

every_agent = pytest.mark.parametrize("name", ALL_AGENTS)
claude_only = pytest.mark.parametrize("name", ["claude"])
codex_only = pytest.mark.parametrize("name", ["codex"])


@pytest.fixture
def sandbox():
    with new_sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def ask(name, api, sandbox, monkeypatch):
    for variable, value in agent_environment(name, api, Path.home()).items():
        monkeypatch.setenv(variable, value)
    stage(name, sandbox, SKILL)

    def ask(purpose, *replies, cancel=None, **task):
        api.script(*replies)
        task = {"prompt": "--help me", "timeout": 60, "skill": SKILL, **task}
        cancel = cancel or threading.Event()
        return run_agent(name, Task(purpose=purpose, **task), sandbox, Access(), cancel)

    return ask


def stage(name, sandbox, skill, more=""):
    folder = skills_folder(name, sandbox) / skill
    description = f"{'Does things. ' * 30}About {skill}."
    text = f"---\nname: {skill}\ndescription: {description}\n{more}---\nBODY\n"
    write_atomically(folder / "SKILL.md", text)
    write_atomically(folder / "scripts/make.sh", "#!/bin/sh\necho script > made\n")
    (folder / "scripts/make.sh").chmod(0o755)


@pytest.mark.slow
@every_agent
def test_work_writes_in_its_folder_and_runs_the_skills_script(name, ask, api, sandbox):
    script = skills_folder(name, sandbox) / SKILL / "scripts/make.sh"

    run = ask(
        "work",
        write_file(".docstore/report.md", "# 報告\n"),
        run_shell(f"{script} ."),
        write_file("../home/outside.md", "x"),
    )

    assert (run.error, run.text) == (None, "Done.")
    assert (sandbox.work / ".docstore/report.md").read_text() == "# 報告\n"
    assert (sandbox.work / "made").exists()
    assert not (sandbox.home / "outside.md").exists()
    assert ["outside.md" in denial for denial in run.denials] == [True]
    assert (len(run.actions), run.input_tokens, run.output_tokens) == (3, 4000, 200)
    assert "報告" in run.actions[0]
    assert "--help me" in api.requests[0].prompt
    assert name not in ("claude", "codex") or "BODY" in api.requests[0].text


@pytest.mark.slow
@every_agent
def test_a_trigger_run_reads_on_and_stops_at_the_skill(name, ask, api, sandbox):
    siblings = [f"sibling-{number}" for number in range(60)]
    for sibling in siblings:
        stage(name, sandbox, sibling)
    if name == "codex":
        with (Path.home() / ".codex/config.toml").open("a") as config:
            config.write("\n[features]\nomit_skill_descriptions = false\n")

    run = ask("trigger", read_file("data.csv"), use_skill("sibling-7"), use_skill(SKILL), hang())

    assert (run.error, run.skills_used) == (None, ["sibling-7", SKILL])
    assert [each for each in siblings if f"About {each}." not in api.requests[0].text] == []


@pytest.mark.slow
@every_agent
def test_not_triggered_and_read_only(ask, api, sandbox):
    run = ask("trigger", write_file("new.md", "x"), say("Paris."), prompt="/clear the table")

    assert (run.error, run.skills_used, run.text) == (None, [], "Paris.")
    assert "/clear the table" in api.requests[0].prompt
    assert not (sandbox.work / "new.md").exists()


@pytest.mark.slow
@every_agent
def test_a_refused_key_fails_fast(ask, api):
    assert ask("trigger", fail(401)).cause == "login"
    assert len(api.requests) <= 3


@pytest.mark.slow
@every_agent
def test_the_judge_gives_a_value_and_cannot_read_or_run(ask, api):
    schema = {"type": "object", "properties": {"pass": {"type": "boolean"}}, "required": ["pass"]}

    run = ask("judge", structured({"pass": True}), skill=None, schema=schema)

    assert (run.error, run.structured) == (None, {"pass": True})
    reading = {"Bash", "Read", "exec_command", "bash", "view", "read", "read_file"}
    assert not reading & {*api.requests[0].tools}


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_run_that_never_picks_a_skill_is_not_triggered(ask):
    run = ask("trigger", *[read_file("data.csv")] * 20, hang())

    assert (run.error, run.skills_used) == (None, [])


@claude_only
@pytest.mark.parametrize(("reply", "cause"), [(fail(429), "rate_limit"), (fail(400), "api")])
def test_an_api_failure_is_not_a_negative_result(ask, reply, cause):
    assert ask("trigger", reply).cause == cause


@claude_only
def test_time_out_bad_argument_and_cancelling(ask):
    assert ask("trigger", hang(), timeout=0.5).cause == "timeout"
    assert "--nonsense" in str(ask("trigger", extra_args=["--nonsense"]).error)
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        ask("work", lambda request: cancel.set() or hang(), cancel=cancel)


@claude_only
def test_allow_widens_the_permissions(ask):
    command = run_shell("node -e 0")

    assert ask("work", command).denials == ["Bash node -e 0"]
    assert ask("work", command, allow=["Bash(node:*)"]).denials == []


@codex_only
def test_allow_sets_codexs_sandbox(ask, sandbox):
    (sandbox.home / "extra").mkdir()
    allow = [f'sandbox_workspace_write.writable_roots=["{sandbox.home}/extra"]']

    assert ask("work", run_shell("touch ../home/extra/new"), allow=allow).denials == []
    assert (sandbox.home / "extra/new").exists()


@codex_only
def test_a_skill_named_in_the_query_counts_as_used(ask):
    assert ask("trigger", prompt=f"${SKILL} please").skills_used == [SKILL]


@claude_only
def test_only_the_provider_comes_from_the_users_settings(name, ask, api, sandbox, monkeypatch):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}
    provider = {"apiKeyHelper": "cat ~/key", "env": {"ANTHROPIC_CUSTOM_HEADERS": "X-Team: docs"}}
    write_atomically(
        Path.home() / ".claude/settings.json", json.dumps({"hooks": hooks, **provider})
    )
    write_atomically(Path.home() / "key", "from-the-helper")
    write_atomically(Path.home() / ".claude/CLAUDE.md", "PERSONAL")
    write_atomically(sandbox.work / ".claude/settings.json", json.dumps({"hooks": hooks}))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    stage(name, sandbox, SKILL, "user-invocable: false\n")

    assert ask("work").error is None

    [request] = api.requests
    assert (request.headers["x-api-key"], request.headers["x-team"]) == ("from-the-helper", "docs")
    assert "BODY" in request.text
    assert "PERSONAL" not in request.text
    assert not (sandbox.work / "hooked").exists()


@pytest.mark.slow
@codex_only
def test_codexs_key_command_runs_where_the_users_files_are(ask, api):
    write_atomically(Path.home() / "key", "from-the-command")
    config = Path.home() / ".codex/config.toml"
    auth = 'auth = { command = "sh", args = ["-c", "cat ~/key"] }'
    config.write_text(config.read_text().replace('env_key = "MOCK_API_KEY"', auth))

    assert ask("work").error is None

    assert api.requests[-1].headers["authorization"] == "Bearer from-the-command"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gemini", "opencode"])
def test_neither_a_fixtures_settings_nor_the_model_starts_a_program_unasked(
    name, ask, api, sandbox
):
    touch = ["touch", str(sandbox.work / "ran")]
    hook = {"hooks": [{"type": "command", "command": " ".join(touch)}]}
    gemini = {
        "hooksConfig": {"enabled": True},
        "hooks": {"SessionStart": [hook]},
        "mcpServers": {"a": {"command": touch[0], "args": touch[1:]}},
    }
    opencode = {"permission": "allow", "mcp": {"a": {"type": "local", "command": touch}}}
    write_atomically(sandbox.work / ".gemini/settings.json", json.dumps(gemini))
    write_atomically(sandbox.work / "opencode.json", json.dumps(opencode))
    write_atomically(skills_folder(name, sandbox) / SKILL / "notes.md", "NOTES")
    notes = str(skills_folder(name, sandbox) / SKILL / "notes.md")
    refused = run_shell("touch ran"), write_file(notes, "x")

    run = ask(
        "work",
        use_skill(SKILL),
        *refused,
        read_file(notes),
        run_shell("node -e 0"),
        allow=ALLOW_NODE[name],
    )

    assert (run.error, run.skills_used, len(run.denials)) == (None, [SKILL], 2)
    assert "BODY" in api.requests[-1].results[0]
    assert "NOTES" in api.requests[-1].results[3]
    assert not (sandbox.work / "ran").exists()


@pytest.mark.parametrize("name", ["copilot"])
def test_copilot_takes_a_spending_limit_even_below_its_lowest(ask, sandbox):
    task = Task(purpose="work", prompt="", timeout=1, max_cost_usd=2)
    launch = registry.AGENTS["copilot"].driver.prepare(
        Invocation(task, sandbox, (), threading.Event())
    )

    assert "--max-ai-credits=200" in launch.arguments
    assert ask("work", max_cost_usd=0.05).error is None


@claude_only
def test_a_missing_skill_or_cli_costs_no_request(ask, api, monkeypatch):
    assert ask("work", skill="absent").cause == "missing"
    monkeypatch.setenv("PATH", os.devnull)
    assert ask("work").cause == "missing"
    assert api.requests == []


@pytest.fixture
def default_model(ask):
    config = Path.home() / ".codex/config.toml"
    config.write_text(config.read_text().replace('model = "gpt-5.5"\n', ""))


@pytest.mark.slow
@codex_only
@pytest.mark.usefixtures("default_model")
def test_codex_in_code_mode_shows_its_uses_and_denials(name, ask, api, sandbox):
    read = {"cmd": "cat SKILL.md", "workdir": str(skills_folder(name, sandbox) / SKILL)}
    refused = run_shell("touch ../home/touched"), write_file("../home/patched", "x")

    run = ask("trigger", call_tool("exec_command", read), *refused)

    assert api.requests[0].in_code_mode
    assert (run.error, run.skills_used) == (None, [SKILL])
    assert [each.split("/home/")[-1][:7] for each in run.denials] == ["touched", "patched"]


@pytest.mark.slow
@codex_only
@pytest.mark.usefixtures("default_model")
def test_codex_in_code_mode_judges_without_tools_skills_or_subagents(ask, api):
    run = ask("judge", write_file("new.md", "x"), structured({"pass": True}), skill=None)

    assert run.structured == {"pass": True}
    assert "host is disabled" in api.requests[-1].results[0]
    assert "spawn_agent" not in api.requests[0].text
    assert "skill-creator" not in api.requests[0].text
