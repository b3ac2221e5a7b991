"""OpenCode: how to start it, and how to read its stream."""

import json
import os
import re
from pathlib import Path
from typing import Any

from ...base.files import MB, read_text, write_atomically
from ...platform.sandbox import Sandbox, matching
from ..launch import (
    Invocation,
    Launch,
    Login,
    LoginError,
    read_settings,
    script_commands,
    worded_prompt,
)
from ..settings_files import SettingsFiles, dig, setting, texts
from ..stream import (
    Failure,
    Stream,
    as_amount,
    cause_of_status,
    describe_call,
    describe_denial,
    expect,
)
from . import AGENT, DENIAL_STARTS, data_folder
from .config import Config

SKILLS = f"{AGENT.home}/skills"

_CONFIG = f"{AGENT.home}/opencode.json"
_PROVIDER_SETTINGS = ("provider", "enabled_providers", "disabled_providers")
# A fixture's own settings and plugins would run its programs unasked.
_SWITCHES = ("PROJECT_CONFIG", "EXTERNAL_SKILLS", "CLAUDE_CODE", "AUTOUPDATE", "LSP_DOWNLOAD")
_OWN_SETTINGS = {"share": "disabled", "snapshot": False, "formatter": False, "lsp": False}
# With this lock file, OpenCode does not fetch its plugin library at each start.
_NPM_LOCK = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
_REFERENCE = re.compile(r"\{(env|file):([^}]+)\}")
_PERMISSION = re.compile(r"([^(]*)(?:\((.*)\))?", re.DOTALL)


def login(sandbox: Sandbox) -> Login | None:
    """Returns the login of the provider whose model `prepare` has chosen, or else the first."""
    file = data_folder() / "auth.json"
    logins, model = read_settings(file), read_settings(sandbox.home / _CONFIG).get("model", "")
    provider = model.partition("/")[0] or next(iter(logins), "")
    if provider not in logins:
        return None
    return Login(
        file=file,
        copy=sandbox.home / ".local/share/opencode/auth.json",
        section=provider,
        # A token with no expiry is never renewed, and the CLI needs it whole.
        refresh_key="refresh" if dig(logins, provider, "expires") else "",
        expiry=lambda tokens: tokens["expires"] / 1000,
    )


def model_settings() -> object:
    return _usual_model(_user_settings())


def prepare(invocation: Invocation) -> Launch:
    task, home = invocation.task, invocation.sandbox.home
    user = _user_settings()
    skill = home / SKILLS / task.skill if task.skill else None
    config = {key: _filled_in(user[key]) for key in _PROVIDER_SETTINGS if key in user}
    if model := task.model or _usual_model(user):
        config["model"] = model
    config |= {**_OWN_SETTINGS, "permission": _permission(invocation, skill)}
    write_atomically(home / _CONFIG, json.dumps(config))
    write_atomically(home / AGENT.home / "package-lock.json", json.dumps(_NPM_LOCK))
    (home / AGENT.home / "node_modules").mkdir(exist_ok=True)
    provider = model.partition("/")[0]
    keys = [re.sub(r"\W", "_", provider.upper()) + "_API_KEY"]
    keys += texts(dig(config, "provider", provider, "env"))
    environment = matching(os.environ, (*AGENT.passed_variables, *keys))
    environment |= {f"OPENCODE_DISABLE_{name}": "1" for name in _SWITCHES}
    # Without a title, one more request would be spent on making one up.
    arguments = ["run", "--format=json", "--title=skillwarden"]
    return Launch(arguments, worded_prompt(task, skill), environment)


def _user_settings() -> dict[str, Any]:
    files = SettingsFiles()
    merged = Config(AGENT.current_home(), [], files).merged
    if files.faults:
        raise LoginError(next(iter(files.faults.values())))
    return merged


def _usual_model(user: dict[str, Any]) -> str:
    """Returns the configured model, or else the one that the user chose last, or else ""."""
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    recent = setting(SettingsFiles().json(state / "opencode/model.json"), list, "recent")
    last = "/".join(texts([dig(e, key) for e in recent[:1] for key in ("providerID", "modelID")]))
    return _filled_in(setting(user, str, "model")) or last


def _filled_in(value: Any) -> Any:
    """Replaces {env:NAME} and {file:PATH}, since a run has neither the variables nor the home."""

    def content(reference: re.Match[str]) -> str:
        if reference[1] == "env":
            return os.environ.get(reference[2], "")
        return read_text(AGENT.current_home() / os.path.expanduser(reference[2]), MB).strip()

    if isinstance(value, dict):
        return {key: _filled_in(each) for key, each in value.items()}
    return _REFERENCE.sub(content, value) if isinstance(value, str) else value


def _permission(invocation: Invocation, skill: Path | None) -> dict[str, dict[str, str]]:
    """Returns rules that allow only what the task needs. By default OpenCode allows all."""
    task = invocation.task
    allowed: list[tuple[str, str]] = []
    rules = {"*": {"*": "deny"}}
    if task.purpose != "judge":
        allowed += [(tool, "*") for tool in ("skill", "read", "glob", "grep")]
        outside = [invocation.sandbox.home / SKILLS]
        outside += [path if path.is_dir() else path.parent for path in invocation.readable]
        allowed += [("external_directory", f"{folder}/*") for folder in outside]
    if task.purpose == "work":
        # OpenCode names a file from the top of the repository, or else from the root.
        is_repository = os.path.exists(invocation.sandbox.work / ".git")
        inside = {f"{invocation.sandbox.work}/*".lstrip("/"): "allow"}
        rules["edit"] = {"*": "allow", "../*": "deny"} if is_repository else inside
        commands = ["mkdir", *(script_commands(skill) if skill else ())]
        allowed += [("bash", f"{command} *") for command in commands]
        parts = filter(None, map(_PERMISSION.fullmatch, task.allow))
        allowed += [(each[1], each[2] or "*") for each in parts]
    for tool, pattern in allowed:
        rules.setdefault(tool, {})[pattern] = "allow"
    return rules


class Output(Stream):
    def read(self, kind: str, event: dict[str, Any]) -> None:
        if kind == "text":
            self.text = expect(str, event["part"]["text"])
        elif kind == "tool_use":
            self._read_call(expect(str, event["part"]["tool"]), event["part"]["state"])
        elif kind == "step_finish":
            self._read_step(event["part"])
        elif kind == "error":
            name, data = event["error"]["name"], event["error"].get("data") or {}
            cause = "login" if "Auth" in name else cause_of_status(data.get("statusCode"))
            self.failure = self.failure or Failure(cause, data.get("message") or name)

    def _read_call(self, tool: str, state: dict[str, Any]) -> None:
        self.actions.append(describe_call(tool, state["input"]))
        if tool == "skill":
            self.note_skill(state["input"]["name"])
        if state.get("error", "").startswith(DENIAL_STARTS):
            self.denials.append(describe_denial(tool, state["input"]))

    def _read_step(self, step: dict[str, Any]) -> None:
        # There is no closing event. The run is over when a step ends without calling a tool.
        self.completed = step["reason"] != "tool-calls"
        tokens = step["tokens"]
        read = sum(map(as_amount, [tokens["input"], *tokens["cache"].values()]))
        written = as_amount(tokens["output"]) + as_amount(tokens["reasoning"])
        self.input_tokens = (self.input_tokens or 0) + read
        self.output_tokens = (self.output_tokens or 0) + written
        # A model whose price OpenCode does not know costs 0.
        if cost := as_amount(step["cost"]):
            self.cost_usd = (self.cost_usd or 0) + cost
