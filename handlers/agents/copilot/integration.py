"""Copilot CLI runs the hooks of every file in its hooks folder."""

import json
import os

from ..integration import HOOK_SECONDS, Integration, json_file


def _hook_text(command: str) -> str:
    hook = {"type": "command", "bash": command, "timeoutSec": HOOK_SECONDS}
    return json_file({"version": 1, "hooks": {"sessionStart": [hook]}})


def _output(for_person: str, for_model: str) -> str:
    lines = {"type": "progress", "message": for_person}, {"additionalContext": for_model}
    return "\n".join(map(json.dumps, lines))


INTEGRATION = Integration(
    hook_file="hooks/skillwarden.json",
    hook_text=_hook_text,
    output=_output,
    is_running_plugin=lambda: "COPILOT_CLI" in os.environ and "PLUGIN_ROOT" in os.environ,
)
