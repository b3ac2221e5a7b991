"""What a skill's findings depend on beyond its own files: how the agents see it."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct, structs

from ..agents.listing import Budget, Cause, Visibility
from ..agents.registry import AGENTS
from ..agents.skill_files import SkillFiles
from ..base.errors import WardenError
from ..catalog.catalog import Catalog, Skill
from ..catalog.projects import project_root_of
from ..catalog.views import refusals_of
from ..messages import Message
from ..skills.folders import is_skill
from .copies import differing_files
from .settings import ProjectSettings, project_file_finder, read_project_settings

_NOT_LOADED = ("unread", "misplaced", "refused")


class Overflow(Struct, frozen=True):
    """An agent's listing that is over its budget."""

    budget: Budget
    # The names of the skills that lose some or all of their entry.
    cut: list[str]


class Placement(Struct, frozen=True, kw_only=True):
    # False where no agent looks. `agents` then names the agents that would refuse the skill.
    is_installed: bool = False
    is_plugin: bool = False
    # Unlike `is_plugin`, this stays true when the skill is checked as if it were the person's own.
    lies_in_plugin: bool = False
    agents: dict[str, Visibility] = {}
    # The agents that the settings name and, for an installed skill, those that the person has.
    used: list[str] = []
    # The namesakes with other content that are loaded in its place, and by which agents.
    replaced_by: dict[Path, list[str]] = {}
    # The namesakes with other content that chance may load in its place, and in which agents.
    raced_by: dict[Path, list[str]] = {}
    # The files that differ in each namesake that is kept beside it for another agent.
    copies: dict[Path, list[str]] = {}
    # The agents that read its likely copies. A fix must suit them too, or the copies come apart.
    copy_readers: list[str] = []
    # Whether it lies inside another skill.
    is_inner: bool = False
    # The folders inside it that agents list as skills, and which agents do.
    inner: dict[str, list[str]] = {}
    # By agent. Only the skill that is most worth shortening carries an overflow.
    overflows: dict[str, Overflow] = {}
    # The codes that its project's settings file ignores.
    project_ignores: list[str] = []
    # The project, or the package of a monorepo, whose own skill it is.
    project: Path | None = None
    # For a link that was checked out as text, how the agents see the skill that it leads to.
    beyond_link: dict[str, Visibility] = {}

    def having(self, *causes: Cause | None) -> dict[str, Visibility]:
        return {agent: view for agent, view in self.agents.items() if view.cause in causes}

    @property
    def loads_anywhere(self) -> bool:
        return any(view.cause not in _NOT_LOADED for view in self.agents.values())

    @property
    def readers(self) -> set[str]:
        """Returns the agents that load the skill when it is called, whether or not they list it."""
        return set(self.having(None, "hidden", "racing", "over_budget"))

    def may_be_read_by(self, agent: str) -> bool:
        return not self.is_installed or agent not in self.having("unread", "misplaced")

    def is_missed_by(self, agent: str) -> bool:
        """Returns whether it matters to the person that this agent drops the skill."""
        is_lost = self.agents[agent].cause == "misplaced" and not self.loads_anywhere
        return agent in self.used or is_lost

    def with_readings(
        self, folder: Path, readings: dict[str, Visibility], *, is_moved: bool
    ) -> "Placement":
        """Returns the placement once SKILL.md is read so. `is_moved` puts it where agents look."""
        if not self.is_installed:
            refusals = {agent: each for agent, each in readings.items() if each.cause == "refused"}
            return structs.replace(self, agents=_counted(folder, refusals, self.used))
        agents = self.agents | (self.beyond_link if is_moved else {})
        for agent, view in agents.items():
            if view.cause == "unread" or (view.cause == "misplaced" and not is_moved):
                continue
            if (reading := readings.get(agent)) and reading.cause == "refused":
                agents[agent] = reading
            elif view.cause in _NOT_LOADED:
                agents[agent] = Visibility()
        return structs.replace(self, agents=agents)


NOWHERE = Placement()


