"""Claude Code: how to start it, and how to read its stream."""

import json
import os
import re
from pathlib import Path
from typing import Any

from ...base.files import MB, read_bytes, write_atomically
from ...platform.sandbox import Sandbox, matching
from ..launch import (
    Invocation,
    Launch,
    Login,
    read_settings,
    script_commands,
    scripts_hint,
)
from ..stream import (
    Failure,
    Stream,
    as_amount,
    cause_of_status,
    describe_call,
    describe_denial,
    expect,
)
from ..task import FailureCause
from . import AGENT
from .clouds import lend_aws, lend_google, replayed

SKILLS = ".claude/skills"

_CLOUD_VARIABLES = {
    "CLAUDE_CODE_USE_BEDROCK": ("AWS_*",),
    "CLAUDE_CODE_USE_VERTEX": ("CLOUD_ML_REGION", "VERTEX_REGION_*", "GOOGLE_*", "GCLOUD_PROJECT"),
}
# These would lead the run back to the user's own files.
_DROPPED_FROM_SETTINGS = ("CLAUDE_CONFIG_DIR", "XDG_*")
_TRIGGER_TURNS = 6
_LONGEST_WAIT_MS = 30_000
_CAUSES: dict[str, FailureCause] = {"authentication_failed": "login", "rate_limit": "rate_limit"}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def login(sandbox: Sandbox) -> Login:
    return Login(
        file=AGENT.current_home() / ".credentials.json",
        copy=sandbox.home / ".claude/.credentials.json",
        section="claudeAiOauth",
        refresh_key="refreshToken",
        expiry=lambda tokens: tokens["expiresAt"] / 1000,
        own_lock=AGENT.current_home() / ".oauth_refresh.lock",
    )


def model_settings() -> object:
    settings = read_settings(AGENT.current_home() / "settings.json")
    variables = matching(_environment(settings.get("env")), ("*_MODEL", "CLAUDE_CODE_USE_*"))
    return [settings.get("model"), settings.get("modelOverrides"), sorted(variables.items())]


def prepare(invocation: Invocation) -> Launch:
    task, home = invocation.task, invocation.sandbox.home
    user_settings = read_settings(AGENT.current_home() / "settings.json")
    settings = {
        key: user_settings[key] for key in ("model", "modelOverrides") if key in user_settings
    }
    settings["disableAllHooks"] = True
    if helper := user_settings.get("apiKeyHelper"):
        settings["apiKeyHelper"] = replayed(helper, invocation)
    environment = _environment(user_settings.get("env"))
    if _is_on(environment, "CLAUDE_CODE_USE_BEDROCK"):
        lend_aws(environment, invocation)
        if export := user_settings.get("awsCredentialExport"):
            settings["awsCredentialExport"] = replayed(export, invocation)
    if _is_on(environment, "CLAUDE_CODE_USE_VERTEX"):
        lend_google(environment)
    # "user" is the sandbox's own home. It leaves out the settings and hooks that a fixture brings.
    arguments = ["-p", "--output-format", "stream-json", "--verbose", "--setting-sources", "user"]
    arguments += ["--strict-mcp-config", "--no-session-persistence"]
    allowed = ["Skill", f"Read(/{home / SKILLS}/**)"]
    # A leading slash would make the text a command.
    prompt = f" {task.prompt}" if task.prompt.startswith("/") else task.prompt
    if task.purpose == "work":
        arguments += ["--permission-mode", "acceptEdits"]
        allowed += [
            f"Read(/{path}{'/**' if path.is_dir() else ''})" for path in invocation.readable
        ]
        allowed += task.allow
        if task.skill:
            skill = home / SKILLS / task.skill
            allowed += [f"Bash({command}:*)" for command in script_commands(skill)]
            arguments += ["--append-system-prompt", scripts_hint(skill)]
            if task.invoke:
                prompt = f"/{task.skill} {task.prompt}"
    elif task.purpose == "trigger":
        arguments += ["--permission-mode", "dontAsk", "--tools=Skill,Read,Glob,Grep"]
        arguments += ["--max-turns", str(_TRIGGER_TURNS)]
    else:
        arguments += ["--permission-mode", "dontAsk", "--tools=", "--disable-slash-commands"]
        arguments += ["--json-schema", json.dumps(task.schema or {"type": "object"})]
    if task.model:
        arguments.append(f"--model={task.model}")
    if task.max_cost_usd is not None:
        arguments.append(f"--max-budget-usd={task.max_cost_usd}")
    settings["permissions"] = {"allow": allowed}
    write_atomically(home / ".claude/settings.json", json.dumps(settings))
    _copy_console_key(home)
    if task.skill:
        _make_invocable(home / SKILLS / task.skill / "SKILL.md")
    return Launch(arguments, prompt, environment)


