"""What one agent sees on starting in one folder: its listing, and what that leaves out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from importlib.util import find_spec
from pathlib import Path

from ..agents import agent as agent_module
from ..agents.agent import Agent
from ..agents.listing import Listing, Sighting, Start, Visibility
from ..agents.plain_loading import plain_listing
from ..agents.registry import AGENTS, PROJECT_FOLDERS
from ..agents.skill_files import SkillFiles
from .catalog import Place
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
        view = View(agent, start, _loader(agent)(start))
        for each in sorted(view.listing.sightings, key=lambda each: not each.visibility.offered):
            view._sightings.setdefault(start.files.real(each.folder), each)
        view._roots = set(map(start.files.real, view.listing.roots))
        return view

    @cached_property
    def is_current(self) -> bool:
        """Whether the agent has the home that it would take by itself."""
        real = self.start.files.real
        return real(self.start.home) == real(self.agent.current_home())

    def visibility(self, places: list[Place]) -> Visibility | None:
        """None if the skill lies in no folder that the agent reads."""
        files = self.start.files
        if sighting := self._sightings.get(files.real(places[0].folder)):
            return sighting.visibility
        for place in places:
            if root := self._root_of(place.folder.parent):
                return why_passed_over(self.agent, place.folder, root, files)
        return None

    def reads_any(self, real_folders: set[Path]) -> bool:
        return not self._roots.isdisjoint(real_folders)

    def _root_of(self, folder: Path) -> Path | None:
        """The nearest folder from here up that the agent reads."""
        if folder not in self._nearest_roots:
            above = (folder, *folder.parents)
            roots = (each for each in above if self.start.files.real(each) in self._roots)
            self._nearest_roots[folder] = next(roots, None)
        return self._nearest_roots[folder]

    def root_places(self) -> list[Place]:
        """Each root that can be told apart, as the place of what lies in it."""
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


def refusals_of(folder: Path, files: SkillFiles) -> dict[str, Visibility]:
    """By each agent that would refuse the skill if it were installed."""
    asked = {name: _refuser(agent) for name, agent in AGENTS.items() if files.is_skill(folder)}
    return {name: seen for name, ask in asked.items() if ask and (seen := ask(folder, files))}


@cache
def _refuser(agent: Agent) -> Callable[[Path, SkillFiles], Visibility | None] | None:
    """An agent that accepts any content has none."""
    return getattr(agent.load("loading"), "refusal_of", None) if _has_rules(agent) else None


def _has_rules(agent: Agent) -> bool:
    return find_spec(f".{agent.name}.loading", agent_module.__package__) is not None


@cache
def _loader(agent: Agent) -> Callable[[Start], Listing]:
    if _has_rules(agent):
        return agent.load("loading").listing
    return partial(plain_listing, agent)
