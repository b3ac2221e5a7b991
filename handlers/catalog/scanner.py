"""Builds the catalog by merging what each agent would see if started in each project."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from msgspec import structs

from ..agents.agent import Agent
from ..agents.listing import ORIGINS, Start, Visibility
from ..agents.refusals import withheld
from ..agents.registry import AGENTS, PROJECT_FOLDERS
from ..agents.skill_files import SkillFiles
from ..base.text import is_storable
from ..skills.content import is_noise
from ..skills.folders import holds, identity
from .catalog import Catalog, Place, Skill
from .layout import Layout
from .projects import project_roots
from .strays import meant_as_skills
from .views import View, homes_of

PACKAGE_DEPTH = 5
FOLDER_LIMIT = 3000
_NOT_PACKAGES = {"build", "dist", "fixtures", "target", "testdata", "third_party", "vendor"}
# An agent that starts here is in no project.
NOWHERE = Path("/")


def scan(library: Layout, here: Path | None = None, files: SkillFiles | None = None) -> Catalog:
    """Builds the catalog as seen from `here`, or else from each skill's own watched project."""
    return _Scan(library, here, files or SkillFiles()).catalog()


class _Scan:
    def __init__(self, library: Layout, here: Path | None, files: SkillFiles) -> None:
        self._library = library
        self._files = files
        self._here = files.real(here) if here else NOWHERE
        self._homes = {agent: homes_of(agent, library.homes, files) for agent in AGENTS.values()}
        self._meant = cache(partial(meant_as_skills, files=files))
        self._roots_of = cache(project_roots)
        self._is_elsewhere = cache(self._is_other_part_of_project)
        self._unread = cache(self._why_unread)
        # Each folder in which the agents start, and the watched project that it belongs to.
        self._projects: dict[Path, Path | None] = {self._here: None}
        self._projects |= {project: project for project in library.projects}
        for project in library.projects:
            for package in _packages_in(project, files):
                self._projects[package] = self._projects.get(package) or project
        self._views = {folder: self._start_in(folder) for folder in self._projects}

    def catalog(self) -> Catalog:
        places: dict[Path, Place] = {}
        starts: dict[Path, Path] = {}
        for start in self._views:
            for place in self._places_from(start):
                known = places.get(place.folder)
                if known is None or _is_more_specific(place, known):
                    places[place.folder] = place
                starts.setdefault(place.folder, start)
        by_path: dict[Path, list[Place]] = defaultdict(list)
        # A name that is not UTF-8 cannot be stored, and no agent would load it.
        settled = [self._with_owner(each) for each in places.values() if is_storable(each.folder)]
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
        own_roots = [home.skills for home in self._library.homes]
        own_roots += [root for each in self._library.projects for root in project_roots(each)]
        first = {view.agent: view for view in reversed(self._views[self._here])}
        return Catalog(
            skills,
            roots=list(dict.fromkeys([*own_roots, *roots])),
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
        """Returns every agent's views from the folder, even if the agent's home is not watched."""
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
        """Returns whether to catalog the place. A personal one counts only with a watched home."""
        if place.origin == "project":
            return view.start.folder != NOWHERE
        if not self._homes[view.agent]:
            return False
        return (
            place.origin == "plugin" or view.is_current or _lies_in(place.folder, view.start.home)
        )

    def _watched(self, view: View, paths: list[Path]) -> list[Path]:
        """Returns the roots or settings files among `paths` that the catalog depends on."""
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

    def _with_owner(self, place: Place) -> Place:
        """Returns the place with the watched home or project in which it lies."""
        if place.origin == "personal":
            homes = (h.path for h in self._library.homes if _lies_in(place.folder, h.skills))
            return structs.replace(place, home=next(homes, None), project=None)
        if place.origin == "project" and place.project:
            return structs.replace(
                place, project=self._projects.get(place.project) or place.project
            )
        return place

    def _rank(self, place: Place) -> tuple[int, int, int, list[str]]:
        """Returns a sort key that is the same wherever the agents start."""
        owners = [*(home.path for home in self._library.homes), *self._library.projects]
        owner = place.home or place.project
        position = owners.index(owner) if owner in owners else len(owners)
        roots, parent = self._roots_of(place.project) if place.project else [], place.folder.parent
        root = roots.index(parent) if parent in roots else len(roots)
        return ORIGINS.index(place.origin), position, root, list(place.folder.parts)

    def _skill(self, path: Path, places: list[Place], start: Path) -> Skill:
        root = structs.replace(places[0], folder=places[0].folder.parent)
        agents = {
            agent.name: self._visibility(agent, places, start) or self._unread(agent, root)
            for agent in AGENTS.values()
        }
        if not self._files.is_skill(places[0].folder):
            return Skill(path, places, agents)
        front = self._files.read(places[0].folder).front
        listed = len(places[0].name) + len(front.listed_description)
        return Skill(path, places, agents, front.text("name") or None, listed, len(front.body))

    def _visibility(self, agent: Agent, places: list[Place], start: Path) -> Visibility | None:
        """Returns how the agent sees, if at all, a skill that is first reached from `start`."""
        seen = self._seen_from(start, agent, places)
        if seen is None and places[0].project:
            # Another agent reaches it from here, and this one only from the folder that holds it.
            holders = [each for each in self._views if _lies_in(places[0].folder, each)]
            start = max(holders, key=lambda each: len(each.parts), default=start)
            seen = self._seen_from(start, agent, places)
        if seen and seen.offered and self._is_elsewhere(start, places[0].project):
            elsewhere = withheld("unread", "catalog.elsewhere", agent=agent.title, folder=start)
            return structs.replace(elsewhere, name=seen.name)
        return seen

    def _is_other_part_of_project(self, start: Path, project: Path | None) -> bool:
        """Returns whether the command runs in the skill's project, but not in `start`."""
        projects = map(self._files.real, filter(None, (self._projects[start], project)))
        is_inside = any(_lies_in(self._here, each) for each in projects)
        return is_inside and self._files.real(start) != self._here

    def _seen_from(self, start: Path, agent: Agent, places: list[Place]) -> Visibility | None:
        views = (view for view in self._views[start] if view.agent is agent)
        return next(filter(None, (view.visibility(places) for view in views)), None)

    def _why_unread(self, agent: Agent, place: Place) -> Visibility:
        """Explains why the agent reads no skill in the folder at `place`."""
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


def _is_more_specific(place: Place, known: Place) -> bool:
    """Returns whether `place` corrects `known`. Seen from ~, a personal folder is a project's."""
    return known.origin != "plugin" and place.origin not in ("project", known.origin)


def _lies_in(path: Path, folder: Path) -> bool:
    return holds(str(folder), str(path))


def _packages_in(project: Path, files: SkillFiles) -> list[Path]:
    """Returns the folders below a project that have their own skills folders, nearest first."""
    found, level, budget, home = [], [project], FOLDER_LIMIT, Path.home()
    for _ in range(PACKAGE_DEPTH):
        level = [each for folder in level for each in _subfolders(folder, home, files)][:budget]
        budget -= len(level)
        found += [folder for folder in level if _has_skills(folder, files)]
    return found


def _subfolders(folder: Path, home: Path, files: SkillFiles) -> list[Path]:
    entries = files.entries(folder)
    if "pyvenv.cfg" in entries.files or files.is_skill(folder):
        return []
    passed_over = _NOT_PACKAGES.union(entries.links)
    names = [name for name in entries.folders if name[0] != "." and name not in passed_over]
    # The user's own folders are no package, even in a project that holds them.
    below = (folder / name for name in names if not is_noise(name))
    return [each for each in below if each != home]


def _has_skills(folder: Path, files: SkillFiles) -> bool:
    names = set(PROJECT_FOLDERS).intersection(files.entries(folder).folders)
    return any("skills" in files.entries(folder / name).folders for name in names)
