"""A skill in its project: where its references are looked up, and what shows they were right."""

import os
import posixpath
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from ...skills.folders import is_repository, up_to_repository
from ..document import Document
from ..finding import Hit
from ..rule import SkillSource
from .mentions import Cue
from .tree import tree_at


class SkillInProject:
    """Paths are relative to the top of the repository, or of the project if it is in none."""

    def __init__(self, skill: SkillSource, project: Path) -> None:
        self.skill = skill
        self.lookups = skill.lookups
        self._project = Path(os.path.realpath(project))
        self.top = next(filter(is_repository, up_to_repository(self._project)), self._project)
        self.tree = tree_at(self.top)
        self.history = self.tree.history
        self.has = cache(self._has)
        self.seen_places = set(self.lookups.resolved.values())

    @cached_property
    def bases(self) -> list[str]:
        """The skill's package in a monorepo, and the folders above it."""
        package = self._project.relative_to(self.top)
        return list(map(str, (package, *package.parents)))

    @cached_property
    def link(self) -> str:
        """The skill's folder, or its link if it is linked from elsewhere."""
        folder = self.skill.folder
        return self.relative(Path(os.path.realpath(folder.parent), folder.name))

    @cached_property
    def folder(self) -> str:
        real = self.relative(self.skill.real_folder)
        return self.link if real.startswith("../") else real

    def relative(self, path: str | Path) -> str:
        return os.path.relpath(path, self.top)

    def _has(self, path: str) -> bool:
        # One missing folder stands for all the paths below it.
        folder = posixpath.dirname(path)
        is_there = (not folder or self.has(folder)) and self.lookups.is_present(
            f"{self.top}/{path}"
        )
        return is_there or self.tree.paths.get(path) == "S"

    def text(self, path: str) -> str:
        if not self.has(path):
            return ""
        self.lookups.follow(self.top / path)
        return self.tree.text(path)

    def depend_on_git(self, *names: str) -> None:
        for name in names if self.history.folder else ():
            self.lookups.exists(f"{self.history.folder}/{name}")

    def said_at(self, commit: str, document: Document, start: int, text: str, cue: Cue) -> bool:
        """Returns whether the skill already made the reference in that commit."""
        then = self.history.text_at(commit, f"{self.folder}/{document.path}")
        return (document.line_at(start).text.strip() if cue else text) in then

    def hit(
        self,
        document: Document,
        start: int,
        text: str,
        reference: str,
        variant: str | None,
        **values: str,
    ) -> Hit:
        # Staging a move is what shows where something went.
        self.depend_on_git("index")
        hit = document.hit(start, start + len(text), variant, None, name=text, **values)
        was_seen = reference in self.lookups.resolved
        return replace(hit, subject=text, reference=reference if was_seen else "")
