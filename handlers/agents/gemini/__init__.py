"""Gemini CLI."""

from ..agent import SHARED_FOLDER, Agent

AGENT = Agent(
    name="gemini",
    title="Gemini CLI",
    home=".gemini",
    home_variable="GEMINI_CLI_HOME",
    variable_names_parent=True,
    project_folders=(".gemini", SHARED_FOLDER),
    has_driver=True,
    passed_variables=(
        *("GEMINI_API_KEY*", "GEMINI_MODEL", "GEMINI_CLI_CUSTOM_HEADERS", "GOOGLE_API_KEY"),
        *("GOOGLE_*_BASE_URL", "GOOGLE_GENAI_*", "GOOGLE_CLOUD_PROJECT*", "GOOGLE_CLOUD_LOCATION"),
        "GOOGLE_APPLICATION_CREDENTIALS",
    ),
    setting_variables=(
        *("GEMINI_MODEL", "GEMINI_CLI_TRUST*", "GEMINI_RESTRICTED_MODE"),
        *("GOOGLE_*_BASE_URL", "GOOGLE_GENAI_*", "GOOGLE_CLOUD_PROJECT*", "GOOGLE_CLOUD_LOCATION"),
    ),
    login_path=".gemini/oauth_creds",
    quirks=("ignores_manual_key", "records_no_listing"),
)
