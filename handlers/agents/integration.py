"""How an agent runs a hook at its start. An agent's integration.py holds its `INTEGRATION`."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..messages import Message

HOOK_SECONDS = 10


def hook_group(command: str, timeout: int = HOOK_SECONDS) -> dict[str, Any]:
    """Returns an item of `hooks.SessionStart`, in the format that several agents share."""
    return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def hooks_file(command: str, timeout: int = HOOK_SECONDS) -> str:
    return json_file({"hooks": {"SessionStart": [hook_group(command, timeout)]}})


def json_file(content: object) -> str:
    return json.dumps(content, indent=2) + "\n"


def common_output(for_person: str, for_model: str) -> str:
    context = {"hookEventName": "SessionStart", "additionalContext": for_model}
    return json.dumps({"systemMessage": for_person, "hookSpecificOutput": context})


@dataclass(frozen=True, kw_only=True)
class Integration:
    # The file that holds the hook, relative to the agent's home.
    hook_file: str
    # Returns that file's text for a shell command. None means that the file also holds the
    # person's hooks, and takes a `hook_group`.
    hook_text: Callable[[str], str] | None
    # The path and the text of a file without which the agent would not read `hook_file`.
    manifest: tuple[str, str] | None = None
    # Returns what the hook prints, given a line for the person and one for the model.
    output: Callable[[str, str], str] = common_output
    # Returns whether it is this agent that has started a plugin's hook.
    is_running_plugin: Callable[[], bool] = lambda: False
    # Given the agent's home, returns what the person should know once the hook is installed.
    note: Callable[[Path], Message | None] = lambda _: None
