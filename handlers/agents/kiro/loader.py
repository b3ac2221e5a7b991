"""Which skills Kiro offers its model, by its documentation. Its CLI was not run."""

from pathlib import Path

from ..listing import Listing, Start, Visibility
from ..plain_loader import plain_listing
from ..refusals import NAME_LIMIT, withheld
from ..skill_files import SkillFiles
from . import AGENT

DESCRIPTION_LIMIT = 1024


def listing(start: Start) -> Listing:
    return plain_listing(AGENT, start)


def reading_of(folder: Path, files: SkillFiles) -> Visibility:
    front = files.read(folder).front
    name, description = front.text("name"), front.text("description")
    if not name or not description:
        key, field = "missing", "description" if name else "name"
    elif name != folder.name or len(name) > NAME_LIMIT:
        key, field = "name", "name"
    elif len(description) > DESCRIPTION_LIMIT:
        key, field = "long", "description"
    else:
        return Visibility(name=name)
    return withheld("refused", f"kiro.{key}", front.line(field), field=field)
