"""A skill as the rules see it: read once, and parsed only as far as a rule asks."""

import os
from functools import cached_property
from pathlib import Path

from ..skills.folders import SKILL_FILE
from ..skills.frontmatter import Frontmatter, Problem, parse_frontmatter
from .contents import Contents, Lookups
from .document import Document
from .finding import Hit, Level, Profile
from .links import LinkMap
from .markdown import MarkdownFile, ParsingAllowance
from .placement import NOWHERE, Placement


class SkillSource:
    def __init__(
        self,
        folder: Path,
        profile: Profile,
        lookups: Lookups | None = None,
        placement: Placement = NOWHERE,
    ) -> None:
        # Not resolved: an agent knows a linked skill by the name of the link.
        self.folder = Path(os.path.abspath(folder))
        self.profile: Profile = profile
        self.lookups = lookups or Lookups()
        self.placement = placement
        self.contents = Contents(self.folder)
        self.files = self.contents.files
        self.by_path = {file.path: file for file in self.files}
        self.entry_name = self.contents.entry_name or SKILL_FILE
        self.entry = self.by_path.get(self.entry_name)
        self._allowance = ParsingAllowance()

    @property
    def place(self) -> str:
        """Returns the path that a finding about the whole skill points at."""
        return self.entry_name if self.contents.entry_name else "."

    @cached_property
    def front(self) -> Frontmatter:
        if self.entry is None:
            return Frontmatter({}, "", 1, Problem("absent"))
        return parse_frontmatter(self.entry.text)

    @cached_property
    def body(self) -> MarkdownFile:
        return MarkdownFile(self.entry_name, self.front.body, self.front.body_line, self._allowance)

    @cached_property
    def documents(self) -> list[Document]:
        return [Document(file) for file in self.files]

    @cached_property
    def links(self) -> LinkMap:
        return LinkMap(self.folder, self.contents.paths, self.body, self.lookups)

    @cached_property
    def cited(self) -> list[MarkdownFile]:
        """Returns the bundled Markdown files that the body sends the agent to."""
        return [
            MarkdownFile(file.path, file.text, 1, self._allowance)
            for file in self.files
            if file.path in self.links.cited and file is not self.entry
        ]

    def lowered(self, level: Level) -> Level | None:
        """Returns the severity for weak evidence, or None under the strict profile."""
        return None if self.profile == "strict" else level

    def hit_at(
        self,
        key: str,
        /,
        variant: str | None = None,
        severity: Level | None = None,
        **values: object,
    ) -> Hit:
        """Returns a hit on a frontmatter key. Its identity survives edits of the key's value."""
        span = (0, len(key)) if key in self.front.fields else None
        return Hit(
            self.entry_name, self.front.line(key), values, span, variant, severity, subject=key
        )
