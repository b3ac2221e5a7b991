"""Codex: how to start it, and how to read its stream."""

import base64
import json
import os
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import tomli_w

from ...base.errors import WardenError
from ...base.files import MB, read_bytes, write_atomically
from ...base.text import one_line
from ...platform.sandbox import Sandbox, matching
from ..launch import Invocation, Launch, Login, fetch_key, read_settings
from ..settings_files import setting, texts
from ..stream import Failure, Stream, as_amount, cause_of_status, describe_call, expect, json_in
from ..task import FailureCause
from ..transcripts.shell import effects_of
from . import AGENT

SKILLS = ".agents/skills"

_PROVIDER_SETTINGS = (
    *("model", "model_provider", "model_providers", "model_reasoning_effort", "oss_provider"),
    *("openai_base_url", "chatgpt_base_url", "forced_login_method", "forced_chatgpt_workspace_id"),
)
_FEATURES_OFF = (
    *("hooks", "plugins", "remote_plugin", "apps", "daemon_auto_start", "daemon_updates"),
    *("browser_use", "computer_use", "image_generation", "skill_mcp_dependency_install"),
    *("unbounded_connection_retries", "shell_snapshot"),
)
_TOOL_FEATURES = (
    *("shell_tool", "view_image", "multi_agent", "goals", "sleep_tool", "tool_suggest"),
    "code_mode_host",  # which runs the scripts that call tools in code mode
)
_MENTION = re.compile(r"<skill>\s*<name>(.+?)</name>")
_STATUS = re.compile(r"status:? (\d{3})\b")
_USAGE_LIMIT = re.compile(r"usage limit|rate limit|quota exceeded", re.IGNORECASE)
_NO_LOGIN = re.compile(r"(log|sign) ?in again|refresh token|missing environment var", re.IGNORECASE)
_BLOCKED = "Read-only file system|Operation not permitted"
_DENIED = re.compile(
    rf"(?:^|Script error:)\s*patch rejected"
    rf"|(?:exited with code [1-9]|\"exit_code\":[1-9]|^ Script )(?s:.*)(?:{_BLOCKED})"
)


def login(sandbox: Sandbox) -> Login:
    return Login(
        file=AGENT.current_home() / "auth.json",
        copy=sandbox.home / ".codex/auth.json",
        section="tokens",
        refresh_key="refresh_token",
        expiry=_expiry,
        other_keys=("auth_mode", "OPENAI_API_KEY", "last_refresh"),
    )


def model_settings() -> object:
    settings = read_settings(AGENT.current_home() / "config.toml")
    return [settings.get(key) for key in ("model", "model_provider", "model_reasoning_effort")]


def prepare(invocation: Invocation) -> Launch:
    task, home = invocation.task, invocation.sandbox.home
    user_settings = read_settings(AGENT.current_home() / "config.toml")
    config = {key: user_settings[key] for key in _PROVIDER_SETTINGS if key in user_settings}
    environment = matching(os.environ, (*AGENT.passed_variables, *_provider_variables(config)))
    _fetch_provider_key(config, invocation)
    features_off = _FEATURES_OFF + (_TOOL_FEATURES if task.purpose == "judge" else ())
    if setting(user_settings, dict, "features").get("omit_skill_descriptions") is False:
        features_off += ("omit_skill_descriptions",)
    config |= {
        "approval_policy": "never",
        "sandbox_mode": "workspace-write" if task.purpose == "work" else "read-only",
        # The sandbox lies in /tmp, which Codex would otherwise make writable as a whole.
        "sandbox_workspace_write": {"exclude_slash_tmp": True},
        "allow_login_shell": False,  # which would reset PATH
        "skills": {
            "max_context_tokens": 10_000,  # the most it allows; then it cuts descriptions
            "include_instructions": task.purpose != "judge",
        },
        "web_search": "disabled",
        "check_for_update_on_startup": False,
        "analytics": {"enabled": False},
        "feedback": {"enabled": False},
        "features": dict.fromkeys(features_off, False),
    }
    if task.purpose != "work":
        config["agents"] = {"enabled": False}
    write_atomically(home / ".codex/config.toml", tomli_w.dumps(config))
    arguments = ["exec", "--json", "--skip-git-repo-check"]
    prompt = task.prompt
    if task.purpose == "work":
        arguments += [f"--config={each}" for each in task.allow]
        if task.skill and task.invoke:
            prompt = f"[${task.skill}]({home / SKILLS / task.skill}/SKILL.md) {prompt}"
    elif task.purpose == "judge" and task.schema:
        write_atomically(home / "schema.json", json.dumps(task.schema))
        arguments += ["--output-schema", str(home / "schema.json")]
    if task.model:
        arguments.append(f"--model={task.model}")
    return Launch(arguments, prompt, environment)


def _expiry(tokens: dict[str, Any]) -> float:
    claims = tokens["access_token"].split(".")[1]
    return json.loads(base64.urlsafe_b64decode(claims + "=="))["exp"]


