"""OpenCode."""

from ..agent import SHARED_FOLDER, Agent

AGENT = Agent(
    name="opencode",
    title="OpenCode",
    home=".config/opencode",
    home_variable="XDG_CONFIG_HOME",
    variable_names_parent=True,
    project_folders=(".opencode", ".claude", SHARED_FOLDER),
    setting_variables=(
        *("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_DISABLE_*", "OPENCODE_PERMISSION"),
        *("OPENCODE_DB", "XDG_DATA_HOME"),
    ),
    login_path=".local/share/opencode/auth.json",
    quirks=("ignores_manual_key",),
)
