"""The skills that an agent chooses among."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..base.errors import WardenError
from ..messages import Message
from ..skills.frontmatter import is_hidden_from_model, read_description
from .estimates import Listed


@dataclass(eq=False)
class Roster:
    listed: list[Listed] = field(default_factory=list)
    folders: dict[str, Path] = field(default_factory=dict)
    # Those whose description cannot be read, and why.
    left_out: dict[Path, WardenError] = field(default_factory=dict)
    # Those that the agent does not offer to its model, and why.
    withheld: dict[Path, Message] = field(default_factory=dict)
    # Whose listing it is. None if it is just some folders, by no agent's rules.
    agent: str | None = None
    names_only: bool = False
    # Those whose SKILL.md, copied to a fresh home, would not be listed as it is here.
    altered: set[str] = field(default_factory=set)
    # What a reader of the results must know about the listing.
    notes: list[Message] = field(default_factory=list)

    def description_of(self, name: str) -> str:
        """Empty if the agent lists only the skill's name."""
        return next(each.description for each in self.listed if each.name == name)

    def with_description(self, name: str, description: str) -> "Roster":
        """The same listing with one description swapped."""
        listed = [Listed(name, description) if each.name == name else each for each in self.listed]
        return replace(self, listed=listed, altered=self.altered | {name})


def roster_of(folders: Iterable[Path]) -> Roster:
    """Reads the skills in these folders. Of two with one name, only the first is listed."""
    roster = Roster()
    for folder in folders:
        try:
            name, description = read_description(folder)
            if name not in roster.folders and not is_hidden_from_model(folder):
                roster.folders[name] = folder
                roster.listed.append(Listed(name, description))
        except WardenError as error:
            roster.left_out[folder] = error
    return roster
