"""Switches a skill in the user's config.toml, the only file in which Codex heeds that."""

from ...skills.folders import SKILL_FILE
from ..listing import Sighting, Start
from ..settings_files import setting
from ..switching import Drafts, Position
from ..toml_edits import Toml
from .config import Config

_KEYS = ("skills", "config")


def switch(start: Start, skill: Sighting, position: Position, drafts: Drafts) -> None:
    draft = drafts.open(start.home / "config.toml", Toml)
    name, file = skill.visibility.name or "", start.files.real(skill.folder) / SKILL_FILE
    config, entries = Config(draft.path, draft.value, start), setting(draft.value, list, *_KEYS)
    # The path of a plugin's skill changes with each version, and a name would hide namesakes.
    own = {"name": name} if skill.plugin else {"path": str(file)}
    if position == "on":
        for entry in entries:
            if config.target_of(entry) in (name, file) and entry.get("enabled") is False:
                draft.discard(_KEYS, entry)
    else:
        # The last entry wins.
        draft.discard(_KEYS, own | {"enabled": False})
        draft.add(_KEYS, own | {"enabled": False})
