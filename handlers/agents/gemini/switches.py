"""Switches a skill through `skills.disabled` in Gemini CLI's settings."""

from ..listing import Sighting, Start
from ..settings_edits import JsonWithComments
from ..settings_files import texts
from ..switching import Drafts, Position

_KEYS = ("skills", "disabled")


def switch(start: Start, skill: Sighting, position: Position, drafts: Drafts) -> None:
    user, project = start.home / "settings.json", start.folder / ".gemini/settings.json"
    name = skill.visibility.name or ""
    if position == "off":
        drafts.open(project if skill.project else user, JsonWithComments).add(_KEYS, name)
        return
    for path in (user, project):
        draft = drafts.open(path, JsonWithComments)
        for each in texts(draft.get(_KEYS)):
            if each.lower() == name.lower():
                draft.discard(_KEYS, each)
