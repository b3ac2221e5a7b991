"""Switches a skill through `permission.skill` in OpenCode's settings."""

from pathlib import Path

from ..listing import Sighting, Start
from ..settings_edits import JsonWithComments
from ..settings_files import SettingsFiles, dig
from ..switching import Drafts, Position
from .config import OWN_FOLDER, Config, settings_file
from .loader import folders_upward

_KEYS = ("permission", "skill")


def switch(start: Start, skill: Sighting, position: Position, drafts: Drafts) -> None:
    def config() -> Config:
        return Config(start.home, folders_upward(start.folder), SettingsFiles(start.planned))

    name, project = skill.visibility.name or "", skill.project
    own = settings_file(project / OWN_FOLDER, project) if project else settings_file(start.home)
    if position == "on":
        while (denial := config().denial(name)) and isinstance(denial[1], Path):
            draft = drafts.open(denial[1], JsonWithComments)
            if draft.get([*_KEYS, name]) != "deny":
                break
            draft.remove([*_KEYS, name])
        if not denial:
            return
    draft, merged = drafts.open(own, JsonWithComments), config().merged
    # One word stands for every tool or skill, and must go on holding for the others.
    if isinstance(word := draft.get(_KEYS[:1]), str):
        draft.set(_KEYS[:1], {"*": word})
    if isinstance(word := draft.get(_KEYS) or dig(merged, *_KEYS), str):
        draft.set(_KEYS, {"*": word})
    # The last match wins.
    draft.remove([*_KEYS, name], prune=False)
    draft.set([*_KEYS, name], "allow" if position == "on" else "deny")
