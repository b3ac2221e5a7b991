"""Switches a skill through `disabledSkills` in Copilot CLI's settings."""

from ..listing import Sighting, Start
from ..settings_edits import JsonWithComments
from ..switching import Drafts, Position
from .roots import local_settings

_KEYS = ("disabledSkills",)


def switch(start: Start, skill: Sighting, position: Position, drafts: Drafts) -> None:
    user, local = start.home / "settings.json", local_settings(start)
    bare = (skill.visibility.name or "").removeprefix(f"{skill.plugin}:")
    name = f"{skill.plugin}:{bare}" if skill.plugin else bare
    if position == "off":
        drafts.open(local if skill.project else user, JsonWithComments).add(_KEYS, name)
        return
    for path in (user, local):
        for each in (name, bare):
            drafts.open(path, JsonWithComments).discard(_KEYS, each)
