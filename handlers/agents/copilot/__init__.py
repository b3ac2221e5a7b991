"""Copilot CLI."""

from ..agent import SHARED_FOLDER, Agent

AGENT = Agent(
    name="copilot",
    title="Copilot CLI",
    home=".copilot",
    home_variable="COPILOT_HOME",
    project_folders=(".github", SHARED_FOLDER, ".claude"),
    has_driver=True,
    passed_variables=(
        *("COPILOT_PROVIDER_*", "COPILOT_MODEL", "COPILOT_OFFLINE", "COPILOT_GITHUB_TOKEN"),
        *("COPILOT_GH_HOST", "GH_TOKEN", "GITHUB_TOKEN", "GH_HOST"),
    ),
    setting_variables=(
        *("COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_TYPE", "COPILOT_PROVIDER_WIRE_*"),
        *("COPILOT_PROVIDER_MODEL_ID", "COPILOT_MODEL", "COPILOT_OFFLINE", "*GH_HOST"),
    ),
    is_default=True,
    is_assumed=True,
)