class Placements:
    """Gives each skill its placement, working out the catalog-wide facts only once."""

    def __init__(self, catalog: Catalog, named: list[str]) -> None:
        self._named = named
        self._catalog = catalog
        self._files = SkillFiles()
        self._used = list(dict.fromkeys([*catalog.present, *named]))
        self._inner: dict[Path, dict[str, list[str]]] = defaultdict(dict)
        self._nested: set[Path] = set()
        self._overflows: dict[Path, dict[str, Overflow]] = defaultdict(dict)
        # The projects' settings files that were read, and why some could not be.
        self.project_files: dict[Path, ProjectSettings] = {}
        self.faults: dict[Path, Message] = {}
        self._project_file = project_file_finder()
        self._copies: dict[tuple[Path, str], list[Path]] = defaultdict(list)
        self._namesakes: dict[tuple[str, int], dict[Path, dict[str, Visibility]]] = defaultdict(
            dict
        )
        for skill in catalog.skills:
            if key := _copy_key(skill):
                self._copies[key].append(skill.path)
            # A link that was checked out as text is no copy of the skill that it leads to.
            if not skill.is_from_plugin and skill.path.is_dir():
                self._namesakes[_likely_copy_key(skill)][skill.path] = skill.agents
        self._find_nested(catalog)
        for agent, budget in catalog.budgets.items():
            if agent in self._used and budget.wanted > budget.limit:
                self._place_overflow(catalog, agent, budget)

    def of(self, skill: Skill) -> Placement:
        is_plugin = skill.origin == "plugin"
        ignores = self._project_ignores(skill)
        agents = _counted(skill.folder, skill.agents, self._used)
        if all(view.cause == "unread" for view in agents.values()):
            refusals = _counted(skill.folder, refusals_of(skill.folder, self._files), self._used)
            return Placement(
                is_plugin=is_plugin,
                lies_in_plugin=skill.is_from_plugin,
                agents=refusals,
                used=self._named,
                # Only an agent that the person lacks digs into a dot folder or another skill.
                is_inner=any(view.cause != "unread" for view in skill.agents.values()),
                project_ignores=ignores,
            )
        replaced_by: dict[Path, list[str]] = {}
        raced_by: dict[Path, list[str]] = {}
        for agent, view in agents.items():
            if view.winner and differing_files(skill.path, view.winner):
                replaced_by.setdefault(view.winner, []).append(agent)
            for rival in view.rivals if agent in self._used else ():
                if differing_files(skill.path, rival):
                    raced_by.setdefault(rival, []).append(agent)
        return Placement(
            is_installed=True,
            is_plugin=is_plugin,
            lies_in_plugin=skill.is_from_plugin,
            agents=agents,
            used=self._used,
            replaced_by=replaced_by,
            raced_by=raced_by,
            copies=self._differing_copies(skill),
            copy_readers=self._copy_readers(skill),
            is_inner=skill.path in self._nested,
            inner=self._inner.get(skill.path, {}),
            overflows=self._overflows.get(skill.path, {}),
            project_ignores=ignores,
            project=project_of(skill),
            beyond_link=self._beyond_link(skill),
        )

    def _beyond_link(self, skill: Skill) -> dict[str, Visibility]:
        for view in skill.agents.values():
            if view.reason and view.reason.key == "catalog.text_link":
                [target] = self._catalog.at([skill.folder.parent / view.reason.values["target"]])
                views = _counted(target.folder, target.agents, self._used)
                return {agent: each for agent, each in views.items() if each.cause != "unread"}
        return {}

    def _differing_copies(self, skill: Skill) -> dict[Path, list[str]]:
        others = self._copies.get(key, []) if (key := _copy_key(skill)) else []
        compared = {
            each: differing_files(skill.path, each) for each in others if each != skill.path
        }
        return {each: files for each, files in compared.items() if files}

    def _copy_readers(self, skill: Skill) -> list[str]:
        namesakes = self._namesakes.get(_likely_copy_key(skill), {})
        others = [views for path, views in namesakes.items() if path != skill.path]
        return [
            agent
            for agent in self._used
            if skill.path in namesakes and any(views[agent].cause != "unread" for views in others)
        ]

    def _project_ignores(self, skill: Skill) -> list[str]:
        path = self._project_file(skill.folder) if skill.origin == "project" else None
        if path is None:
            return []
        if path not in self.project_files:
            try:
                self.project_files[path] = read_project_settings(path)
            except WardenError as error:
                self.project_files[path], self.faults[path] = ProjectSettings(), error.message
        return self.project_files[path].checks.ignored_in(skill.name, skill.folder)

    def _find_nested(self, catalog: Catalog) -> None:
        by_folder = {str(place.folder): s for s in catalog.skills for place in s.places}
        for root in catalog.roots:
            by_folder.pop(str(root), None)
        for skill in catalog.skills:
            outers = [_enclosing(str(place.folder), by_folder) for place in skill.places]
            # One that is also linked into a skills folder, or is a plugin's, is meant as a skill.
            if not all(outers) or (outer := by_folder[outers[0]]).origin != skill.origin:
                continue
            self._nested.add(skill.path)
            views = _counted(skill.folder, skill.agents, self._used)
            if listing := [name for name, view in views.items() if view.offered]:
                self._inner[outer.path][str(skill.folder.relative_to(outers[0]))] = listing

    def _place_overflow(self, catalog: Catalog, agent: str, budget: Budget) -> None:
        listed = [
            (skill, view)
            for skill in catalog.skills
            if (view := skill.agents.get(agent)) and view.cause in (None, "over_budget")
        ]
        cut = [
            skill.name
            for skill, view in listed
            if view.cause or view.description in ("shortened", "dropped")
        ]
        if cut:
            # A person can shorten their own skills, but not a plugin's.
            longest = max(
                (skill for skill, _ in listed),
                key=lambda skill: (skill.origin != "plugin", skill.listing_characters),
            )
            self._overflows[longest.path][agent] = Overflow(budget, cut)


def _counted(folder: Path, views: dict[str, Visibility], used: list[str]) -> dict[str, Visibility]:
    """Keeps the views of the agents that are used, assumed, or own the skill's folder."""
    return {
        name: view
        for name, view in views.items()
        if name in used
        or AGENTS[name].is_assumed
        or not set(AGENTS[name].native_folders).isdisjoint(folder.parts)
    }


def project_of(skill: Skill) -> Path | None:
    own = (place.folder for place in skill.places if place.origin == "project")
    root = next(filter(None, map(project_root_of, own)), None)
    return root.parent.parent if root and not skill.is_from_plugin else None


def _enclosing(folder: str, skills: dict[str, Skill]) -> str:
    while folder := folder.rpartition("/")[0]:
        if folder in skills and is_skill(skills[folder].folder):
            break
    return folder


def _copy_key(skill: Skill) -> tuple[Path, str] | None:
    """Returns the folder that holds the skill's agent folder, and the skill's name."""
    is_own = skill.body_characters and not skill.is_from_plugin
    return (skill.folder.parent.parent.parent, skill.name) if is_own else None


def _likely_copy_key(skill: Skill) -> tuple[str, int]:
    """Returns what copies share wherever they lie: the name, and the description's length."""
    return skill.folder.name, skill.listing_characters
