"""Copilot CLI: how to start it, and how to read its stream."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.errors import WardenError
from ...base.files import write_atomically
from ...platform.installation import interpreters
from ...platform.sandbox import Sandbox, matching
from ..launch import (
    Invocation,
    Launch,
    fetch_key,
    read_settings,
    scripts,
    worded_prompt,
)
from ..stream import Failure, Stream, cause_of_status, describe_call, describe_denial, expect
from ..task import FailureCause
from . import AGENT

SKILLS = ".copilot/skills"

_USAGE_FILE = "usage.json"
_CREDITS_PER_USD = 100
_LOWEST_CREDIT_LIMIT = 30
# Versions differ between snake case and camel case.
_LOGIN_KEY = re.compile(r"token|logged_?in|^model$", re.IGNORECASE)
_CAUSES: dict[str, FailureCause] = {
    "authentication": "login",
    "authorization": "login",
    "rate_limit": "rate_limit",
    "quota": "rate_limit",
}


def login(sandbox: Sandbox) -> None:
    """Returns no login to lend: the token is never renewed, so `prepare` copies it."""


def model_settings() -> object:
    files = (AGENT.current_home() / name for name in ("config.json", "settings.json"))
    variables = matching(os.environ, ("COPILOT_*MODEL*",))
    return [*(read_settings(file).get("model") for file in files), sorted(variables.items())]


def prepare(invocation: Invocation) -> Launch:
    task, sandbox = invocation.task, invocation.sandbox
    for name, more in (("config.json", {}), ("settings.json", {"disableAllHooks": True})):
        user_settings = read_settings(AGENT.current_home() / name)
        kept = {key: value for key, value in user_settings.items() if _LOGIN_KEY.search(key)}
        write_atomically(sandbox.home / ".copilot" / name, json.dumps(kept | more))
    # Past its usual budget, Copilot lists skills without their descriptions.
    environment = {**matching(os.environ, AGENT.passed_variables), "SKILL_CHAR_BUDGET": "1000000"}
    if command := environment.pop("COPILOT_PROVIDER_API_KEY_COMMAND", None):
        environment["COPILOT_PROVIDER_API_KEY"] = fetch_key(command, invocation)
    arguments = ["--output-format", "json", "--no-auto-update", "--disable-client-telemetry"]
    arguments += ["--disable-builtin-mcps", "--no-ask-user", "--no-remote-export"]
    arguments.append(f"--usage-output-file={sandbox.home / _USAGE_FILE}")
    skill = sandbox.home / SKILLS / task.skill if task.skill else None
    if task.purpose == "work":
        allowed = [f"write({sandbox.work}/**)", "shell(mkdir)", *task.allow]
        arguments += [f"--add-dir={path}" for path in invocation.readable if path.is_dir()]
        if skill:
            arguments.append(f"--add-dir={skill}")
            # Copilot matches a program but not its arguments, so an interpreter cannot be narrowed.
            allowed += [f"shell({path}:*)" for path in scripts(skill) if _make_runnable(path)]
        arguments += [f"--allow-tool={permission}" for permission in allowed]
    elif task.purpose == "trigger":
        arguments.append("--available-tools=skill,view,glob,grep,rg")
    else:
        # An empty list would mean every tool.
        arguments += ["--available-tools=none", "--no-custom-instructions"]
    if task.model:
        arguments.append(f"--model={task.model}")
    if task.max_cost_usd is not None:
        credits = max(_LOWEST_CREDIT_LIMIT, int(task.max_cost_usd * _CREDITS_PER_USD))
        arguments.append(f"--max-ai-credits={credits}")
    advice = "Start an executable one directly, with no interpreter."
    return Launch(arguments, worded_prompt(task, skill, advice), environment)


def _make_runnable(file: Path) -> bool:
    if file.resolve() == file and interpreters(file, os.defpath):
        file.chmod(0o700)
    return os.access(file, os.X_OK)


class Output(Stream):
    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[str, str] = {}

    def read(self, kind: str, event: dict[str, Any]) -> None:
        data = event.get("data") or {}
        if kind == "session.skills_loaded":
            keys = ("name", "commandName")
            self.skills_listed = [each[key] for each in data["skills"] for key in keys]
        elif kind == "assistant.message":
            self.note_answer()
            self.text = expect(str, data["content"] or self.text)
        elif kind == "tool.execution_start":
            tool, arguments = expect(str, data["toolName"]), data.get("arguments")
            self.actions.append(describe_call(tool, arguments))
            self._calls[data["toolCallId"]] = describe_denial(tool, arguments)
            if tool == "skill":
                self.note_skill(data["arguments"]["skill"])
        elif kind == "tool.execution_complete":
            call = self._calls.pop(data["toolCallId"])
            if not data["success"] and data["error"].get("code") == "denied":
                self.denials.append(call)
        elif kind == "model.call_failure":
            status = data.get("statusCode")  # none where the connection failed
            self.note_refusal(cause_of_status(status), f"HTTP {status}")
        elif kind == "session.error":
            self.failure = Failure(_CAUSES.get(data["errorType"], "api"), data["message"])
        elif kind == "result":
            self.completed = event["exitCode"] == 0

    def read_leftovers(self, home: Path) -> None:
        with suppress(WardenError, LookupError, TypeError, AttributeError):
            models = read_settings(home / _USAGE_FILE)["modelMetrics"].values()
            self.input_tokens = sum(each["usage"]["inputTokens"] for each in models)
            self.output_tokens = sum(each["usage"]["outputTokens"] for each in models)
