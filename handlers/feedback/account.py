"""Divides the verdicts that one home holds under one name among the skills that they are about.

A registry has one entry for each name, so namesakes share it. Our own verdicts carry their skill's
id. Any other verdict goes to the copy that was used just before, or to the only candidate. Failing
both, it is *unplaced*, and counts for no skill until the person says which was meant.
"""

import math
import os
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from ..base.text import file_name
from ..base.times import parse_time
from ..catalog.catalog import Place, Skill, SkillId, id_of
from ..catalog.homes import Home
from ..catalog.identities import Identities, KnownSkill
from ..catalog.projects import project_root_of
from ..skills.folders import identity, is_skill
from .events import Event
from .files import VerdictFiles
from .pairing import Unpaired, find_unpaired
from .registry import LOCAL, WORKSPACE, Entry, Feedback
from .shadowing import hidden_by_copy, native_homes

UNPLACED = SkillId("?")
# The person said that the verdicts are about none of the copies.
NOBODY = SkillId("")
# How long after a use its verdict may come.
USE_SECONDS = 86400
# The person's answers for one entry, oldest first: unplaced verdicts up to a time go to a skill.
Answers = Sequence[tuple[float, SkillId]]


class Sources(Struct, frozen=True):
    """What an account reads. It has no way back to the ledger, so both are freed at once."""

    homes: Sequence[Home]
    identities: Identities
    files: VerdictFiles
    use_times: Callable[[SkillId], Sequence[float]]
    answers: Callable[[Home, str], Answers]


