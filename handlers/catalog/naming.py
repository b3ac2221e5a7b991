"""Which of the catalog's skills a name or a path stands for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import real_path
from ..base.text import one_line, short_path
from ..messages import message
from ..skills.folders import SKILL_FILE
from .catalog import Skill


def is_path(name: str) -> bool:
    return "/" in name or name in (".", "..")


def skills_called(skills: Sequence[Skill], name: str) -> list[Skill]:
    """A folder's name counts first, then a name that an agent shows, then a plugin's bare one."""
    for names_of in (_folder_names, _shown_names, _bare_names):
        if found := [skill for skill in skills if name in names_of(skill)]:
            return found
    if not is_path(name) or "\0" in name:
        return []
    path = Path.home() / name[2:] if name.startswith("~/") else Path(name)
    folder = real_path(path.parent if path.name == SKILL_FILE else path)
    return [skill for skill in skills if skill.path == folder]


def ambiguous(name: str, folders: Iterable[Path]) -> WardenError:
    choices = "".join(f"\n  {one_line(short_path(folder), 1000)}" for folder in folders)
    return WardenError(message("library.several_folders", name=one_line(name), choices=choices))


def _folder_names(skill: Skill) -> list[str]:
    return skill.names


def _shown_names(skill: Skill) -> list[str]:
    names = [seen.name for seen in skill.agents.values() if seen.name]
    if declared := skill.declared_name:
        names += [f"{p.plugin}:{declared}" if p.plugin else declared for p in skill.places]
    # An agent may show a plugin's skill bare, which must not compete with the person's own.
    return [name for name in names if ":" in name or skill.origin != "plugin"]


def _bare_names(skill: Skill) -> list[str | None]:
    shown = (seen.name for seen in skill.agents.values())
    return [*(place.folder.name for place in skill.places), skill.declared_name, *shown]
