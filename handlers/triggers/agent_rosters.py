"""Builds rosters from what the agents really list."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from msgspec import Struct, structs

from ..agents.agent import Agent
from ..agents.listing import Listing, Sighting, Start, Visibility
from ..agents.registry import AGENTS, PROJECT_FOLDERS
from ..agents.skill_files import SkillFiles
from ..base.errors import WardenError
from ..base.text import short_path
from ..catalog.catalog import Place
from ..catalog.layout import Layout
from ..catalog.scanner import NOWHERE
from ..catalog.views import View, homes_of
from ..messages import Message, message
from ..skills.folders import SKILL_FILE, skills_in
from ..skills.frontmatter import is_hidden_from_model, read_description
from .roster import ListedSkill, Roster, roster_of


class NotOfferedError(WardenError):
    """The agent does not offer the skill to its model, so no request can trigger it."""


class _NamedRoster(Struct):
    roster: Roster
    names: dict[Path, str]  # the listed name of each real folder


class Rosters:
    """Builds and caches rosters, so that the skills of one listing share a `Roster` object.

    The listing is that of `agent`. Without `agent`, it is that of `preferred` if that agent reads
    the skill's folder, and otherwise that of the agent that owns the folder.
    """

    def __init__(
        self,
        library: Layout,
        agent: str | None = None,
        preferred: str | None = None,
        files: SkillFiles | None = None,
    ) -> None:
        self._library = library
        self._agent = AGENTS[agent] if agent else None
        self._preferred = agent or preferred
        self._files = files or SkillFiles()
        self._here = self._files.real(library.here) if library.here else NOWHERE
        self._views: dict[tuple[str, Path], list[View]] = {}
        self._rosters: dict[object, _NamedRoster] = {}
        self._installed: dict[frozenset[Path], Listing] = {}

    def around(self, skill: Path) -> tuple[str, Roster]:
        """Returns the skill's listed name and its roster. Raises WardenError if it is unlisted."""
        view = self._view_reading(skill)
        if view:
            seen = view.visibility([Place(skill, "project")])
            found = self._name_and_roster(view.agent, view.listing, skill, seen, moved=False)
            if self._agent in (None, view.agent):
                return found
        elif not self._agent:
            return self._among_siblings(skill)
        assert self._agent
        listing = self._as_if_installed(self._agent, {skill, *skills_in(skill.parent)})
        return self._name_and_roster(self._agent, listing, skill, None, moved=view is not None)

    def here(self) -> Roster:
        """Returns the current folder's roster: the preferred agent's, or else the longest."""
        agents = [AGENTS[self._preferred]] if self._preferred else AGENTS.values()
        views = (view for agent in agents for view in self._views_from(agent, self._here))
        rosters = (self._roster(view.agent, view.listing).roster for view in views)
        return max(rosters, key=lambda roster: (len(roster.listed), not roster.names_only))

    def of_folders(self, folders: Iterable[Path]) -> Roster:
        """Returns a roster of only these skills, as the named agent would list them."""
        if not self._agent:
            return roster_of(folders)
        return self._roster(self._agent, self._as_if_installed(self._agent, folders)).roster

    def offered_among(self, folders: Iterable[Path]) -> Roster:
        """Returns a roster of these skills, without the ones that their agent does not offer."""
        if self._agent:
            return self.of_folders(folders)
        offered: list[Path] = []
        withheld: dict[Path, Message] = {}
        for folder in folders:
            view = self._view_reading(folder)
            seen = view.visibility([Place(folder, "project")]) if view else None
            if view and seen and seen.cause not in (None, "refused"):
                withheld[folder] = _why_not_offered(view.agent, folder, seen)
            else:
                offered.append(folder)
        return replace(roster_of(offered), withheld=withheld)

    def _view_reading(self, skill: Path) -> View | None:
        real = self._files.real
        above = {real(each) for each in (skill, *skill.parents)}
        holder, starts = None, [self._here]
        for root in skill.parents:
            if root.name == "skills" and root.parent.name in PROJECT_FOLDERS:
                holder, project = root.parent.name, real(root.parent.parent)
                if project != real(Path.home()):
                    starts = [self._here] * self._here.is_relative_to(project) + [project]
                break

        def rank(agent: Agent) -> tuple[bool, bool, bool]:
            is_absent = not os.path.isdir(agent.current_home())
            return agent.name != self._preferred, is_absent, holder not in agent.native_folders

        for agent in sorted(AGENTS.values(), key=rank):
            for view in (each for start in starts for each in self._views_from(agent, start)):
                if view.reads_any(above):
                    return view
        return None

    def _views_from(self, agent: Agent, start: Path) -> list[View]:
        if (agent.name, start) not in self._views:
            homes = homes_of(agent, self._library.homes, self._files)
            self._views[agent.name, start] = [
                View.of(agent, Start(start, home, self._files))
                for home in homes or [agent.current_home()]
            ]
        return self._views[agent.name, start]

    def _as_if_installed(self, agent: Agent, folders: Iterable[Path]) -> Listing:
        """Returns what the agent would list, with the user's settings and only these skills."""
        if (key := frozenset(folders)) in self._installed:
            return self._installed[key]
        own, real = self._views_from(agent, self._here)[0], self._files.real
        targets = {folder.name: real(folder) for folder in sorted(key, reverse=True)}
        with tempfile.TemporaryDirectory() as made:
            home = Path(made)
            (root := home / "skills").mkdir()
            for name, target in targets.items():
                (root / name).symlink_to(target)
            for path in set(own.listing.settings):
                if path.parent == own.start.home and os.path.isfile(path):
                    (home / path.name).symlink_to(path)
            whole = View.of(agent, Start(NOWHERE, home, self._files)).listing
            sightings = [
                structs.replace(each, folder=real(each.folder))
                for each in whole.sightings
                if each.folder.parent == root
            ]
        self._installed[key] = Listing(sightings=sightings, roots=[], names_only=whole.names_only)
        return self._installed[key]

    def _name_and_roster(
        self, agent: Agent, listing: Listing, skill: Path, seen: Visibility | None, *, moved: bool
    ) -> tuple[str, Roster]:
        real = self._files.real(skill)
        named = self._roster(agent, listing, moved=moved)
        if real not in named.names:
            own = next((s for s in listing.sightings if self._files.real(s.folder) == real), None)
            if not (seen := own.visibility if own else seen):
                raise WardenError(message("triggers.no_skill_there", path=skill, agent=agent.title))
            if not own or not (seen.offered or own.is_waiting):
                raise NotOfferedError(_why_not_offered(agent, skill, seen))
            named = self._roster(agent, listing, own, moved=moved)
        return named.names[real], named.roster

    def _roster(
        self, agent: Agent, listing: Listing, first: Sighting | None = None, *, moved: bool = False
    ) -> _NamedRoster:
        """Returns the roster of a listing, with `first` in it even if waiting or shadowed.

        `moved` says that the skills lie in another agent's folder and are listed as if installed.
        """
        key = id(listing), first and first.folder, moved
        if key not in self._rosters:
            roster = Roster(agent=agent.name, names_only=bool(listing.names_only))
            roster.notes = _notes(agent, listing, first, moved=moved)
            self._rosters[key] = named = _NamedRoster(roster, {})
            for each in [*filter(None, [first]), *listing.sightings]:
                seen = each.visibility
                if each is first or seen.cause in (None, "refused"):
                    self._add(named, each)
                else:
                    roster.withheld[each.folder] = _why_not_offered(agent, each.folder, seen)
        return self._rosters[key]

    def _add(self, named: _NamedRoster, sighting: Sighting) -> None:
        roster, seen, real = named.roster, sighting.visibility, self._files.real(sighting.folder)
        name = seen.name or sighting.folder.name
        if seen.cause == "refused":
            path = short_path(real / SKILL_FILE)
            refusal = message("triggers.refused", path=path, reason=seen.reason)
            roster.left_out[real] = WardenError(refusal)
        elif name not in roster.folders and real not in named.names:
            named.names[real] = name
            roster.folders[name] = real
            roster.listed.append(ListedSkill(name, sighting.listed_text))
            is_cut = seen.description != "whole" and not roster.names_only
            if is_cut or sighting.is_waiting or sighting.plugin:
                roster.altered.add(name)

    def _among_siblings(self, skill: Path) -> tuple[str, Roster]:
        name, _ = read_description(skill)
        if is_hidden_from_model(skill):
            raise NotOfferedError(message("triggers.hidden", path=skill))
        if skill.parent not in self._rosters:
            self._rosters[skill.parent] = _NamedRoster(roster_of(skills_in(skill.parent)), {})
        roster = self._rosters[skill.parent].roster
        if roster.folders.get(name) != skill:
            roster = roster_of([skill, *roster.folders.values(), *roster.left_out])
        return name, roster


def _why_not_offered(agent: Agent, skill: Path, seen: Visibility) -> Message:
    values = {"agent": agent.title, "reason": seen.reason, "fix": seen.fix}
    return message("triggers.not_offered", path=short_path(skill), **values)


def _notes(agent: Agent, listing: Listing, first: Sighting | None, *, moved: bool) -> list[Message]:
    notes = [message("triggers.listing", agent=agent.title)]
    if listing.names_only:
        notes = [message("triggers.names_only", agent=agent.title), listing.names_only]
    if moved:
        notes.append(message("triggers.as_if_installed", agent=agent.title))
    if first and first.is_waiting:
        notes.append(message("triggers.as_if_listed", reason=first.visibility.reason))
    return notes
