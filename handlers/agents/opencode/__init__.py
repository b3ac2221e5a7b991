"""OpenCode."""

import os
from pathlib import Path

from ..agent import SHARED_FOLDER, Agent

AGENT = Agent(
    name="opencode",
    title="OpenCode",
    home=".config/opencode",
    home_variable="XDG_CONFIG_HOME",
    variable_names_parent=True,
    project_folders=(".opencode", ".claude", SHARED_FOLDER),
    has_driver=True,
    passed_variables=(
        *("OPENCODE_API_KEY", "OPENCODE_DISABLE_*", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"),
        *("OPENROUTER_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
    ),
    setting_variables=(
        *("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_DISABLE_*", "OPENCODE_PERMISSION"),
        *("OPENCODE_DB", "XDG_DATA_HOME"),
    ),
    login_path=".local/share/opencode/auth.json",
    quirks=("ignores_manual_key", "records_no_listing"),
)

# How the error of a tool call begins if the person, or one of their rules, refused the call.
DENIAL_STARTS = ("The user rejected permission", "The user has specified a rule")


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")