class Account:
    """The verdicts that one home holds under one name, divided among the skills of that name."""

    def __init__(
        self,
        sources: Sources,
        home: Home,
        name: str,
        entry: Entry | None,
        namesakes: list[KnownSkill],
    ) -> None:
        self._sources = sources
        self.home = home
        self.name = name
        self.is_registered = entry is not None
        self.namesakes = namesakes
        is_installed = any(self._lies_in_home(each.skill) for each in self.namesakes)
        in_projects = not is_installed and any(is_in_project(each) for each in self.namesakes)
        self.entry = entry or Entry(name, source_repo=WORKSPACE if in_projects else LOCAL)
        self._installed_at = parse_time(self.entry.installed_at, local=True) or 0
        self._by_label: dict[str | None, SkillId] = {}

    @cached_property
    def verdicts(self) -> dict[SkillId, list[Feedback]]:
        divided = defaultdict(list)
        for each in self.entry.history:
            divided[self.owner_of(each)].append(each)
        return dict(divided)

    @cached_property
    def owners(self) -> list[SkillId]:
        """The skills that the entry has verdicts on, or may stand for."""
        candidates = [self._id(each) for each in self._candidates(self.entry.on_trial)]
        if not candidates and self.is_registered and not self.verdicts:
            candidates = [self.unlocated.id]
        owners = dict.fromkeys([*self.verdicts, *candidates])
        return [each for each in owners if each not in (UNPLACED, NOBODY)]

    @cached_property
    def events(self) -> dict[SkillId, list[Event]]:
        divided = defaultdict(list)
        for each in self._logged:
            divided[self._owner(each.skill_id, each.time)].append(each)
        # Undoing a promotion gives the copy's verdicts to its source, and cannot rewrite the log.
        if strays := divided.keys() - self.verdicts.keys() - {UNPLACED, NOBODY}:
            owners = {parse_time(v.timestamp): o for o, own in self.verdicts.items() for v in own}
            for skill in strays:
                for each in divided.pop(skill):
                    divided[owners.get(each.time, skill)].append(each)
            return {owner: sorted(own, key=lambda e: e.time) for owner, own in divided.items()}
        return dict(divided)

    @cached_property
    def unpaired(self) -> Unpaired:
        return find_unpaired(self.entry, self._logged, time.time())

    @property
    def lost(self) -> int:
        """The number of verdicts that only the log has, or 0 if the skill was uninstalled."""
        is_there = self.is_registered or any(not each.gone_at for each in self.namesakes)
        return len(self.unpaired.lost) if is_there else 0

    @cached_property
    def unlocated(self) -> Skill:
        """The skill that the entry stands for when no known skill fits."""
        return unlocated_skill(self.home, self.entry)

    @cached_property
    def promoted_from(self) -> Skill | None:
        """The project's skill that the installed one was copied from."""
        source = Path(self.entry.source_path or "")
        root = project_root_of(source) if source.is_absolute() else None
        if self.entry.source_repo != LOCAL or not root:
            return None
        return Skill(identity(source), [Place(source, "project", project=root.parent.parent)])

    @cached_property
    def installed(self) -> SkillId:
        """The id of the copy in the home, or wherever the entry says that it was installed."""
        return next(map(self._id, self._candidates(on_trial=False)), self.unlocated.id)

    def skill_with(self, skill_id: SkillId) -> Skill:
        """Returns one of `owners`, as far as it is known without the catalog."""
        if known := self._sources.identities.skills.get(skill_id):
            return known.skill
        skills = [*(each.skill for each in self.namesakes), self.promoted_from, self.unlocated]
        if found := next((each for each in skills if each and each.id == skill_id), None):
            return found
        folder = Path(skill_id)
        project = root.parent.parent if (root := project_root_of(folder)) else None
        origin = "project" if project else "personal"
        return Skill(folder, [Place(folder, origin, project=project, called=self.name)])

    def copies(self) -> list[Skill]:
        """Returns the skills that an unplaced verdict may be about."""
        ids = dict.fromkeys(map(self._id, [*self._candidates(True), *self._candidates(False)]))
        return [self.skill_with(each) for each in ids]

    def owner_of(self, verdict: Feedback | Event) -> SkillId:
        if isinstance(verdict, Event):
            return self._owner(verdict.skill_id, verdict.time)
        if verdict.skill_id in self._by_label:
            return self._by_label[verdict.skill_id]
        return self._owner(verdict.skill_id, parse_time(verdict.timestamp) or 0)

    def was_promoted(self, skill: Skill) -> bool:
        source = self.promoted_from
        is_source = source and self._resolve(source.path, self._installed_at) == skill.id
        return bool(is_source) and is_skill(self.skill_with(self.installed).path)

    def stays_in_project(self, skill: Skill) -> bool:
        folders = (Path.home() / each.removeprefix("~/") for each in self.entry.project_only or ())
        return any(self._resolve(folder, 0) == skill.id for folder in folders)

    def hidden_by_promoting(self, skill: Skill) -> list[Path]:
        return hidden_by_copy(skill, native_homes(skill, self._sources.homes), self.namesakes)

    def _owner(self, label: str | None, time: float) -> SkillId:
        if label in self._by_label:
            return self._by_label[label]
        is_early = self.entry.source_repo == LOCAL and time < self._installed_at
        if label:
            owner = self._resolve(Path.home() / label.removeprefix("~/"), time)
        else:
            owner = self._guess(
                time, self.entry.on_trial or (is_early and bool(self.promoted_from))
            )
        if is_early and self._went_with_promotion(owner):
            return self.installed
        if self._is_plain:
            self._by_label[label] = owner
        return owner

    def _guess(self, time: float, on_trial: bool) -> SkillId:
        candidates = self._candidates(on_trial)
        candidates = [each for each in candidates if each.existed_at(time)] or candidates
        ids = list(dict.fromkeys(self._id(each, time) for each in candidates))
        if len(self.namesakes) > 1 and (used := self._used_before(time)):
            return used
        if len(ids) <= 1:
            return ids[0] if ids else self.unlocated.id
        answers = self._sources.answers(self.home, self.name)
        answer = next((skill for until, skill in answers if time <= until), UNPLACED)
        return answer if answer in (UNPLACED, NOBODY) else self._resolve(answer, time)

    def _used_before(self, time: float) -> SkillId | None:
        """Returns the copy that was used last, if that was shortly before the time."""
        latest, found = time - USE_SECONDS, None
        for skill_id in self._reachable:
            times = self._sources.use_times(skill_id)
            if (position := bisect_right(times, time)) and times[position - 1] > latest:
                latest, found = times[position - 1], skill_id
        return found

    def _candidates(self, on_trial: bool) -> list[KnownSkill]:
        namesakes = self.namesakes
        in_home = [each for each in namesakes if self._lies_in_home(each.skill)]
        if on_trial:
            source = [KnownSkill(self.promoted_from)] if self.promoted_from else []
            return [*filter(is_in_project, namesakes), *source] or in_home
        if path := self.entry.installed_path:
            return [k for k in namesakes if any(str(p.folder) == path for p in k.skill.places)]
        homeless = (each for each in namesakes if not each.skill.places[0].home)
        return in_home or [each for each in homeless if each.skill.origin != "project"]

    def _went_with_promotion(self, owner: SkillId) -> bool:
        if source := self.promoted_from:
            return owner == self._resolve(source.path, self._installed_at)
        # git-skill-manager's promotion does not say which project it took the skill from.
        return owner not in (UNPLACED, NOBODY) and self.skill_with(owner).origin == "project"

    def _lies_in_home(self, skill: Skill) -> bool:
        return any(place.home == self.home.path for place in skill.places)

    def _id(self, known: KnownSkill, time: float = math.inf) -> SkillId:
        return self._resolve(known.skill.id, min(time, known.gone_at or time))

    def _resolve(self, folder: Path | str, time: float) -> SkillId:
        return self._sources.identities.resolve(str(folder), time)

    @cached_property
    def _logged(self) -> Sequence[Event]:
        return self._sources.files.events(self.home, self.name)

    @cached_property
    def _reachable(self) -> list[SkillId]:
        """The namesakes, without those that lie only in other homes."""
        homes = {None, self.home.path}
        known = (k for k in self.namesakes if any(p.home in homes for p in k.skill.places))
        return list(dict.fromkeys(map(self._id, known)))

    @cached_property
    def _is_plain(self) -> bool:
        """Whether a verdict's time has no bearing on its owner, which saves parsing thousands."""
        namesakes = self.namesakes
        return len(namesakes) <= 1 and not (self.promoted_from or any(k.gone_at for k in namesakes))


def unlocated_skill(home: Home, entry: Entry) -> Skill:
    """Returns the skill where its entry says that it is. A trial's entry names no project."""
    if entry.on_trial or file_name(entry.name) != entry.name:
        # No folder can lie below a file, so this id is no other skill's.
        folder = home.registry / file_name(entry.name)
    else:
        folder = Path(entry.installed_path or home.skills / entry.name)
    origin = "project" if entry.on_trial else "personal"
    path = identity(folder) if os.path.isdir(folder.parent) else folder
    return Skill(Path(id_of(path)), [Place(folder, origin, home.path, called=entry.name)])


def is_unlocated(skill: Skill) -> bool:
    """Returns whether nothing tells where the skill's folder is or was."""
    return skill.path.parent.suffix == ".json"


def is_in_project(known: KnownSkill) -> bool:
    return any(place.origin == "project" for place in known.skill.places)
