"""Defines a rule, and the skill as rules see it: read once, and parsed only as far as they ask.

A rule's texts are in the catalogue: `AREA.CODE` (the message), `AREA.CODE_fix` and `AREA.CODE_why`.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..skills.folders import SKILL_FILE
from ..skills.frontmatter import Frontmatter, Problem, parse_frontmatter
from .commands.mentions import Mention, path_mentions
from .commands.reached import python_modules, reached_scripts
from .commands.surroundings import Surroundings
from .contents import Contents, Lookups
from .document import Document
from .finding import WORST_FIRST, Hit, Level, Profile
from .links import LinkMap
from .markdown import MarkdownFile, ParsingAllowance
from .overlay import NO_EDITS, Overlay
from .placement import NOWHERE, Placement

_MOST_RANKED = 2000


class SkillSource:
    def __init__(
        self,
        folder: Path,
        profile: Profile,
        lookups: Lookups | None = None,
        placement: Placement = NOWHERE,
        overlay: Overlay = NO_EDITS,
    ) -> None:
        # Not resolved: an agent knows a linked skill by the name of the link.
        self.folder = Path(os.path.abspath(folder))
        self.profile: Profile = profile
        self.lookups = lookups or Lookups()
        self.placement = placement
        self.overlay = overlay
        self.contents = Contents(self.folder, overlay)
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
    def real_folder(self) -> Path:
        return Path(os.path.realpath(self.folder))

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
        return LinkMap(self.folder, set(self.contents.paths), self.body, self.lookups)

    @cached_property
    def cited(self) -> list[MarkdownFile]:
        """Returns the bundled Markdown files that the body sends the agent to."""
        return [
            MarkdownFile(file.path, file.text, 1, self._allowance)
            for file in self.files
            if file.path in self.links.cited and file is not self.entry
        ]

    @cached_property
    def page(self) -> Document | None:
        """Returns the whole of SKILL.md, prepared for searching."""
        return next((each for each in self.documents if each.path == self.entry_name), None)

    @property
    def body_start(self) -> int:
        return len(self.entry.text) - len(self.front.body) if self.entry else 0

    def is_fenced(self, offset: int) -> bool:
        """Returns whether the offset in the body lies in a fenced code block."""
        return bool(self.page and self.page.fence_at(self.body_start + offset))

    @cached_property
    def mentions(self) -> list[Mention]:
        return list(path_mentions(self.page, self.body_start)) if self.page else []

    @cached_property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.folder, self.contents, self.placement, self.lookups, self.overlay)

    @cached_property
    def scripts(self) -> list[Document]:
        """Returns the bundled scripts that an agent may come to run."""
        texts = (each.text for each in (self.entry, *self.cited) if each)
        return reached_scripts(self.documents, "\n".join(texts), self.mentions)

    @cached_property
    def python_modules(self) -> dict[str, bool]:
        return python_modules(self.contents.paths)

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


Check = Callable[[SkillSource], Iterable[Hit]]


class Rule(Struct, frozen=True):
    code: str
    default: Level
    strict: Level
    check: Check
    # Whether a warning or an error from the rule means that the skill cannot run as written.
    stops_working: bool = False

    def level(self, profile: Profile) -> Level:
        return self.strict if profile == "strict" else self.default

    @property
    def area(self) -> str:
        if self.code.startswith("RUN_"):
            return "run"
        return "security" if self.code.startswith(("SEC_", "SCRIPT_")) else "checks"


def rule(
    code: str, *, default: Level, strict: Level, stops_working: bool = False
) -> Callable[[Check], Rule]:
    return lambda check: Rule(code, default, strict, check, stops_working)


def document_rule(
    code: str,
    *,
    default: Level,
    strict: Level,
    most_lines: int | None = None,
    reads_binary: bool = False,
) -> Callable[[Callable[[Document], Iterable[Hit]]], Rule]:
    """Makes a rule that sees each text file alone. The strict profile ignores a hit's severity.

    With `most_lines`, a file gives one hit a line, on no more than that many lines.
    """

    def check(find: Callable[[Document], Iterable[Hit]], skill: SkillSource) -> Iterator[Hit]:
        others = skill.contents.searchable_others() if reads_binary else ()
        for document in chain(skill.documents, map(Document, others)):
            hits = _first_on_each_line(find(document), most_lines) if most_lines else find(document)
            for hit in hits:
                yield replace(hit, severity=None) if skill.profile == "strict" else hit

    return lambda find: Rule(code, default, strict, partial(check, find))


def _first_on_each_line(hits: Iterable[Hit], limit: int) -> Iterable[Hit]:
    by_line: dict[int, Hit] = {}
    # Worst first, so that mild hits cannot crowd out a serious one.
    ranked = sorted(
        islice(hits, _MOST_RANKED), key=lambda h: WORST_FIRST.index(h.severity or "high")
    )
    for hit in ranked:
        by_line.setdefault(hit.line, hit)
        if len(by_line) == limit:
            break
    return by_line.values()
