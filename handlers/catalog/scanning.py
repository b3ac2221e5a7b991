"""Builds the catalog: starts each agent in each project, and merges what they see."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from msgspec import structs

from ..agents.agent import Agent
from ..agents.listing import Start, Visibility
from ..agents.refusals import withheld
from ..agents.registry import AGENTS
from ..agents.skill_files import SkillFiles
from ..base.text import is_storable
from ..skills.folders import holds, identity
from .catalog import Catalog, Place, Skill
from .library import Library
from .projects import project_roots
from .starts import homes_of, packages_in
from .strays import meant_as_skills
from .views import View

# An agent that starts here is in no project.
NOWHERE = Path("/")
_ORIGINS = ("personal", "project", "plugin")


def scan(library: Library, here: Path | None = None, files: SkillFiles | None = None) -> Catalog:
    """Agents are taken to start in `here`, or else in each skill's own watched project."""
    return _Scan(library, here, files or SkillFiles()).catalog()


class _Scan:
    def __init__(self, library: Library, here: Path | None, files: SkillFiles) -> None:
        self._library = library
        self._files = files
        self._here = files.real(here) if here else NOWHERE
        self._homes = {agent: homes_of(agent, library.homes, files) for agent in AGENTS.values()}
        self._meant = cache(partial(meant_as_skills, files=files))
        self._unread = cache(self._why_unread)
        # Each folder in which the agents start, and the watched project that it belongs to.
        self._projects: dict[Path, Path | None] = {self._here: None}
        for project in library.projects:
            self._projects[project] = project
        for project in library.projects:
            for package in packages_in(project, files):
                self._projects[package] = self._projects.get(package) or project
        self._views = {folder: self._start_in(folder) for folder in self._projects}

    def catalog(self) -> Catalog:
        places: dict[Path, Place] = {}
        starts: dict[Path, Path] = {}
        for start in self._views:
            for place in self._places_from(start):
                known = places.get(place.folder)
                if known is None or _is_truer(place, known):
                    places[place.folder] = place
                starts.setdefault(place.folder, start)
        by_path: dict[Path, list[Place]] = defaultdict(list)
        # A name that is not UTF-8 cannot be stored, and no agent would load it.
        settled = [self._settled(each) for each in places.values() if is_storable(each.folder)]
        for place in sorted(settled, key=self._rank):
            by_path[identity(place.folder, self._files.real)].append(place)
        order = list(self._views)
        skills = [
            self._skill(path, found, min((starts[p.folder] for p in found), key=order.index))
            for path, found in by_path.items()
        ]
        views = [view for each in self._views.values() for view in each]
        roots = [root for view in views for root in self._watched(view, view.listing.roots)]
        settings = [each for view in views for each in self._watched(view, view.listing.settings)]
        first = {view.agent: view for view in reversed(self._views[self._here])}
        return Catalog(
            skills,
            roots=list(dict.fromkeys([*self._library.roots(), *roots])),
            settings=list(dict.fromkeys(settings)),
            faults={p: f for v in views for p, f in v.listing.faults.items() if p in settings},
            present=[agent.name for agent in AGENTS.values() if self._is_present(agent)],
            budgets={
                agent.name: budget
                for agent in AGENTS.values()
                if (budget := first[agent].listing.budget)
            },
        )

    def _start_in(self, folder: Path) -> list[View]:
        """An agent whose home is not watched is started too, to tell how it sees the rest."""
        return [
            View.of(agent, Start(folder, home, self._files))
            for agent, homes in self._homes.items()
            for home in homes or [agent.current_home()]
        ]

    def _is_present(self, agent: Agent) -> bool:
        return any(map(os.path.isdir, [agent.current_home(), *self._homes[agent]]))

    def _places_from(self, start: Path) -> Iterator[Place]:
        roots = []
        if start == self._here:
            roots += [Place(home.skills, "personal") for home in self._library.homes]
        if self._projects[start]:
            roots += [Place(root, "project", project=start) for root in project_roots(start)]
        for view in self._views[start]:
            roots += [root for root in view.root_places() if self._is_wanted(view, root)]
            for each in view.listing.sightings:
                place = Place(
                    each.folder, each.origin, None, each.project, each.plugin, each.called
                )
                if self._is_wanted(view, place):
                    yield place
        for root in dict.fromkeys(roots):
            for folder in self._meant(root.folder):
                yield structs.replace(root, folder=folder)

    def _is_wanted(self, view: View, place: Place) -> bool:
        """What is personal comes with the agent's home, and only if that is watched."""
        if place.origin == "project":
            return view.start.folder != NOWHERE
        if not self._homes[view.agent]:
            return False
        return (
            place.origin == "plugin" or view.is_current or _lies_in(place.folder, view.start.home)
        )

    def _watched(self, view: View, paths: list[Path]) -> list[Path]:
        """Those of a listing's roots or settings files that the catalog depends on."""
        wanted = []
        for path in filter(is_storable, paths):
            owner = path.parent.parent
            if owner != Path.home() and view.start.folder.is_relative_to(owner):
                is_wanted = view.start.folder != NOWHERE
            else:
                is_wanted = bool(self._homes[view.agent])
            if is_wanted:
                wanted.append(path)
        return wanted

    def _settled(self, place: Place) -> Place:
        """With the watched home, or the watched project, that it lies in."""
        if place.origin == "personal":
            homes = (h.path for h in self._library.homes if _lies_in(place.folder, h.skills))
            return structs.replace(place, home=next(homes, None), project=None)
        if place.origin == "project" and place.project:
            return structs.replace(
                place, project=self._projects.get(place.project) or place.project
            )
        return place

    def _rank(self, place: Place) -> tuple[int, int, int, list[str]]:
        """Orders skills and their places in the same way wherever the agents start."""
        owners = [*(home.path for home in self._library.homes), *self._library.projects]
        owner = place.home or place.project
        position = owners.index(owner) if owner in owners else len(owners)
        roots = project_roots(place.project) if place.project else []
        root = roots.index(place.folder.parent) if place.folder.parent in roots else len(roots)
        return _ORIGINS.index(place.origin), position, root, list(place.folder.parts)

    def _skill(self, path: Path, places: list[Place], start: Path) -> Skill:
        agents = {agent.name: self._visibility(agent, places, start) for agent in AGENTS.values()}
        if not self._files.is_skill(places[0].folder):
            return Skill(path, places, agents)
        front = self._files.read(places[0].folder).front
        listed = len(places[0].name) + len(front.listed_description)
        return Skill(path, places, agents, front.text("name") or None, listed, len(front.body))

    def _visibility(self, agent: Agent, places: list[Place], start: Path) -> Visibility:
        """`start` is the first folder from which any agent reaches the skill."""
        seen = self._seen_from(start, agent, places)
        if seen is None and places[0].project:
            # Another agent reaches it from here, and this one only from the folder that holds it.
            holders = [each for each in self._views if _lies_in(places[0].folder, each)]
            start = max(holders, key=lambda each: len(each.parts), default=start)
            seen = self._seen_from(start, agent, places)
        if seen is None:
            return self._unread(agent, structs.replace(places[0], folder=places[0].folder.parent))
        projects = filter(None, (self._projects[start], places[0].project))
        is_inside = any(_lies_in(self._here, self._files.real(each)) for each in projects)
        if seen.offered and is_inside and self._files.real(start) != self._here:
            elsewhere = withheld("unread", "catalog.elsewhere", agent=agent.title, folder=start)
            return structs.replace(elsewhere, name=seen.name)
        return seen

    def _seen_from(self, start: Path, agent: Agent, places: list[Place]) -> Visibility | None:
        views = (view for view in self._views[start] if view.agent is agent)
        return next(filter(None, (view.visibility(places) for view in views)), None)

    def _why_unread(self, agent: Agent, place: Place) -> Visibility:
        """`place` is that of the folder that holds the skill."""
        home = (self._homes[agent] or [agent.current_home()])[0]
        target = home / "skills"
        if place.project and agent.project_folders:
            target = place.project / agent.project_folders[0] / "skills"
        if place.plugin:
            key = "foreign_plugin"
        elif place.home == agent.usual_home() and agent.moved_home():
            key = "moved_home"
        elif place.project and _lies_in(place.folder, target):
            key, target = "elsewhere", place.project
        else:
            key = "unread"
        values = {"root": place.folder, "folder": target, "variable": agent.home_variable}
        return withheld("unread", f"catalog.{key}", agent=agent.title, **values)


def _is_truer(place: Place, known: Place) -> bool:
    """An agent that starts in the user's home takes personal folders for a project's."""
    return known.origin != "plugin" and place.origin not in ("project", known.origin)


def _lies_in(path: Path, folder: Path) -> bool:
    return holds(str(folder), str(path))
