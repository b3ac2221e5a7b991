"""Codex's hook goes into the user's hooks.json, where its trust outlasts an upgrade."""

import os
from pathlib import Path

from ...messages import Message, message
from ..integration import Integration
from ..settings_files import SettingsFiles, setting

_HOOK_FILE = "hooks.json"


def _trust_note(home: Path) -> Message | None:
    files = SettingsFiles()
    groups = setting(files.strict_json(home / _HOOK_FILE), list, "hooks", "SessionStart")
    ours = (number for number, group in enumerate(groups) if "--session-start" in str(group))
    key = f"{_HOOK_FILE}:session_start:{next(ours, 0)}:0"
    trusted = setting(files.toml(home / "config.toml"), dict, "hooks", "state")
    is_trusted = any(each.endswith(f"{home.name}/{key}") for each in trusted)
    return None if is_trusted else message("codex.asks_for_trust")


INTEGRATION = Integration(
    hook_file=_HOOK_FILE,
    hook_text=None,
    is_running_plugin=lambda: "PLUGIN_ROOT" in os.environ and "COPILOT_CLI" not in os.environ,
    note=_trust_note,
)
