"""Gemini CLI: how to start it, and how to read its stream."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from ...base.errors import MissingFileError
from ...base.files import MB, read_bytes, read_text, write_atomically
from ...platform.sandbox import Sandbox, matching
from ..launch import Invocation, Launch, read_settings, script_commands, worded_prompt
from ..settings_files import dig, setting
from ..stream import (
    Failure,
    Stream,
    as_amount,
    cause_of_status,
    describe_call,
    describe_denial,
    expect,
)
from . import AGENT

SKILLS = ".gemini/skills"

_SKILL_TOOL = "activate_skill"
_READING_TOOLS = (_SKILL_TOOL, "read_file", "list_directory", "glob", "grep_search")
_WRITING_TOOLS = ("write_file", "replace")
_SETTINGS = {
    "general": {"enableAutoUpdate": False, "maxAttempts": 2},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "hooksConfig": {"enabled": False},
    "experimental": {"enableAgents": False},
    "advanced": {"ignoreLocalEnv": True},
}
_ASSIGNMENT = re.compile(r"""(?m)^[ \t]*+(?:export )?(\w++)[ \t]*+=[ \t]*+["']?([^"'\s#]++)""")
_NO_LOGIN = re.compile(r"API.key.not.valid|API_KEY_INVALID|invalid_grant", re.IGNORECASE)
_DENIAL = re.compile(r"policy_violation|tool_not_registered|not.in.workspace")


def login(sandbox: Sandbox) -> None:
    """Returns no login to lend: Google's refresh token can be used again, so it is copied."""


def model_settings() -> object:
    return [dig(_user_settings(), "model", "name"), _variables().get("GEMINI_MODEL")]


def prepare(invocation: Invocation) -> Launch:
    task, home = invocation.task, invocation.sandbox.home / AGENT.home
    user = _user_settings()
    own: dict[str, Any] = {"security": {"auth": setting(user, dict, "security", "auth")}}
    if model := setting(user, str, "model", "name"):
        own["model"] = {"name": model}
    write_atomically(home / "settings.json", json.dumps(_SETTINGS | own))
    with suppress(MissingFileError):
        name = "oauth_creds.json"
        write_atomically(home / name, read_bytes(AGENT.current_home() / name, MB))
    write_atomically(home / "policy.toml", tomli_w.dumps({"rule": _policy(invocation)}))
    # Unlike trust by a variable, --skip-trust leaves a fixture's own settings and hooks unread.
    arguments = ["--output-format=stream-json", "--skip-trust", f"--policy={home}/policy.toml"]
    skill = invocation.sandbox.home / SKILLS / task.skill if task.skill else None
    if task.purpose == "work":
        folders = [*filter(Path.is_dir, invocation.readable), *filter(None, [skill])]
        arguments += [f"--include-directories={folder}" for folder in folders]
        arguments += [f"--allowed-tools={permission}" for permission in task.allow]
    if task.model:
        arguments.append(f"--model={task.model}")
    # A prompt that begins with a slash could be taken for one of the CLI's own commands.
    prompt = re.sub("^/", " /", worded_prompt(task, skill))
    return Launch(arguments, prompt, {**_variables(), "GEMINI_CLI_NO_RELAUNCH": "true"})


def _user_settings() -> dict[str, Any]:
    return read_settings(AGENT.current_home() / "settings.json")


def _variables() -> dict[str, str]:
    """Returns the provider's variables, which the CLI also takes from the user's .env file."""
    home, stored = AGENT.current_home(), {}
    if file := next(filter(os.path.isfile, (home / ".env", home.with_name(".env"))), None):
        stored = dict(_ASSIGNMENT.findall(read_text(file, MB)))
    return matching(stored | dict(os.environ), AGENT.passed_variables)


def _policy(invocation: Invocation) -> list[dict[str, Any]]:
    """Returns rules that allow only what the task needs. Headless, even a skill needs a rule."""
    task, sandbox = invocation.task, invocation.sandbox
    rules: list[dict[str, Any]] = [{"toolName": "*", "decision": "deny"}]
    if task.purpose != "judge":
        rules.append({"toolName": _READING_TOOLS, "decision": "allow"})
    if task.purpose == "work":
        commands = script_commands(sandbox.home / SKILLS / task.skill) if task.skill else ()
        shell = {"toolName": "run_shell_command", "commandPrefix": ["mkdir", *commands]}
        rules.append({**shell, "decision": "allow"})
        # The CLI would write in every folder that it may read. Its patterns have no lookahead.
        work = re.escape(f"{sandbox.work}/")
        paths = {"": "allow", "[/~]": "deny", work: "allow", r'[^"]*\.\./': "deny"}
        rules += [
            {"toolName": _WRITING_TOOLS, "argsPattern": f'"file_path":"{path}', "decision": each}
            for path, each in paths.items()
        ]
    return [{**rule, "priority": priority} for priority, rule in enumerate(rules, 1)]


class Output(Stream):
    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[str, str] = {}

    def read(self, kind: str, event: dict[str, Any]) -> None:
        if kind == "message" and event["role"] == "assistant":
            self.text += expect(str, event["content"])
        elif kind == "tool_use":
            tool, arguments = expect(str, event["tool_name"]), event.get("parameters")
            self.text = ""  # only the last reply is the answer
            self.actions.append(describe_call(tool, arguments))
            self._calls[event["tool_id"]] = describe_denial(tool, arguments)
            if tool == _SKILL_TOOL:
                self.note_skill(event["parameters"]["name"])
        elif kind == "tool_result" and _DENIAL.search(str(event.get("error"))):
            self.denials.append(self._calls[event["tool_id"]])
        elif kind == "error" and event.get("severity") == "error":
            self.failure = Failure("api", expect(str, event["message"]))
        elif kind == "result":
            self.completed = event["status"] == "success"
            if error := event.get("error"):
                self.failure = Failure("api", expect(str, error["message"]))
            if stats := event.get("stats"):
                self.input_tokens = as_amount(stats["input_tokens"])
                self.output_tokens = as_amount(stats["output_tokens"])

    def read_exit(self, status: int | None) -> None:
        """Finds a failure's cause. The CLI exits with the low byte of the HTTP status."""
        if self.failure:
            cause = cause_of_status(256 + (status or 0))
            is_login = _NO_LOGIN.search(self.failure.detail)
            self.failure = Failure("login" if is_login else cause, self.failure.detail)
