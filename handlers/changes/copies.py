"""The two copies of a promoted skill, and which one each agent loads."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from ..agents.registry import AGENTS
from ..base.files import real_path
from ..base.text import short_path
from ..catalog.catalog import Catalog
from ..catalog.library import Library
from ..catalog.projects import project_root_of
from ..feedback.account import Account
from ..feedback.ledger import History
from ..messages import Message, message
from ..skills.folders import is_skill

# A skill that is hidden from the model, or past the budget, is loaded all the same.
LOADED = (None, "hidden", "racing", "over_budget")


@dataclass(frozen=True)
class Copies:
    """The project's copy of a skill, and the one that is or would be installed from it."""

    source: Path
    installed: Path

    def shown(self) -> dict[str, str]:
        return {"source": short_path(self.source), "installed": short_path(self.installed)}

    @property
    def is_in_place(self) -> bool:
        """Whether the source is where it would go already, as when the home's folder is a link."""
        return real_path(self.source.parent) == real_path(self.installed.parent)

    @property
    def is_in_the_way(self) -> bool:
        """Whether promoting would replace an installed copy."""
        return os.path.lexists(self.installed) and not self.is_in_place


def copies_in(account: Account) -> Copies | None:
    if not (source := account.promoted_from):
        return None
    copies = Copies(source.folder, account.skill_with(account.installed).folder)
    are_two = is_skill(copies.source) and is_skill(copies.installed)
    return copies if are_two and source.path != real_path(copies.installed) else None


def copies_of(history: History) -> Copies | None:
    """Returns both copies, if the skill is the installed one and the project still has its own."""
    accounts = (share.account for share in history.registered)
    found = (copies_in(each) for each in accounts if each.installed == history.skill.id)
    return next(filter(None, found), None)


@dataclass(frozen=True)
class Loaders:
    """The person's agents that load each of the two copies."""

    copies: Copies
    # The installed copy in other projects, and the project's copy in its own.
    everywhere: list[str]
    in_project: list[str]

    @property
    def copy_in_use(self) -> Path:
        """The copy to edit, which is the project's as long as an agent still loads that."""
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
    outside = replace(library, projects=[], here=None).catalog
    inside = replace(library, projects=[project], here=project).catalog
    return Loaders(copies, _loading(outside, copies.installed), _loading(inside, copies.source))


def _loading(catalog: Catalog, folder: Path) -> list[str]:
    """Returns the person's agents that load the folder."""
    [skill] = catalog.at([folder])
    return [a for a, seen in skill.agents.items() if seen.cause in LOADED and a in catalog.present]
