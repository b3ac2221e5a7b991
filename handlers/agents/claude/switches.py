"""Switches a skill, or a whole plugin, in Claude Code's settings."""

from pathlib import Path

from ..listing import Sighting, Start
from ..settings_edits import StrictJson
from ..switching import Drafts, Position
from .settings import LOCAL_FILE, Settings


def switch(start: Start, skill: Sighting, position: Position, drafts: Drafts) -> None:
    user, settings = start.home / "settings.json", Settings(start)
    # Only the file at the repository's root also holds in the folders below.
    root = None if settings.git_root == Path.home() else settings.git_root
    local = (root or start.folder) / LOCAL_FILE
    keys, value = ("skillOverrides", skill.visibility.name or ""), position
    own = local if skill.project else user
    if skill.plugin_key:
        keys, value = ("enabledPlugins", skill.plugin_key), position == "on"
        # A plugin that only a project has is no matter for the other projects.
        if settings.find(*keys)[1] and drafts.open(user, StrictJson).get(keys) is None:
            own = local

    # The files of a project outrank the user's, so they may need an entry as well.
    for path in dict.fromkeys([own, local, start.folder / LOCAL_FILE]):
        draft = drafts.open(path, StrictJson)
        if value != "on":
            draft.set(keys, value)
        elif draft.get(keys) != "on":
            draft.remove(keys)
            if path != user and Settings(start).find(*keys)[0] not in (None, "on"):
                draft.set(keys, "on")
        if Settings(start).find(*keys)[0] in (None, value):
            return