def _provider_variables(config: dict[str, Any]) -> list[str]:
    provider = setting(config, dict, "model_providers", setting(config, str, "model_provider"))
    return texts([provider.get("env_key"), *setting(provider, dict, "env_http_headers").values()])


def _fetch_provider_key(config: dict[str, Any], invocation: Invocation) -> None:
    """Runs the provider's key command now, since it would find no home in the sandbox."""
    try:
        auth = config["model_providers"][config["model_provider"]]["auth"]
        command = shlex.join([os.path.expanduser(auth["command"]), *auth.get("args", [])])
        folder = AGENT.current_home() / os.path.expanduser(auth.pop("cwd", ""))
    except (KeyError, TypeError, AttributeError):
        return
    key_file = invocation.sandbox.home / ".codex/key"
    write_atomically(key_file, fetch_key(f"cd {shlex.quote(str(folder))} && {command}", invocation))
    auth.update(command="cat", args=[str(key_file)])


def _cause(message: str) -> FailureCause:
    if status := _STATUS.search(message):
        return cause_of_status(int(status[1]))
    if _USAGE_LIMIT.search(message):
        return "rate_limit"
    return "login" if _NO_LOGIN.search(message) else "api"


class Output(Stream):
    def __init__(self) -> None:
        super().__init__()
        self._items_seen: set[str] = set()
        self._denied: dict[str, str] = {}  # by the call's id

    def read(self, kind: str, event: dict[str, Any]) -> None:
        if kind in ("item.started", "item.completed"):
            self._read_item(event["item"])
        elif kind == "error":
            message = re.sub(r"^Reconnecting.*?\((.*)\)$", r"\1", event["message"])
            self.note_refusal(_cause(message), message)
        elif kind == "turn.failed":
            message = event["error"]["message"]
            self.failure = Failure(_cause(message), message)
        elif kind == "turn.completed":
            self.completed = True
            self.input_tokens = as_amount(event["usage"]["input_tokens"])
            self.output_tokens = as_amount(event["usage"]["output_tokens"])

    def _read_item(self, item: dict[str, Any]) -> None:
        kind = expect(str, item["type"])
        if kind == "error":  # a mere warning
            return
        self.note_answer()
        if kind == "agent_message":
            self.text = expect(str, item["text"])
        elif kind not in ("reasoning", "todo_list"):
            keys = ("command", "changes", "tool", "arguments", "query", "prompt")
            action = describe_call(kind, [item.get(key) for key in keys])
            if item["id"] not in self._items_seen:
                self._items_seen.add(item["id"])
                self.actions.append(action)
            if kind == "command_execution":
                self._note_reads(expect(str, item["command"]), "/")

    def _note_reads(self, command: str | list[str], cwd: str) -> None:
        """Notes each skill whose file the command reads, since Codex has no skill tool."""
        for folder in map(Path, effects_of(command, cwd, home="/").read):
            if "skills" in folder.parent.parts:
                self.note_skill(folder.name)

    def read_leftovers(self, home: Path) -> None:
        """Reads the session's file, the only place that shows a refused call or a $NAME."""
        calls: dict[str, str] = {}
        for path in sorted(home.glob(".codex/sessions/*/*/*/*.jsonl")):
            with suppress(WardenError):
                for line in read_bytes(path, 64 * MB).splitlines():
                    with suppress(ValueError, LookupError, TypeError, AttributeError):
                        self._read_recorded(json.loads(line)["payload"], calls)
        self.denials = [one_line(each, 200) for each in self._denied.values()]
        if len(calls) > len(self.actions):
            self.actions = list(calls.values())

    def _read_recorded(self, item: dict[str, Any], calls: dict[str, str]) -> None:
        if item["type"] in ("function_call", "custom_tool_call"):
            arguments = item.get("input") or json_in(item["arguments"])
            calls[item["call_id"]] = describe_call(item["name"], arguments)
            # The stream does not tell the folder in which a command ran.
            if isinstance(arguments, dict) and (folder := arguments.get("workdir")):
                self._note_reads(arguments.get("cmd") or arguments["command"], folder)
        elif item["type"].endswith("_call_output") and _DENIED.search(
            describe_call("", item["output"])
        ):
            self._denied.setdefault(item["call_id"], calls[item["call_id"]])
        elif item["type"] == "item_completed" and item["item"]["type"] == "CommandExecution":
            self._read_command(item["item"], calls)
        elif item.get("role") == "user" and (named := _MENTION.match(item["content"][0]["text"])):
            self.note_skill(named[1])

    def _read_command(self, run: dict[str, Any], calls: dict[str, str]) -> None:
        """Reads a command that a script ran, which is how a model in code mode runs them all."""
        if run["id"] not in calls:
            self._note_reads(run["command"], unquote(run["cwd"].removeprefix("file://")))
            if run["exit_code"] and re.search(_BLOCKED, run["aggregated_output"]):
                self._denied[[*calls][-1]] = run["command"][-1]
