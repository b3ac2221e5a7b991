"""Checks the skills that some paths belong to, by the settings of their repositories."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from msgspec import structs

from ..base.errors import MissingFileError
from ..base.git import git
from ..base.text import short_path
from ..catalog.catalog import Catalog, Skill
from ..catalog.library import Library
from ..catalog.names import skills_called
from ..catalog.projects import enclosing_project
from ..messages import message
from ..skills.discovery import enclosing_skill, find_skill_folders
from ..skills.folders import is_skill
from .checker import check_skills
from .contents import Memory
from .finding import Checked, Finding, Profile
from .placement import Placement, Placements
from .settings import (
    PROJECT_FILE,
    CheckSettings,
    ProjectSettings,
    project_file_finder,
    read_project_settings,
)


@dataclass
class Selection:
    """The skills that the paths on a command line stand for."""

    # Each skill once, by its real path, with the project in which the agents see it.
    skills: dict[Path, tuple[Skill, Path | None]] = field(default_factory=dict)
    catalogs: dict[Path | None, Catalog] = field(default_factory=dict)
    # The paths that belong to no skill.
    skipped: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Waiver:
    """A serious finding that a project's settings file keeps from failing the check."""

    source: Path
    skill: str
    finding: Finding


def select(paths: Iterable[Path], library: Library) -> Selection:
    selection, owner_of = Selection(), cache(enclosing_skill)
    meant = (path for typed in paths for path in _paths_for_argument(typed, library))
    for path in dict.fromkeys(meant):
        is_folder = os.path.isdir(path)
        folder = path if is_folder else path.parent
        project = enclosing_project(folder)
        if project not in selection.catalogs:
            project_library = replace(library.with_project(project), here=project or Path.cwd())
            selection.catalogs[project] = project_library.catalog
        catalog = selection.catalogs[project]
        folders = _skill_folders(path, owner_of(folder), catalog)
        for skill in catalog.at(folders):
            selection.skills.setdefault(skill.path, (skill, project))
        if folders:
            continue
        if not (os.path.lexists(path) or _is_known_to_git(path)):
            raise MissingFileError(message("check.no_such_path", path=short_path(path)))
        if path.name == PROJECT_FILE and os.path.lexists(path):
            # Or a commit that breaks it would pass, and stop everyone's next commit.
            read_project_settings(path)
        selection.skipped.append(path)
    return selection


def check_selection(
    selection: Selection,
    own: CheckSettings,
    profile: Profile | None,
    memory: Memory,
    *,
    by_projects: bool,
) -> tuple[list[Checked], list[Waiver]]:
    """Checks the selected skills. `profile` overrides both the person's and a project's."""
    results, waivers = [], []
    for source, shared, skills, placements in groups_of(selection, own, by_projects=by_projects):
        settings = shared.over(own)
        settings = structs.replace(settings, profile=profile or settings.profile)
        # Whoever names a plugin's skill, as its author does, is told everything.
        placements = [structs.replace(p, is_plugin=False, project_ignores=[]) for p in placements]
        for checked in check_skills(skills, placements, settings, memory):
            kept = shared.checks.without_ignored(checked)
            results.append(kept)
            waivers += [
                Waiver(source, checked.name, finding)
                for finding in checked.findings
                if source and finding.is_protected and finding not in kept.findings
            ]
    return results, waivers


def groups_of(
    selection: Selection, own: CheckSettings, *, by_projects: bool = True
) -> Iterator[tuple[Path | None, ProjectSettings, list[Skill], list[Placement]]]:
    """Yields each project's settings file and its content, with the skills that it governs."""
    groups: dict[tuple[Path | None, Path | None], list[Skill]] = defaultdict(list)
    project_file = project_file_finder()
    for skill, project in selection.skills.values():
        groups[project, project_file(skill.folder) if by_projects else None].append(skill)
    for (project, source), skills in groups.items():
        shared = read_project_settings(source) if source else ProjectSettings()
        placer = Placements(selection.catalogs[project], shared.over(own).agents)
        yield source, shared, skills, list(map(placer.of, skills))


def _paths_for_argument(typed: Path, library: Library) -> list[Path]:
    """Returns the argument as a path, or the skills of that name if it never was a path."""
    path = Path(os.path.abspath(typed))
    if len(typed.parts) == 1 and not (os.path.lexists(path) or _is_known_to_git(path)):
        return [each.folder for each in skills_called(library.catalog.skills, str(typed))] or [path]
    return [path]


def _skill_folders(path: Path, owner: Path | None, catalog: Catalog) -> list[Path]:
    # Lone files and dead links, which only their place shows to be meant as skills.
    strays = [
        place.folder
        for skill in catalog.skills
        for place in skill.places
        if place.folder.is_relative_to(path) and not os.path.isdir(place.folder)
    ]
    below = find_skill_folders(path) if os.path.isdir(path) else []
    if owner and path not in strays:
        return [owner, *filter(is_skill, below), *strays]
    return [*below, *strays]


def _is_known_to_git(path: Path) -> bool:
    """Returns whether git has known the path, which tells a deleted path from a mistyped one."""
    folder = next(filter(os.path.isdir, path.parents))
    name = str(path.relative_to(folder))
    # The hook that fixes may have moved a new file, which only the index has.
    is_staged = git(folder, "ls-files", "--", name)
    return bool(is_staged or git(folder, "rev-list", "-1", "--all", "--", name))
