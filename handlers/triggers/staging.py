"""Lays a roster out in a fresh home, so that the agent lists there what the roster holds."""

import json
import re
import shutil
from pathlib import Path

from ..agents.skill_files import SkillFiles
from ..skills.folders import SKILL_FILE
from .roster import Roster


def staged_names(roster: Roster) -> dict[str, str]:
    """The folder to stage each skill in. It is the skill's name, as agents go by either."""
    return {
        name: name if re.fullmatch(r"\w[\w.:-]{0,127}", name) else folder.name
        for name, folder in roster.folders.items()
    }


def stage(roster: Roster, root: Path) -> None:
    """SKILL.md alone: it is all that the choice rests on, and the eval sets stay unseen."""
    names = staged_names(roster)
    for each in roster.listed:
        source, staged = roster.folders[each.name], root / names[each.name]
        if staged.exists():
            continue
        staged.mkdir()
        if each.name not in roster.altered:
            shutil.copyfile(source / SKILL_FILE, staged / SKILL_FILE)
            continue
        # An agent refuses or fills in an empty description. The name tells its model nothing new.
        name, text = _scalar(each.name), _scalar(each.description or each.name)
        body = SkillFiles().read(source).front.body
        page = f"---\nname: {name}\ndescription: {text}\n---\n{body}"
        (staged / SKILL_FILE).write_bytes(page.encode(errors="replace"))


def _scalar(text: str) -> str:
    """Three dashes would end the frontmatter for some agents."""
    return json.dumps(text, ensure_ascii=False).replace("---", r"\u002d" * 3)
