"""Claude Code loads a plugin that lies in its skills folder, so no setting has to change."""

import os
from pathlib import Path

from ...messages import Message, message
from ..integration import Integration, hooks_file, json_file
from ..settings_files import SettingsFiles, dig, texts

# Apart from the skill, which stays one folder for all agents.
_PLUGIN = "skillwarden-hook"


def _sandbox_note(home: Path) -> Message | None:
    """Returns a note that names the sandbox's setting, which only the person may change."""
    sandbox = SettingsFiles().strict_json(home / "settings.json").get("sandbox")
    excluded = texts(dig(sandbox, "excludedCommands"))
    if dig(sandbox, "enabled") and not any(each.startswith("skillwarden") for each in excluded):
        return message("claude.sandbox_is_on")
    return None


INTEGRATION = Integration(
    hook_file=f"skills/{_PLUGIN}/hooks/hooks.json",
    hook_text=hooks_file,
    manifest=(f"skills/{_PLUGIN}/.claude-plugin/plugin.json", json_file({"name": _PLUGIN})),
    # The other variable shows another agent, which Claude Code may have started.
    is_running_plugin=lambda: "CLAUDECODE" in os.environ and "PLUGIN_ROOT" not in os.environ,
    note=_sandbox_note,
)
