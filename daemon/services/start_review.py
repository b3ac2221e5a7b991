"""Checks the skills of one agent and folder that have changed since the hook last saw them."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from ...handlers.agents.agent import Agent
from ...handlers.agents.listing import Start
from ...handlers.agents.skill_files import Entries, SkillFiles
from ...handlers.catalog.views import View
from ...handlers.skills.content import is_noise, list_tree
from ...handlers.skills.folders import SKILL_FILE
from ..config.settings import Config
from ..store.starts import Site, SiteEntry, StartFiles, site_key, stamp_of

_CATEGORY_DEPTH = 6
_MOST_PATHS = 2000


class _ChosenSkills(SkillFiles):
    """Shows a scan the disk without the other skills, so that it reads only the chosen ones."""

    def __init__(self, chosen: Iterable[Path] = ()) -> None:
        super().__init__()
        self._chosen = {str(self.real(each)) for each in chosen}

    def _listed(self, real: str) -> Entries:
        entries = super()._listed(real)
        if not self._chosen.isdisjoint([real, *map(str, Path(real).parents)]):
            return entries
        shown = [name for name in entries.folders if self._is_shown(real, name, entries)]
        return structs.replace(entries, folders=shown)

    def _is_shown(self, real: str, name: str, entries: Entries) -> bool:
        path = f"{real}/{name}"
        # A plugin's release or a skills folder may hold a SKILL.md, and is needed to find others.
        if name == "skills" or ("/plugins/cache/" in real and "/skills" not in real):
            return True
        is_chosen = (os.path.realpath(path) if name in entries.links else path) in self._chosen
        return is_chosen or not os.path.isfile(f"{path}/{SKILL_FILE}")


class Review:
    """The checks at one agent's start. Hold the lock of the agent's memory while using it."""

    def __init__(self, config: Config, agent: Agent, folder: Path) -> None:
        self._config, self._agent, self._folder = config, agent, folder
        self._files = StartFiles(config.state_dir, agent)
        self.memory, key = self._files.memory(), site_key(agent, folder)
        self.site = self._survey()
        if (known := self.memory.sites.get(key)) and known.stamp[1] == self.site.stamp[1]:
            self.site.faults = {p: f for p, f in known.faults.items() if p in self.site.entries}
        self.memory.put_site(key, self.site)

    def due(self) -> list[SiteEntry]:
        """Returns the entries to check, with the latest to have changed first."""
        return sorted(map(_entry_at, self.memory.due(self.site)), key=_changed_at, reverse=True)

    def check(self, entries: Sequence[SiteEntry]) -> None:
        if entries:
            self._check({Path(os.fsdecode(each.paths[0])): each for each in entries})
        self._files.save("memory", self.memory)

    def _check(self, entries: dict[Path, SiteEntry]) -> None:
        from ...handlers.catalog.scanner import scan
        from .start_faults import faults_of, states_of

        library = replace(self._config.library(), projects=[], here=self._folder)
        catalog = scan(library, self._folder, _ChosenSkills(entries))
        holders = {
            skill.id: [
                entries[path]
                for place in skill.places
                for path in (place.folder, *place.folder.parents)
                if path in entries
            ]
            for skill in catalog.skills
            if skill.agents[self._agent.name].cause != "unread"
        }
        for entry in entries.values():
            self.memory.entries[entry.paths[0]] = entry
            for site in self.memory.sites.values():
                site.faults.pop(entry.paths[0], None)
        skills = [skill for skill in catalog.skills if holders.get(skill.id)]
        for state, sought in states_of(self._config, library, catalog, skills):
            key, faults = faults_of(state)
            for entry in holders[state.id]:
                entry.sought |= {path: os.path.exists(path) for path in sought}
                if key:
                    entry.fault_keys.append(key)
                    self.site.faults.setdefault(entry.paths[0], []).extend(faults)

    def _survey(self) -> Site:
        """Finds the agent's folders without reading a skill, and then lists what they hold."""
        start = Start(self._folder, self._agent.current_home(), _ChosenSkills())
        listing, files = View.of(self._agent, start).listing, SkillFiles()
        settings = [self._config.path, *listing.settings]
        site = Site([], list(map(os.fsencode, settings)))
        roots = list(dict.fromkeys(listing.roots))
        entries = [each for each in roots if each.name != "skills" and _is_skill(each)]
        folders = [each for each in roots if each not in entries]
        seen = set(map(files.real, folders))
        for folder in folders:  # grows as it goes
            found = files.entries(folder)
            entries += (folder / n for n in (*found.files, *found.dead_links) if not is_noise(n))
            for path in (folder / name for name in found.folders if not is_noise(name)):
                if _is_skill(path) or not files.skills_under(path, _CATEGORY_DEPTH):
                    entries.append(path)
                elif files.real(path) not in seen:
                    seen.add(files.real(path))
                    folders.append(path)
        site.entries = list(dict.fromkeys(map(os.fsencode, entries)))
        site.folders = list(map(os.fsencode, folders))
        site.stamp = site.present_stamp()
        return site


def take_baseline(config: Config, agent: Agent, folders: Iterable[Path]) -> None:
    """Does the work of the first starts in advance. What is broken already is no news to them."""
    files = StartFiles(config.state_dir, agent)
    with files.locked("memory") as is_alone:
        for folder in {site_key(agent, each): each for each in folders if is_alone}.values():
            review = Review(config, agent, folder)
            review.check(review.due())
            entries = review.memory.entries.values()
            files.save("told", {key for each in entries for key in each.fault_keys})


def _is_skill(folder: Path) -> bool:
    return os.path.isfile(f"{folder}/{SKILL_FILE}")


def _entry_at(path: bytes) -> SiteEntry:
    tree = list_tree(Path(os.fsdecode(path)), "outward", _MOST_PATHS)
    inside = (name for name in (*tree.folders, *tree.files) if name != ".")
    paths = [path, *(path + b"/" + os.fsencode(name) for name in inside)]
    return SiteEntry(paths, stamp_of(paths))


def _changed_at(entry: SiteEntry) -> float:
    latest = 0.0
    for path in entry.paths:
        with suppress(OSError):
            latest = max(latest, os.lstat(path).st_ctime)
    return latest
