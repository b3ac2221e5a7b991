"""A skill as the rules see it: read once, and parsed only as far as a rule asks."""

import os
from functools import cached_property
from pathlib import Path

from ..skills.folders import SKILL_FILE
from ..skills.frontmatter import Frontmatter, Problem, parse_frontmatter
from .contents import TextFile, read_contents
from .finding import Hit, Profile
from .links import LinkMap
from .lookups import Lookups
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
        self.contents = read_contents(self.folder)
        self.files: list[TextFile] = self.contents.files
        self.by_path = {file.path: file for file in self.files}
        self.entry_name = self.contents.entry_name or SKILL_FILE
        self.entry: TextFile | None = self.by_path.get(self.entry_name)
        self._allowance = ParsingAllowance()

    @property
    def place(self) -> str:
        """What a finding about the whole skill points at."""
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
    def links(self) -> LinkMap:
        return LinkMap(self.folder, self.contents.paths, self.body, self.lookups)

    @cached_property
    def cited(self) -> list[MarkdownFile]:
        """The bundled Markdown files that the body sends the agent to."""
        return [
            MarkdownFile(file.path, file.text, 1, self._allowance)
            for file in self.files
            if file.path in self.links.cited and file is not self.entry
        ]

    def hit_at(self, key: str, variant: str | None = None, /, **values: object) -> Hit:
        """A hit on a key of the frontmatter, which stays the same while its value is edited."""
        span = (0, len(key)) if key in self.front.fields else None
        return Hit(self.entry_name, self.front.line(key), values, span, variant, subject=key)
