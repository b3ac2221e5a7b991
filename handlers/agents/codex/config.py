"""What the user's config.toml tells Codex about skills. A project's can only switch plugins."""

import os
from pathlib import Path
from typing import Any

from ...base.text import short_path
from ...messages import Message, message
from ...skills.folders import SKILL_FILE
from ..listing import Start, Visibility
from ..refusals import switched_off, withheld
from ..settings_files import setting, texts
from .budget import DEFAULT_TOKENS, MOST_TOKENS


class Config:
    def __init__(self, path: Path, content: dict[str, Any], start: Start) -> None:
        self.path = path
        self._files = start.files
        skills = setting(content, dict, "skills")
        features = setting(content, dict, "features")
        self.markers = texts(content.get("project_root_markers", ".git"))
        self.lists_skills = skills.get("include_instructions") is not False
        self.lists_bundled = setting(skills, dict, "bundled").get("enabled") is not False
        self.lists_descriptions = features.get("omit_skill_descriptions") is False
        tokens = setting(skills, int, "max_context_tokens")
        self.tokens = min(tokens, MOST_TOKENS) if tokens > 0 else DEFAULT_TOKENS
        # For each name or real path, the position of its last entry and what that says.
        self._switches: dict[str | Path, tuple[int, bool]] = {}
        for position, entry in enumerate(setting(skills, list, "config")):
            if target := self.target_of(entry):
                self._switches[target] = position, entry.get("enabled") is not False

    def target_of(self, entry: object) -> str | Path | None:
        """Returns the name or the real file in an entry. Codex ignores an entry that has both."""
        names = texts(setting(entry, str, "name").strip())
        targets = [*names, *map(self._resolve, texts(setting(entry, str, "path")))]
        return targets[0] if len(targets) == 1 else None

    def refusal_to_list(self, name: str, folder: Path) -> Visibility | None:
        if not self.lists_skills:
            return withheld("disabled", "codex.all_off", path=self.path)
        targets = (name, self._files.real(folder) / SKILL_FILE)
        _, is_enabled = max(self._switches.get(target, (-1, True)) for target in targets)
        return None if is_enabled else switched_off("codex.switched_off", folder, self.path)

    def how_to_list_descriptions(self) -> Message | None:
        fix = message("codex.list_descriptions", path=short_path(self.path))
        return None if self.lists_descriptions else fix

    def _resolve(self, file: str) -> Path:
        return self._files.real(self.path.parent / os.path.expanduser(file))
