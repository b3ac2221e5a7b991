"""The library: the skills of every home and workspace, found by name."""

from dataclasses import dataclass, replace
from os.path import realpath

from ..base.errors import MissingFileError, WardenError, did_you_mean
from ..base.text import one_line, short_path
from ..base.times import parse_time
from ..feedback.registry import LOCAL, WORKSPACE, Entry, read_settled_registry
from ..messages import message
from ..skills.folders import skills_in
from .catalog import Skill
from .homes import Home
from .layout import Layout, Registration
from .naming import ambiguous, skills_called

__all__ = ["Library", "Registration"]


@dataclass(frozen=True)
class Library(Layout):
    """Plain names are looked up directly. Only what that misses costs a scan of the catalog."""

    def registrations(
        self, only: str | None = None
    ) -> tuple[list[Registration], dict[Home, WardenError]]:
        """Every skill, and the homes whose registries cannot be read.

        A skill comes once for each registry that has it, and otherwise once.
        With `only`, the other skills' entries are left undecoded, and hold just a name.
        """
        direct, unreadable = self._direct(only)
        skills = [each for each in direct if each.registered]
        covered = {path for each in skills for path in self._real_folders(each)}
        for each in direct:
            if not each.registered and not covered.issuperset(paths := self._real_folders(each)):
                covered |= paths
                skills.append(each)
        by_key = {(each.home, each.name): each for each in skills}
        for skill in self._in_scope():
            if str(skill.path) not in covered:
                for each in self._registrations_of(skill, skills):
                    by_key.setdefault((each.home, each.name), each)
        return sorted(by_key.values(), key=lambda each: self.homes.index(each.home)), unreadable

    def registered(self) -> tuple[list[Registration], dict[Home, WardenError]]:
        """Only the registries' entries, and the homes whose registries cannot be read."""
        direct, unreadable = self._direct(None)
        return [each for each in direct if each.registered], unreadable

    def find(self, name: str) -> Registration:
        """The skill that a name or a folder's path stands for, where its latest verdict is."""
        return self.find_all(name)[0]

    def find_all(self, name: str) -> list[Registration]:
        """As `find`, followed by the same skill's entries in other homes."""
        direct, unreadable = self._direct(only=name)
        if matches := [each for each in direct if each.name == name]:
            found = self._one_skill(name, matches, direct)
        elif unreadable and not skills_called(self._in_scope(), name):
            found = []
        elif shared := self._shared_entry_name(name, direct):
            return self.find_all(shared)
        else:
            found = self._registrations_of(self._only_skill(name, direct), direct)
        if unreadable and not any(each.registered for each in found):
            # It may well be in the registry that cannot be read.
            raise next(iter(unreadable.values()))
        found = [each if each.name == name else self._decoded(each) for each in found]
        return sorted(found, key=_latest_verdict, reverse=True)

    def resolve(self, name: str) -> Skill:
        """The catalog's skill that a name, or the path of its folder, stands for."""
        matches = skills_called(self._in_scope(), name)
        if len(matches) > 1:
            # A registry knows which copy counts, as after a promotion.
            direct, _ = self._direct(only=name)
            entry_name = self._shared_entry_name(name, direct) or name
            known = [self._decoded(e) for e in direct if e.registered and e.name == entry_name]
            paths = {path for each in known for path in self._real_folders(each)}
            if len(counted := [each for each in matches if str(each.path) in paths]) == 1:
                return counted[0]
        return self._only_skill(name, [])

    def _direct(self, only: str | None) -> tuple[list[Registration], dict[Home, WardenError]]:
        """The registries' entries, and the skills right in a home's or a workspace's folder."""
        skills: list[Registration] = []
        unreadable: dict[Home, WardenError] = {}
        for home in self.homes:
            try:
                entries = read_settled_registry(home.registry).entries(lambda n: only in (None, n))
            except MissingFileError:
                entries = {}
            except WardenError as error:
                entries, unreadable[home] = {}, error
            skills += [Registration(home, entry) for entry in entries.values()]
            skills += [
                Registration(home, Entry(folder.name, source_repo=LOCAL), registered=False)
                for folder in skills_in(home.skills)
                if folder.name not in entries
            ]
        names = {skill.name for skill in skills}
        roots = self.project_roots() if self.homes else []
        for root in roots:
            for folder in skills_in(root):
                if folder.name not in names:
                    names.add(folder.name)
                    entry = Entry(folder.name, source_repo=WORKSPACE)
                    skills.append(Registration(self.home_for(root), entry, registered=False))
        return skills, unreadable

    def _shared_entry_name(self, name: str, direct: list[Registration]) -> str | None:
        """The registered name of all that are called so, such as a promoted skill's two copies."""
        matches = skills_called(self._in_scope(), name)
        names = {skill.name for skill in matches}
        registered = {each.name for each in direct if each.registered}
        return names.pop() if len(matches) > len(names) == 1 and names <= registered else None

    def _real_folders(self, skill: Registration) -> frozenset[str]:
        return frozenset(map(realpath, self.direct_folders(skill.home, skill.entry)))

    def _one_skill(
        self, name: str, matches: list[Registration], direct: list[Registration]
    ) -> list[Registration]:
        """The entries of the one real folder that all the matches are, under whatever name."""
        choices: dict[object, Registration] = {}
        # Registered ones first, so that they stand for their folder.
        for each in sorted(matches, key=lambda each: not each.registered):
            folders = self.folders(each.home, each.entry) if len(matches) > 1 else []
            choices.setdefault(frozenset(map(realpath, folders)) or each.home, each)
        if len(choices) > 1:
            homes = [each.home for each in choices.values()]
            listed = "".join(f"\n  --home {h.label}  ({short_path(h.path)})" for h in homes)
            raise WardenError(message("library.several_homes", name=one_line(name), choices=listed))
        paths = self._real_folders(matches[0])
        registered = [each for each in direct if each.registered]
        same = [e for e in registered if e.name == name or paths & self._real_folders(e)]
        return same or matches[:1]

    def _in_scope(self) -> list[Skill]:
        """The catalog, without what lies only in homes that were narrowed away."""
        homes = {None, *(home.path for home in self.homes)} if self.homes else set()
        return [s for s in self.catalog.skills if any(p.home in homes for p in s.places)]

    def _only_skill(self, name: str, direct: list[Registration]) -> Skill:
        skills = self._in_scope()
        matches = skills_called(skills, name)
        if len(matches) > 1:
            raise ambiguous(name, (skill.folder for skill in matches))
        if matches:
            return matches[0]
        nearest = did_you_mean(name, {each.name for each in (*direct, *skills)})
        raise WardenError(message("library.unknown_skill", name=one_line(name), nearest=nearest))

    def _registrations_of(self, skill: Skill, known: list[Registration]) -> list[Registration]:
        """The catalog skill's entries, or else an empty one in the home for its first verdict."""
        places = [(h, p.name) for p in skill.places for h in self.homes if p.home == h.path]
        names = skill.names
        named = [each for each in known if each.name in names]
        named = [self._decoded(each) if each.entry.source_repo is None else each for each in named]
        own, taken = [], set()
        for each in named:
            paths = self._real_folders(each)
            in_reach = not places or (each.home, each.name) in places
            # A project's copy of an installed skill shares its verdicts.
            if str(skill.path) in paths or (in_reach and (skill.origin == "project" or not paths)):
                own.append(each)
            else:
                taken.add(each.home)
        if not own:
            free = [home for home in self.homes if home not in taken] or self.homes
            home = replace(self, homes=free).home_for(skill.folder.parent)
            home, name = places[0] if places else (home, skill.name)
            entry = Entry(name, source_repo=WORKSPACE if skill.origin == "project" else LOCAL)
            shared = [each for each in named if (each.home, each.name) == (home, name)]
            own = shared or [Registration(home, entry, registered=False)]
        own = [each for each in own if each.registered] or own[:1]
        return [replace(each, folder=skill.folder) for each in own]

    def _decoded(self, skill: Registration) -> Registration:
        """The registration with its whole entry, which `only` left out."""
        if not skill.registered:
            return skill
        entries = read_settled_registry(skill.home.registry).entries(lambda n: n == skill.name)
        return replace(skill, entry=entries.get(skill.name, skill.entry))


def _latest_verdict(skill: Registration) -> float:
    history = skill.entry.history
    return (parse_time(history[-1].timestamp) or 0) if history else -1
