"""Plans the switching of skills, and keeps only what each agent's own loader confirms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from msgspec import Struct

from ..agents.agent import Agent
from ..agents.listing import Listing, Sighting, Start
from ..agents.settings_edits import SettingsText
from ..agents.skill_files import SkillFiles
from ..agents.switching import Drafts, Position
from ..base.errors import WardenError
from ..base.text import short_path
from ..catalog.catalog import Skill
from ..catalog.library import Library
from ..catalog.projects import project_root_of
from ..catalog.scanner import NOWHERE
from ..catalog.views import View, homes_of
from ..messages import Message, joined, message
from .change import Change

# With these causes the agent never learns the skill's name, so that no switch can reach it.
_OUT_OF_REACH = ("unread", "misplaced", "untrusted")


class Switched(Struct, frozen=True):
    name: str
    path: Path
    agent: str
    file: Path


class Unswitched(Struct, frozen=True):
    name: str
    path: Path
    agent: str
    why: Message


@dataclass
class Switching:
    change: Change
    edited: list[SettingsText] = field(default_factory=list)
    switched: list[Switched] = field(default_factory=list)
    left: list[Unswitched] = field(default_factory=list)
    # By agent, the characters by which its listing shrinks.
    saved: dict[str, int] = field(default_factory=dict)
    # By agent, the skills that get their whole description back, less those that lose it.
    regained: dict[str, int] = field(default_factory=dict)
    # By agent, the skills that the budget still cuts afterwards.
    still_cut: dict[str, int] = field(default_factory=dict)
    # What limits a switch that was made.
    caveats: list[Message] = field(default_factory=list)


@dataclass(eq=False)
class _Target:
    skill: Skill
    start: Start
    sighting: Sighting
    file: Path | None = None


def plan_switching(
    library: Library, skills: Sequence[Skill], agents: Sequence[Agent], position: Position
) -> Switching:
    change, files = Change("enable" if position == "on" else "disable"), SkillFiles()
    plan = Switching(change)
    for agent in agents:
        _Planner(plan, library, agent, position, files).add(skills)
    return plan


def settings_to_merge(
    library: Library, skills: Sequence[Skill], agent: Agent
) -> dict[Path, object]:
    """Returns for each skill the settings file that switches it off, and the text to put there."""
    planner, found = _Planner(Switching(Change("disable")), library, agent, "off", SkillFiles()), {}
    for target in filter(None, map(planner.find, skills)) if agent.switches else ():
        drafts = Drafts(lambda _: None)
        planner.flip(target, drafts)
        text = next(each for each in drafts.texts.values() if not each.is_empty)
        found[target.skill.path] = {
            "file": text.path,
            "text": text.data.decode().strip(),
            "whole_plugin": bool(target.sighting.plugin_key),
        }
    return found


class _Planner:
    """Plans for one agent."""

    def __init__(
        self, plan: Switching, library: Library, agent: Agent, position: Position, files: SkillFiles
    ) -> None:
        self._plan = plan
        self._library = library
        self._agent = agent
        self._position: Position = position
        self._files = files
        self._homes = homes_of(agent, library.homes, files) or [agent.current_home()]
        self._before = cache(lambda folder, home: View.of(agent, Start(folder, home, files)))

    def add(self, skills: Sequence[Skill]) -> None:
        found = list(filter(None, map(self.find, skills)))
        asked = {each.skill.path for each in found}
        targets = []
        for target in filter(self._is_due, found):
            if why := self._obstacle(target, asked):
                self._leave(target, why)
            else:
                targets.append(target)
        # A file that cannot be read may be what holds the switch.
        for target in found if self._position == "on" and not targets else ():
            for fault in self._view(target.start).listing.faults.values():
                raise WardenError(fault)
        while targets and (failures := self._attempt(targets, asked)):
            for target, why in failures.items():
                self._leave(target, why)
            targets = [each for each in targets if each not in failures]

    def find(self, skill: Skill) -> _Target | None:
        """Returns the skill as the agent sees it, from its project or else from here."""
        here = self._files.real(self._library.here or NOWHERE)
        places = [each for each in skill.places if each.origin == "project"]
        roots = filter(None, (project_root_of(each.folder) for each in places))
        holders = [self._files.real(root.parent.parent) for root in roots]
        # A worktree borrows the skills of its main checkout, and has settings of its own.
        is_own = skill.origin == "project" and any(map(here.is_relative_to, holders))
        for folder in [*holders, here] if is_own else [here, *holders]:
            for home in self._homes:
                view = self._before(folder, home)
                if sighting := view.sighting(skill.path):
                    return _Target(skill, view.start, sighting)
        return None

    def flip(self, target: _Target, drafts: Drafts) -> Path | None:
        """Edits the drafts, and returns the first file that this changed."""
        assert self._agent.switches
        revisions = {path: text.revision for path, text in drafts.texts.items()}
        start = drafts.start(target.start)
        self._agent.switches.switch(start, target.sighting, self._position, drafts)
        edited = (t.path for p, t in drafts.texts.items() if t.revision != revisions.get(p, 0))
        return next(edited, None)

    def _view(self, start: Start) -> View:
        return self._before(start.folder, start.home)

    def _is_due(self, target: _Target) -> bool:
        if self._position == "name-only" and not target.sighting.visibility.offered:
            return False
        # A personal skill that is off in this project alone is still to go off in the others.
        outside = self._before(NOWHERE, target.start.home).sighting(target.skill.path)
        return not all(map(self._holds, filter(None, (target.sighting, outside))))

    def _holds(self, sighting: Sighting | None) -> bool:
        if not sighting:
            return False
        seen = sighting.visibility
        if self._position == "name-only":
            return seen.is_name_only
        if self._position == "off":
            return seen.is_off
        return seen.cause != "disabled" and not seen.is_name_only

    def _obstacle(self, target: _Target, asked: set[Path]) -> Message | None:
        sighting, title = target.sighting, self._agent.title
        seen = sighting.visibility
        if not self._agent.switches:
            return message("switch.no_setting", agent=title)
        if self._position == "name-only" and not seen.description_characters:
            return message("switch.no_name_only", agent=title)
        if self._position == "off" and seen.cause in _OUT_OF_REACH:
            return seen.reason
        if not sighting.plugin_key:
            return None
        others = [
            each.visibility.name or each.folder.name
            for each in self._view(target.start).listing.sightings
            if each.plugin_key == sighting.plugin_key and self._files.real(each.folder) not in asked
        ]
        values = {"agent": title, "plugin": sighting.plugin}
        if seen.plugin_parts:
            return message("switch.plugin_parts", parts=", ".join(seen.plugin_parts), **values)
        return (
            message("switch.plugin_skills", names=", ".join(others), **values) if others else None
        )

    def _attempt(self, targets: list[_Target], asked: set[Path]) -> dict[_Target, Message]:
        """Adds the switches to the plan, or else returns the targets that fail, with reasons."""
        drafts = Drafts(self._plan.change.read)
        for target in targets:
            target.file = self.flip(target, drafts)
        starts = [each.start for each in (*targets, *self._namesakes(targets))]
        after = {
            (folder, home): View.of(self._agent, drafts.start(Start(folder, home, self._files)))
            for folder, home in dict.fromkeys((each.folder, each.home) for each in starts)
        }
        opened = [text.path for text in drafts.texts.values()]
        for view in after.values():
            for fault in filter(None, map(view.listing.faults.get, opened)):
                raise WardenError(fault)
        failures = {}
        for target in targets:
            sighting = after[target.start.folder, target.start.home].sighting(target.skill.path)
            if not self._holds(sighting):
                failures[target] = self._why_in_vain(sighting)
        if self._position != "on":
            for key, view in after.items():
                failures |= self._harmful(targets, asked, self._before(*key), view)
        if not failures:
            self._accept(targets, drafts, after)
        return failures

    def _accept(
        self, targets: list[_Target], drafts: Drafts, after: dict[tuple[Path, Path], View]
    ) -> None:
        edited = [text for text in drafts.texts.values() if text.revision]
        for text in edited:
            self._plan.change.write(text.path, text.data)
        self._plan.edited += edited
        for target in targets:
            # One entry may serve several skills, such as those of a plugin.
            alike = (
                each.file for each in targets if _share_a_switch(each.sighting, target.sighting)
            )
            skill, file = target.skill, target.file or next(filter(None, alike), edited[0].path)
            self._plan.switched.append(Switched(skill.name, skill.path, self._agent.name, file))
            sighting = after[target.start.folder, target.start.home].sighting(skill.path)
            if self._position == "off" and sighting and sighting.caveat:
                self._plan.caveats.append(sighting.caveat)
        savings = (
            self._size(self._before(*key).listing) - self._size(view.listing)
            for key, view in after.items()
        )
        self._plan.saved[self._agent.name] = max(savings, key=abs)
        gains = (_regained(self._before(*key).listing, v.listing) for key, v in after.items())
        self._plan.regained[self._agent.name] = max(gains, key=abs)
        self._plan.still_cut[self._agent.name] = max(len(_cut(v.listing)) for v in after.values())

    def _namesakes(self, targets: list[_Target]) -> Iterator[_Target]:
        """Yields the skills, also of other projects, that a switch by name could hit."""
        names = {(each.sighting.visibility.name or "").lower() for each in targets}
        for skill in self._library.catalog.skills:
            is_alike = (skill.agents[self._agent.name].name or "").lower() in names
            if is_alike and (found := self.find(skill)):
                yield found

    def _harmful(
        self, targets: list[_Target], asked: set[Path], before: View, after: View
    ) -> dict[_Target, Message]:
        """Returns the targets whose switch takes along a skill that was not asked for."""
        harmful = {}
        for other in before.listing.sightings:
            path, seen = self._files.real(other.folder), other.visibility
            is_usable = seen.is_manual or seen.cause in (None, "over_budget", "racing")
            is_live = is_usable and not self._holds(other)
            if is_live and path not in asked and self._holds(after.sighting(path)):
                culprits = [each for each in targets if _share_a_switch(each.sighting, other)]
                why = message(
                    "switch.namesake", agent=self._agent.title, path=short_path(other.folder)
                )
                harmful |= dict.fromkeys(culprits or targets, why)
        return harmful

    def _why_in_vain(self, sighting: Sighting | None) -> Message:
        if sighting and sighting.visibility.cause == "disabled":
            return joined([sighting.visibility.reason, sighting.visibility.fix], " ")
        return message("switch.outranked", agent=self._agent.title)

    def _size(self, listing: Listing) -> int:
        if listing.budget:
            return listing.budget.sent
        return sum(each.visibility.characters for each in listing.sightings)

    def _leave(self, target: _Target, why: Message) -> None:
        self._plan.left.append(
            Unswitched(target.skill.name, target.skill.path, self._agent.name, why)
        )


def _cut(listing: Listing) -> set[Path]:
    return {each.folder for each in listing.sightings if each.visibility.is_cut}


def _regained(before: Listing, after: Listing) -> int:
    def whole(listing: Listing) -> set[Path]:
        offered = (each for each in listing.sightings if each.visibility.offered)
        return {each.folder for each in offered if each.visibility.description == "whole"}

    return len(_cut(before) & whole(after)) - len(whole(before) & _cut(after))


def _share_a_switch(one: Sighting, other: Sighting) -> bool:
    if one.plugin_key:
        return one.plugin_key == other.plugin_key
    return (one.visibility.name or "").lower() == (other.visibility.name or "").lower()
