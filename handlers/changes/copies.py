"""Says which copy of a promoted skill each agent loads, and whether the copies have drifted."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..agents.registry import AGENTS
from ..base.errors import WardenError
from ..base.files import real_path
from ..base.text import one_line, short_path
from ..catalog.catalog import Catalog
from ..catalog.homes import Home
from ..catalog.projects import project_root_of
from ..catalog.skills import Library, Registration
from ..catalog.trials import drifted_files, promoted_from
from ..feedback.registry import Registry
from ..messages import Message, message
from ..notify.notice import Concern, Severity

# A skill that is hidden from the model, or past the budget, is loaded all the same.
_LOADED = (None, "hidden", "over_budget")


@dataclass(frozen=True)
class Copies:
    """The project's copy of a promoted skill, and the installed one."""

    source: Path
    installed: Path

    def shown(self) -> dict[str, str]:
        return {"source": short_path(self.source), "installed": short_path(self.installed)}


def copies_of(library: Library, skill: Registration) -> Copies | None:
    source = promoted_from(skill.entry)
    installed = library.direct_folders(skill.home, skill.entry)
    if source and installed and real_path(source) != real_path(installed[0]):
        return Copies(source, installed[0])
    return None


@dataclass(frozen=True)
class Loaders:
    """Which of the person's agents load each copy."""

    copies: Copies
    # The installed copy in other projects, and the project's copy in its own.
    everywhere: list[str]
    in_project: list[str]

    @property
    def copy_in_use(self) -> Path:
        """The one to edit: the project's, as long as an agent still loads it."""
        return self.copies.source if self.in_project else self.copies.installed

    def lines(self) -> list[Message]:
        everywhere, in_project = self.everywhere, self.in_project
        groups = {
            "loads_installed": [agent for agent in everywhere if agent not in in_project],
            "loads_both": [agent for agent in everywhere if agent in in_project],
            "loads_source": [agent for agent in in_project if agent not in everywhere],
        }
        lines = [
            message(f"actions.{key}", agent=AGENTS[agent].title, **self.copies.shown())
            for key, agents in groups.items()
            for agent in agents
        ]
        nobody = message("actions.loads_nobody", **self.copies.shown())
        return lines if everywhere else [*lines, nobody]


def loaders_of(library: Library, copies: Copies) -> Loaders:
    root = project_root_of(copies.source)
    project = root.parent.parent if root else copies.source
    outside = replace(library.whole, workspaces=[], here=None).catalog
    inside = replace(library.whole, workspaces=[project], here=project).catalog
    return Loaders(copies, _loading(outside, copies.installed), _loading(inside, copies.source))


def promoted_in(library: Library, home: Home, registry: Registry) -> list[Registration]:
    """The registry's skills that have two copies."""
    skills = (Registration(home, entry) for entry in registry.origins())
    return [skill for skill in skills if copies_of(library, skill)]


def drift(library: Library, skill: Registration) -> Message | None:
    """How the copies of a promoted skill differ, and how to make them the same again."""
    if not (copies := copies_of(library, skill)):
        return None
    try:
        files = drifted_files(copies.source, copies.installed)
    except WardenError as error:
        return error.message
    listed = one_line(", ".join(files), 160)
    return message("actions.drifted", files=listed, **copies.shown()) if files else None


def drift_concern(library: Library, skill: Registration) -> Concern | None:
    if not (reason := drift(library, skill)):
        return None
    return Concern(
        kind="drift",
        severity=Severity.WARNING,
        title=message("actions.drift_title", name=one_line(skill.name, 64)),
        reason=reason,
        command=library.whole.command("promote", skill.home, skill.name),
        home=str(skill.home.path),
        skill=skill.name,
    )


def _loading(catalog: Catalog, folder: Path) -> list[str]:
    """The agents that load the folder, of those that the person has."""
    path = real_path(folder)
    return [
        agent
        for skill in catalog.skills
        if skill.path == path
        for agent, view in skill.agents.items()
        if view.cause in _LOADED and agent in catalog.present
    ]
