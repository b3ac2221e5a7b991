"""Gemini CLI loads an extension that lies in its folder, so no setting has to change."""

from ..integration import HOOK_SECONDS, Integration, hooks_file, json_file

_FOLDER = "extensions/skillwarden-hook"
_MANIFEST = {"name": "skillwarden-hook", "version": "1.0.0"}

INTEGRATION = Integration(
    hook_file=f"{_FOLDER}/hooks/hooks.json",
    # Its time limit is in milliseconds.
    hook_text=lambda command: hooks_file(command, HOOK_SECONDS * 1000),
    manifest=(f"{_FOLDER}/gemini-extension.json", json_file(_MANIFEST)),
)
