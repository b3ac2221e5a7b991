"""Codex."""

from ..agent import SHARED_FOLDER, Agent

AGENT = Agent(
    name="codex",
    title="Codex",
    home=".codex",
    home_variable="CODEX_HOME",
    project_folders=(SHARED_FOLDER, ".codex"),
    has_driver=True,
    passed_variables=("OPENAI_*", "CODEX_API_KEY", "CODEX_CA_CERTIFICATE"),
    setting_variables=("OPENAI_BASE_URL", "CODEX_CA_CERTIFICATE"),
    file_variables=("CODEX_CA_CERTIFICATE",),
    login_path=".codex/auth.json",
    manual_marker=("agents/openai.yaml", r"(?m)^\s{0,8}allow_implicit_invocation: *false"),
    quirks=("ignores_manual_key",),
    is_assumed=True,
)