def _copy_console_key(home: Path) -> None:
    state = read_settings((AGENT.moved_home() or Path.home()) / ".claude.json")
    if kept := {key: state[key] for key in ("primaryApiKey", "oauthAccount") if key in state}:
        write_atomically(home / ".claude.json", json.dumps(kept))


def _make_invocable(skill_file: Path) -> None:
    """Drops `user-invocable` from the staged copy, as false disables /NAME and hides its load."""
    content = read_bytes(skill_file, 16 * MB)
    edited = re.sub(rb"(?m)^user-invocable:.*\n", b"", content, count=1)
    if edited != content and skill_file.resolve() == skill_file:
        write_atomically(skill_file, edited)


def _is_on(environment: dict[str, str], switch: str) -> bool:
    return environment.get(switch, "").lower() in ("1", "true", "yes", "on")


def _environment(from_settings: Any) -> dict[str, str]:
    environment = {"CLAUDE_CODE_MAX_RETRIES": "5", **matching(os.environ, AGENT.passed_variables)}
    if isinstance(from_settings, dict):
        dropped = matching(from_settings, _DROPPED_FROM_SETTINGS)
        environment |= {
            key: str(value) for key, value in from_settings.items() if key not in dropped
        }
    for switch, patterns in _CLOUD_VARIABLES.items():
        if _is_on(environment, switch):
            environment = matching(os.environ, patterns) | environment
    # Past its usual budget, Claude Code lists skills without their descriptions.
    return environment | {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "1000000", "DISABLE_AUTOUPDATER": "1"}


class Output(Stream):
    def __init__(self) -> None:
        super().__init__()
        self._structured: Any = None
        self._api_cause: FailureCause = "api"
        self._usage_by_message: dict[str, dict[str, int]] = {}

    def read(self, kind: str, event: dict[str, Any]) -> None:
        if kind == "assistant":
            self._read_assistant(event)
        elif kind == "result":
            self._read_result(event)
        elif kind == "system" and event["subtype"] == "init":
            self.skills_listed = expect(list, event["skills"])
        elif kind == "system" and event["subtype"] == "api_retry":
            cause = cause_of_status(event["error_status"])
            detail = f"HTTP {event['error_status']}"
            self.note_refusal(cause, detail)
            if cause == "rate_limit" and event["retry_delay_ms"] > _LONGEST_WAIT_MS:
                self.give_up(cause, detail)

    def structured_answer(self) -> Any:
        """Returns the answer that Claude Code checked against the schema, never JSON in prose."""
        return self._structured

    def _read_assistant(self, event: dict[str, Any]) -> None:
        if error := event.get("error"):
            self._api_cause = _CAUSES.get(error, "api")
            return
        self.note_answer()
        message = event["message"]
        for block in expect(list, message["content"]):
            if expect(str, block["type"]) == "text":
                self.text = expect(str, block["text"])
            elif block["type"] == "tool_use":
                self.actions.append(describe_call(expect(str, block["name"]), block["input"]))
                # The choice is what counts, even when the skill then fails to load.
                if block["name"] == "Skill":
                    self.note_skill(block["input"]["skill"].removeprefix("/"))
        # A run that is stopped early has no result to give the totals.
        self._usage_by_message[message["id"]] = message["usage"]
        self._count(*self._usage_by_message.values())

    def _read_result(self, event: dict[str, Any]) -> None:
        if event["is_error"]:
            # An API failure has the subtype "success".
            subtype = event.get("subtype", "")
            cause = self._api_cause
            if subtype.startswith("error_max_"):
                cause = "limit"
            elif subtype == "error_during_execution":
                cause = "crash"
            detail = event.get("result") or "; ".join(event.get("errors") or [subtype])
            self.failure = Failure(cause, detail)
            self.out_of_turns = subtype == "error_max_turns"
        else:
            self.completed = True
            self.text = expect(str, event["result"]) or self.text
        self._structured = event.get("structured_output")
        self.cost_usd = as_amount(event["total_cost_usd"])
        for denial in expect(list, event["permission_denials"]):
            self.denials.append(describe_denial(denial["tool_name"], denial["tool_input"]))
        self._count(event["usage"])

    def _count(self, *usages: dict[str, int]) -> None:
        self.input_tokens = as_amount(
            sum(usage.get(key) or 0 for usage in usages for key in _INPUT_COUNTS)
        )
        self.output_tokens = as_amount(sum(usage.get("output_tokens") or 0 for usage in usages))
