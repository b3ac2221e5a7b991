"""A roster is the list of skills that an agent chooses among."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import Struct

from ..base.errors import WardenError
from ..messages import Message
from ..skills.frontmatter import is_hidden_from_model, read_description


class ListedSkill(Struct, frozen=True, order=True):
    """Holds what an agent sees of a skill before loading the skill."""

    name: str
    description: str


@dataclass(eq=False)
class Roster:
    listed: list[ListedSkill] = field(default_factory=list)
    folders: dict[str, Path] = field(default_factory=dict)
    # The skills whose description cannot be read, and why.
    left_out: dict[Path, WardenError] = field(default_factory=dict)
    # The skills that the agent does not offer to its model, and why.
    withheld: dict[Path, Message] = field(default_factory=dict)
    # The agent whose listing this is, or None for plain folders read by no agent's rules.
    agent: str | None = None
    names_only: bool = False
    # The skills that would be listed differently if their SKILL.md were copied to a fresh home.
    altered: set[str] = field(default_factory=set)
    # What a reader of the results must know about the listing.
    notes: list[Message] = field(default_factory=list)

    def description_of(self, name: str) -> str:
        """Returns the listed description, which is empty if the agent lists only the name."""
        return next(each.description for each in self.listed if each.name == name)

    def with_description(self, name: str, description: str) -> "Roster":
        changed = ListedSkill(name, description)
        listed = [changed if each.name == name else each for each in self.listed]
        return replace(self, listed=listed, altered=self.altered | {name})


def roster_of(folders: Iterable[Path]) -> Roster:
    """Reads the skills in the folders. Of two skills with one name, only the first is listed."""
    roster = Roster()
    for folder in folders:
        try:
            name, description = read_description(folder)
            if name not in roster.folders and not is_hidden_from_model(folder):
                roster.folders[name] = folder
                roster.listed.append(ListedSkill(name, description))
        except WardenError as error:
            roster.left_out[folder] = error
    return roster
