"""Finds the working skills that a change would hide, by asking each agent's own loader."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ..agents.listing import Start
from ..agents.registry import AGENTS
from ..agents.skill_files import Entries, SkillFile, SkillFiles
from ..base.files import real_path
from ..base.text import short_path
from ..catalog.catalog import Skill
from ..catalog.library import Library
from ..catalog.scanner import NOWHERE
from ..catalog.views import View, homes_of
from ..checks.copies import differing_files
from ..checks.placement import project_of
from ..messages import Message, joined, message
from ..skills.folders import SKILL_FILE
from .change import Change, is_folder
from .copies import LOADED


class _PlannedFiles(SkillFiles):
    """Shows a loader the disk as a change would leave it."""

    def __init__(self, change: Change) -> None:
        super().__init__()
        self.planned: dict[Path, bytes] = {}
        self._links: dict[Path, Path] = {}
        for path, _, node in change.edits:
            old = self._entries_at(str(path.parent))
            folders, files = ({*each} - {path.name} for each in (old.folders, old.files))
            if node and node.kind == "link":
                self._links[path] = real_path(path.parent / os.fsdecode(node.data))
            if is_folder(node) or (path in self._links and self._links[path].is_dir()):
                folders.add(path.name)
            elif node:
                files.add(path.name)
                self.planned[path] = change.read(path) or b""
            links = [*old.links, path.name] if path in self._links else old.links
            self._entries[str(path.parent)] = Entries(sorted(folders), sorted(files), links)

    def real(self, path: Path) -> Path:
        return self._links.get(found := super().real(path), found)

    def read(self, folder: Path, name: str = SKILL_FILE) -> SkillFile:
        if name == SKILL_FILE and (data := self.planned.get(real_path(self.real(folder) / name))):
            self.suppose(folder, data)
        return super().read(folder, name)


def hidden_by(
    change: Change,
    library: Library,
    skills: Iterable[Skill],
    agents: Iterable[str],
    replaced: Path | None = None,
) -> dict[Path, Message]:
    """Says, by the real folder of each skill that would come to win, what that skill would hide.

    `skills` are those that the change edits, whose projects need not be in the library.
    `replaced` is the real folder of a skill whose place the change is meant to take.
    """
    before, after = SkillFiles(), _PlannedFiles(change)
    projects = filter(None, map(project_of, [*skills, *library.catalog.skills]))
    starts = dict.fromkeys(map(real_path, [library.here or NOWHERE, *projects]))
    losses: dict[Path, dict[Message, None]] = defaultdict(dict)
    for agent in (AGENTS[name] for name in agents):
        homes = homes_of(agent, library.homes, before) or [agent.current_home()]
        for folder, home in ((folder, home) for folder in starts for home in homes):
            now = _rivalries(View.of(agent, Start(folder, home, after)))
            then = View.of(agent, Start(folder, home, before)) if now else None
            for loser, winner in sorted(now - _rivalries(then)) if then else ():
                seen = then and then.sighting(loser)
                was_loaded = seen and seen.visibility.cause in LOADED
                if (
                    was_loaded
                    and loser != replaced
                    and differing_files(loser, winner, after.planned)
                ):
                    loss = message("fix.hides", agent=agent.title, path=short_path(loser))
                    losses[winner][loss] = None
    return {winner: joined(each, " ") for winner, each in losses.items()}


def _rivalries(view: View) -> set[tuple[Path, Path]]:
    """Returns the real folder of each skill that does or may lose, with that of its namesake."""
    real = view.start.files.real
    return {
        (real(each.folder), real(other))
        for each in view.listing.sightings
        for other in filter(None, [each.visibility.winner, *each.visibility.rivals])
    }
