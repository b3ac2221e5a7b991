"""Holds the skill that `improve` or `draft` works on, and vets new descriptions for that skill."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..agents.listing import Visibility
from ..agents.registry import AGENTS
from ..agents.skill_files import SkillFiles
from ..base.files import MB, read_bytes, real_path
from ..base.masking import mask
from ..base.text import command_line, one_line
from ..catalog.library import Library
from ..catalog.scanner import scan
from ..checks.checker import check_folder
from ..checks.finding import Finding
from ..checks.rules.description import CONCISE_LIMIT, HARD_LIMIT
from ..checks.settings import CheckSettings
from ..judge.questions import quoted
from ..messages import Message, message
from ..skills.folder_copy import copy_folder
from ..skills.folders import SKILL_FILE, identity
from ..skills.frontmatter import read_frontmatter
from ..triggers.agent_rosters import Rosters
from ..triggers.roster import Roster
from .description_edit import frontmatter_of, with_description

BODY_CHARACTERS = 6000
_BEST_FIRST = ("whole", "shortened", "dropped", "never_listed")


@dataclass(frozen=True)
class Candidate:
    description: str
    # The listing that the agent would then show.
    roster: Roster
    # Why the description must not be used, whatever it scores.
    objection: Message | None


class TargetSkill:
    """Reads the skill once, and never writes to the skill's folder."""

    def __init__(
        self, library: Library, folder: Path, checks: CheckSettings, agent: str | None = None
    ) -> None:
        self._library = library
        self._checks = checks
        self._agent = agent
        self.folder = folder
        self.path = folder / SKILL_FILE
        self.name, self.roster = Rosters(library, preferred=agent).around(folder)
        self.rivals = [each for each in self.roster.listed if each.name != self.name]
        self.front = read_frontmatter(folder)
        self.description = self.front.text("description")
        self.content = read_bytes(self.path, MB)

    @property
    def length_limit(self) -> int:
        return CONCISE_LIMIT if self._checks.profile == "strict" else HARD_LIMIT

    @property
    def draft_command(self) -> str:
        return command_line("draft", self.name if self.roster.agent else self.folder)

    def quoted(self, *, whole: bool = False) -> str:
        """Returns the skill's name, description and body as JSON for a judge's prompt."""
        body = mask(self.front.body.strip())[: None if whole else BODY_CHARACTERS]
        return quoted({"name": self.name, "description": self.description, "body": body})

    def with_description(self, description: str) -> Candidate:
        content = with_description(self.path, self.content, description)
        files = SkillFiles()
        files.suppose(self.folder, content)
        objections = [*self._new_findings(content), *self._losses_of_room(files)]
        if objections or not self.roster.agent:
            listed = frontmatter_of(content).listed_description
            roster = self.roster.with_description(self.name, listed)
        else:
            rosters = Rosters(self._library, preferred=self._agent, files=files)
            _, roster = rosters.around(self.folder)
            if not roster.description_of(self.name):
                objections.append(message("improve.no_room", agent=AGENTS[self.roster.agent].title))
        return Candidate(description, roster, next(iter(objections), None))

    def body_findings(self, content: bytes) -> Iterator[Message]:
        """Yields a finding of each kind of which the new SKILL.md has more than the old."""
        before, after = (
            [
                each
                for each in self._findings(version, with_files=True)
                if each.severity != "info" or each.code.startswith("SEC_")
            ]
            for version in (self.content, content)
        )
        added = Counter((e.code, e.severity) for e in after)
        added -= Counter((e.code, e.severity) for e in before)
        known = {each.identity for each in before}
        for each in sorted(after, key=lambda each: each.identity in known):
            if added.pop((each.code, each.severity), None):
                yield message("improve.fails_check", code=each.code, finding=each.message)

    def _new_findings(self, content: bytes) -> Iterator[Message]:
        """Yields any error in the new description, and any warning that the skill did not have."""
        known = {each.code for each in self._findings(self.content)}
        line = frontmatter_of(content).line("description")
        for each in self._findings(content):
            is_own = each.is_serious and each.line == line
            if is_own or (each.severity != "info" and each.code not in known):
                yield message("improve.fails_check", code=each.code, finding=each.message)

    def _findings(self, content: bytes, *, with_files: bool = False) -> list[Finding]:
        def skip(path: Path) -> bool:
            is_page = path == real_path(self.folder) / SKILL_FILE
            return is_page or path.name == ".git" or not with_files

        with tempfile.TemporaryDirectory() as made:
            folder = Path(made, self.folder.name)
            copy_folder(self.folder, folder, skip=skip, follow_outside=lambda _: False)
            (folder / SKILL_FILE).write_bytes(content)
            return check_folder(folder, self._library.catalog, self._checks).findings

    def _losses_of_room(self, files: SkillFiles) -> Iterator[Message]:
        """Yields an objection for each skill that an agent would then list less fully."""
        now, own = self._library.catalog, identity(self.folder)
        before = {skill.path: skill for skill in now.skills}
        agents = {*now.present, *self._checks.agents, self.roster.agent}
        skills = scan(self._library, self._library.here, files).skills
        for skill in sorted(skills, key=lambda each: each.path != own):
            for agent, seen in skill.agents.items():
                is_compared = agent in agents and skill.path in before
                if is_compared and _rank(seen) > _rank(before[skill.path].agents[agent]):
                    key = "improve.pushed_out" if skill.path == own else "improve.pushes_out"
                    yield message(key, agent=AGENTS[agent].title, name=one_line(skill.name, 64))


def _rank(seen: Visibility) -> int:
    return _BEST_FIRST.index(seen.description) if seen.offered else len(_BEST_FIRST)
