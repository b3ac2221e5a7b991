"""Claude Code."""

from ..agent import Agent

AGENT = Agent(
    name="claude",
    title="Claude Code",
    home=".claude",
    home_variable="CLAUDE_CONFIG_DIR",
    project_folders=(".claude",),
    has_driver=True,
    passed_variables=(
        *("ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*_AUTH"),
        *("CLAUDE_CODE_CLIENT_*", "CLAUDE_CODE_DISABLE_*", "CLAUDE_CODE_MAX_*", "API_TIMEOUT_MS"),
        *("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_PROMPT_CACHING"),
    ),
    setting_variables=(
        *("ANTHROPIC_*BASE_URL", "ANTHROPIC_*MODEL", "ANTHROPIC_VERTEX_PROJECT_ID"),
        *("CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*_AUTH", "CLAUDE_CODE_DISABLE_*"),
        *("CLAUDE_CODE_MAX_*", "CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY"),
        *("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_PROMPT_CACHING"),
        *("API_TIMEOUT_MS", "AWS_REGION", "AWS_PROFILE", "AWS_CA_BUNDLE", "CLOUD_ML_REGION"),
    ),
    file_variables=("CLAUDE_CODE_CLIENT_*",),
    login_path=".claude/.credentials",
    quirks=(
        *("cuts_at_dashes", "runs_commands", "prefers_personal"),
        *("fills_variables", "refuses_manual_calls", "switches_whole_plugins"),
    ),
    is_default_runner=True,
    is_assumed=True,
)
