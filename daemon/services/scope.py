"""The part of the library that a command or a button works on."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ...handlers.base.files import real_path
from ...handlers.catalog.catalog import Place, Skill
from ...handlers.catalog.homes import Home
from ...handlers.catalog.library import Library
from ...handlers.catalog.names import choose, folder_typed, skills_called, unknown
from ...handlers.catalog.projects import enclosing_project, project_root_of
from ...handlers.skills.folders import is_skill
from ..config.settings import Config


@dataclass(frozen=True)
class Scope:
    """The watched library and the current project, narrowed by --home and --workspace."""

    config: Config
    here: Path | None = None
    home_typed: str | None = None
    project: Path | None = None
    # The name that was typed. If it is a path, its project is included, watched or not.
    name: str | None = None

    @cached_property
    def library(self) -> Library:
        library = replace(self.config.library(), here=self.project or self.here)
        if self.project:
            return replace(library, projects=[self.project])
        library = library.with_project(self.here and enclosing_project(self.here))
        folder = folder_typed(self.name or "")
        root = project_root_of(Path(os.path.abspath(folder))) if folder else None
        is_a_homes = any(root == home.skills for home in library.homes)
        return library.with_project(root.parent.parent if root and not is_a_homes else None)

    @cached_property
    def home(self) -> Home | None:
        return self.library.home_called(self.home_typed) if self.home_typed else None

    def including(self, folder: Path) -> "Scope":
        """Returns a scope that has scanned nothing yet, and that has the skill in that folder."""
        return Scope(self.config, self.here, name=str(folder))

    def skills(self) -> list[Skill]:
        """Returns the catalog's skills. Naming only a home or a project leaves the other out."""
        catalog = self.library.catalog
        if not (self.home or self.project):
            return catalog.skills
        places = (next(filter(self._is_chosen, skill.places), None) for skill in catalog.skills)
        return catalog.at(place.folder for place in places if place)

    def roots(self) -> list[Path]:
        library = self.library
        if self.home or self.project:
            homes, projects = filter(None, [self.home]), filter(None, [self.project])
            library = replace(library, homes=list(homes), projects=list(projects))
        return library.roots()

    def matches(self, name: str, skills: Sequence[Skill]) -> list[Skill]:
        """Returns the skills of that name, or only those in the chosen project or home, if any."""
        if home := self.home:
            # A skill that is known only by its verdicts may have them in any home.
            skills = [
                s for s in skills if s.place_in(home.path).home in (None, home.path) or not s.agents
            ]
        found = skills_called(skills, name)
        chosen = [skill for skill in found if any(map(self._is_chosen, skill.places))]
        in_project = [skill for skill in chosen if self.project and skill.origin == "project"]
        if not found:
            raise unknown(name, skills)
        return in_project or chosen or found

    def resolve(self, name: str) -> Skill:
        """Returns the catalog's skill that a name, or the path of its folder, stands for."""
        return choose(name, self.matches(name, self.library.catalog.skills), self.library)

    def skill_or_folder(self, name: str) -> Skill:
        """Resolves a name, and also takes the path of a skill that no agent has installed."""
        if (folder := folder_typed(name)) and is_skill(folder):
            return self.library.catalog.at([Path(os.path.abspath(folder))])[0]
        return self.resolve(name)

    def _is_chosen(self, place: Place) -> bool:
        if place.project:
            project = self.project and real_path(self.project)
            return bool(project and real_path(place.project).is_relative_to(project))
        return bool(self.home and place.folder.is_relative_to(self.home.path))
