"""Finds the skill that a typed name stands for, and the words that name a skill in a command."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..base.errors import WardenError, did_you_mean
from ..base.files import real_path
from ..base.text import one_line, short_path
from ..messages import message
from ..skills.folders import SKILL_FILE, identity
from .catalog import Place, Skill
from .homes import Home
from .layout import Layout


def is_path(name: str) -> bool:
    return "/" in name or name in (".", "..")


def folder_typed(name: str) -> Path | None:
    """Returns the skill's folder, if the name is the path of a folder or of its SKILL.md."""
    if not is_path(name) or "\0" in name:
        return None
    path = Path.home() / name[2:] if name.startswith("~/") else Path(name).absolute()
    return path.parent if path.name == SKILL_FILE else path


def skills_called(skills: Sequence[Skill], name: str) -> list[Skill]:
    """Matches a folder's name first, then a name that an agent shows, then a plugin's bare name."""
    for names_of in (_folder_names, _shown_names, _bare_names):
        if found := [skill for skill in skills if name in names_of(skill)]:
            return found
    path = identity(folder) if (folder := folder_typed(name)) else None
    return [skill for skill in skills if skill.path == path]


def choose(name: str, matches: Sequence[Skill], layout: Layout) -> Skill:
    """Returns the one of several namesakes that a person in the layout's folder must mean.

    That is the copy in their project unless no agent loads it, and otherwise their personal one.
    """
    here = layout.here
    local = [s for s in matches if here and lies_in_project(s, here) and not _is_shadowed(s)]
    found = local or [skill for skill in matches if skill.origin != "project"] or matches
    if len(found) == 1:
        return found[0]
    homes = [h for h in layout.homes if any(skill.places[0].home == h.path for skill in found)]
    if len(homes) < len(found):
        raise ambiguous(name, (skill.folder for skill in found))
    choices = "".join(f"\n  --home {home.label}  ({short_path(home.path)})" for home in homes)
    raise WardenError(message("library.several_homes", name=one_line(name), choices=choices))


def lies_in_project(skill: Skill, folder: Path) -> bool:
    """Returns whether the skill belongs to the folder's project, or to a package of that."""
    folder = real_path(folder)
    return any(p.project and folder.is_relative_to(real_path(p.project)) for p in skill.places)


def address_of(skill: Skill, namesakes: Iterable[Skill], homes: Sequence[Home]) -> list[str]:
    """Returns the arguments that name this skill, and no namesake, from any folder."""
    place = skill.places[0]
    others = [each for other in namesakes if other.id != skill.id for each in other.places]
    if not (place.name.startswith("-") or any(_share_a_scope(place, each) for each in others)):
        if home := next((each for each in homes if each.path == place.home), None):
            return [place.name, "--home", home.label]
        if place.project and place.origin == "project":
            return [place.name, "--workspace", str(place.project)]
        if place.plugin and not others:
            return [place.name]
    return [str(place.folder)]


def ambiguous(name: str, folders: Iterable[Path]) -> WardenError:
    choices = "".join(f"\n  {one_line(short_path(folder), 1000)}" for folder in folders)
    return WardenError(message("library.several_folders", name=one_line(name), choices=choices))


def unknown(name: str, skills: Iterable[Skill]) -> WardenError:
    nearest = did_you_mean(name, {skill.name for skill in skills})
    return WardenError(message("library.unknown_skill", name=one_line(name), nearest=nearest))


def _share_a_scope(one: Place, other: Place) -> bool:
    if one.project and other.project:
        return one.project.is_relative_to(other.project) or other.project.is_relative_to(
            one.project
        )
    return bool(one.home) and one.home == other.home


def _is_shadowed(skill: Skill) -> bool:
    """Returns whether an agent loads a namesake in its place."""
    return any(seen.cause == "shadowed" for seen in skill.agents.values())


def _folder_names(skill: Skill) -> list[str]:
    return skill.names


def _shown_names(skill: Skill) -> list[str]:
    names = [seen.name for seen in skill.agents.values() if seen.name]
    if declared := skill.declared_name:
        names += [f"{p.plugin}:{declared}" if p.plugin else declared for p in skill.places]
    # Some agents show a plugin's skill bare, which must not compete with the person's own.
    return [name for name in names if ":" in name or skill.origin != "plugin"]


def _bare_names(skill: Skill) -> list[str | None]:
    shown = (seen.name for seen in skill.agents.values())
    return [*(place.folder.name for place in skill.places), skill.declared_name, *shown]
