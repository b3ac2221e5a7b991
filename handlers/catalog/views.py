"""What one agent sees on starting in one folder: its listing, and what that leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..agents.agent import Agent
from ..agents.listing import Listing, Sighting, Start, Visibility
from ..agents.plain_loader import plain_listing
from ..agents.registry import AGENTS, PROJECT_FOLDERS
from ..agents.skill_files import SkillFiles
from .catalog import Place
from .homes import Home
from .strays import why_passed_over


@dataclass
class View:
    agent: Agent
    start: Start
    listing: Listing
    # By real folder. Of several links to one, that which is offered.
    _sightings: dict[Path, Sighting] = field(default_factory=dict)
    _roots: set[Path] = field(default_factory=set)
    _nearest_roots: dict[Path, Path | None] = field(default_factory=dict)

    @staticmethod
    def of(agent: Agent, start: Start) -> "View":
        listing = agent.loader.listing(start) if agent.loader else plain_listing(agent, start)
        view = View(agent, start, listing)
        for each in sorted(view.listing.sightings, key=lambda each: not each.visibility.offered):
            view._sightings.setdefault(start.files.real(each.folder), each)
        view._roots = set(map(start.files.real, view.listing.roots))
        return view

    @cached_property
    def is_current(self) -> bool:
        """Whether the agent was started with the home that it would take by itself."""
        real = self.start.files.real
        return real(self.start.home) == real(self.agent.current_home())

    def sighting(self, real_folder: Path) -> Sighting | None:
        return self._sightings.get(real_folder)

    def visibility(self, places: list[Place]) -> Visibility | None:
        """Returns how the agent sees a skill, or None if it reads no folder that holds it."""
        files = self.start.files
        if sighting := self._sightings.get(files.real(places[0].folder)):
            return sighting.visibility
        for place in places:
            # A skills folder that is a file is itself the stray.
            is_root = files.real(place.folder) in self._roots
            if root := self._root_of(place.folder if is_root else place.folder.parent):
                return why_passed_over(self.agent, place.folder, root, files)
        return None

    def reads_any(self, real_folders: set[Path]) -> bool:
        return not self._roots.isdisjoint(real_folders)

    def _root_of(self, folder: Path) -> Path | None:
        """Returns the nearest folder, from this one up, that the agent reads."""
        if folder not in self._nearest_roots:
            above = (folder, *folder.parents)
            roots = (each for each in above if self.start.files.real(each) in self._roots)
            self._nearest_roots[folder] = next(roots, None)
        return self._nearest_roots[folder]

    def root_places(self) -> list[Place]:
        """Returns a place for each root whose origin can be told."""
        by_parent = {each.folder.parent: each for each in self.listing.sightings}
        places = []
        for root in self.listing.roots:
            owner = root.parent.parent
            in_agent_folder = root.parent.name in PROJECT_FOLDERS
            if root.parent == self.start.home or (in_agent_folder and owner == Path.home()):
                places.append(Place(root, "personal"))
            elif like := by_parent.get(root):
                places.append(Place(root, like.origin, None, like.project, like.plugin))
            elif in_agent_folder:
                places.append(Place(root, "project", project=owner))
        return places


def readings_of(folder: Path, files: SkillFiles) -> dict[str, Visibility]:
    """Returns what each agent would make of the skill's SKILL.md, wherever it were installed."""
    return {name: a.loader.reading_of(folder, files) for name, a in AGENTS.items() if a.loader}


def refusals_of(folder: Path, files: SkillFiles) -> dict[str, Visibility]:
    readings = readings_of(folder, files) if files.is_skill(folder) else {}
    return {name: each for name, each in readings.items() if each.cause == "refused"}


def homes_of(agent: Agent, homes: Sequence[Home], files: SkillFiles) -> list[Path]:
    """Returns the agent's current home if watched, and unless it is moved, homes named after it."""
    current = files.real(agent.current_home())
    found = [home.path for home in homes if files.real(home.path) == current]
    if not agent.moved_home():
        found += [h.path for h in homes if h.agent == agent.name in h.path.name.lower()]
    return list(dict.fromkeys(found))
