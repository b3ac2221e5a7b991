"""The homes and projects in use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os.path import exists, isdir
from pathlib import Path
from typing import Self

from ..agents.registry import AGENTS
from ..base.errors import WardenError
from ..base.text import one_line, short_path
from ..messages import message
from ..skills.folders import distinct, identity, skill_named
from .catalog import Place, Skill
from .homes import Home, default_homes, homes_at
from .projects import project_roots


@dataclass(frozen=True)
class Layout:
    homes: Sequence[Home]
    projects: Sequence[Path] = ()
    # The folder that a command runs in.
    here: Path | None = None

    def with_project(self, project: Path | None) -> Self:
        return replace(self, projects=distinct(filter(None, [*self.projects, project])))

    def roots(self) -> list[Path]:
        """Returns the skills folders of the homes and the projects."""
        return [place.folder for place in self._root_places]

    def directly_named(self, name: str) -> list[Skill]:
        """Returns the skills of that name that lie directly in a root, which takes no scan."""
        places: dict[Path, list[Place]] = {}
        for root in self._root_places:
            if folder := skill_named(root.folder, name):
                place = Place(folder, root.origin, root.home, root.project)
                places.setdefault(self._identity(folder), []).append(place)
        return [Skill(path, found) for path, found in places.items()]

    def home_called(self, wanted: str) -> Home:
        """Returns the home with that label or path."""
        if home := next((each for each in self.homes if each.is_called(wanted)), None):
            return home
        labels = ", ".join(f"{each.label} ({short_path(each.path)})" for each in self.homes)
        raise WardenError(message("library.unknown_home", home=one_line(wanted), choices=labels))

    def home_for(self, skill: Skill) -> Home:
        """Returns the home that holds a skill, or else the best one to take its first verdict."""
        if own := [
            home for place in skill.places for home in self.homes if home.path == place.home
        ]:
            return own[0]
        holder = skill.folder.parent.parent.name
        native = [name for name, agent in AGENTS.items() if holder in agent.native_folders]
        return max(
            self.homes or homes_at(default_homes()),
            key=lambda home: (exists(home.registry), isdir(home.path), home.agent in native),
        )

    def _identity(self, folder: Path) -> Path:
        return identity(folder)

    @cached_property
    def _root_places(self) -> list[Place]:
        return [
            *(Place(home.skills, "personal", home.path) for home in self.homes),
            *(Place(r, "project", project=p) for p in self.projects for r in project_roots(p)),
        ]
