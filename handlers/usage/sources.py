"""Finds the agents' transcripts, and the projects that the transcripts point to."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..agents.registry import AGENTS
from ..agents.transcripts.use import TranscriptDatabase, TranscriptFormat, UseCounter
from ..base.files import file_stamp, real_path
from ..base.text import is_storable
from ..base.trees import walk_tree
from ..catalog.homes import Home
from ..catalog.projects import enclosing_project, project_roots
from ..skills.folders import skills_in

COMPRESSED = ".zst"
MOST_WATCHED_FOLDERS = 2000


class TranscriptSource(NamedTuple):
    agent: str
    # Links are resolved, because file events name the real path.
    root: Path
    # The root as the agent names it, which is how its format knows a transcript.
    named: Path

    def exists(self) -> bool:
        return (os.path.isfile if database_of(self.agent) else os.path.isdir)(self.root)

    def is_transcript(self, path: str) -> bool:
        named = Path(str(self.named) + path.removeprefix(str(self.root)))
        return format_of(self.agent).is_transcript(named) and is_storable(path)


class TranscriptFiles(NamedTuple):
    # The stamp of each transcript, by its path.
    stamps: dict[str, tuple[int, ...]]
    # Whether the source has too many folders to watch them all.
    is_wide: bool
    # The folders that are there and cannot be listed.
    unlistable: list[str]
    # Whether some lie behind a link, where no watch reaches.
    has_links: bool


@cache
def has_format(agent: str) -> bool:
    return AGENTS[agent].has_transcripts


@cache
def format_of(agent: str) -> TranscriptFormat:
    return AGENTS[agent].transcripts


def database_of(agent: str) -> TranscriptDatabase | None:
    return getattr(format_of(agent), "DATABASE", None)


def sources_in(homes: Iterable[Home]) -> list[TranscriptSource]:
    sources = (
        TranscriptSource(home.agent, real_path(root), root)
        for home in homes
        if has_format(home.agent)
        for root in format_of(home.agent).roots(home.path)
    )
    distinct = {(source.agent, source.root): source for source in sources}
    return [source for source in distinct.values() if is_storable(source.root)]


def counted_by_agents(homes: Iterable[Home]) -> list[tuple[str, str, float]]:
    """Returns the agent, the name and the time of each last use that an agent has counted."""
    return [
        (home.agent, name, time)
        for home in homes
        if has_format(home.agent) and isinstance(counter := format_of(home.agent), UseCounter)
        for name, time in counter.last_uses(home.path).items()
    ]


def list_transcripts(source: TranscriptSource) -> TranscriptFiles:
    if database := database_of(source.agent):
        return _list_conversations(source, database)
    files: list[str] = []
    errors: list[OSError] = []
    folders = 0
    tops = [source.root]
    for folder, inner, names in walk_tree(source.root, follow_links=True, on_error=errors.append):
        for name in [each for each in inner if os.path.islink(f"{folder}/{each}")]:
            target = real_path(f"{folder}/{name}")
            if any(target.is_relative_to(top) or top.is_relative_to(target) for top in tops):
                inner.remove(name)
            else:
                tops.append(target)
        folders += 1
        files += filter(source.is_transcript, (f"{folder}/{name}" for name in names))
    gone = (FileNotFoundError, NotADirectoryError)
    unlistable = [each.filename for each in errors if not isinstance(each, gone)]
    is_wide = folders > MOST_WATCHED_FOLDERS
    stamps = {file: stamp for file in files if (stamp := file_stamp(Path(file)))}
    return TranscriptFiles(stamps, is_wide, list(filter(is_storable, unlistable)), len(tops) > 1)


def _list_conversations(source: TranscriptSource, database: TranscriptDatabase) -> TranscriptFiles:
    try:
        found = database.stamps(source.root) if source.exists() else {}
    except OSError:
        return TranscriptFiles({}, False, [str(source.root)], False)
    stamps = {f"{source.root}/{conversation}": stamp for conversation, stamp in found.items()}
    return TranscriptFiles(stamps, False, [], False)


def projects_with_skills(folders: Iterable[str], homes: Sequence[Home]) -> list[Path]:
    """Returns the projects that hold skills and enclose one of the conversations' folders."""
    personal = {real_path(home.skills) for home in homes}
    starts = (Path(folder) for folder in folders if os.path.isabs(folder) and os.path.isdir(folder))
    projects = {real_path(each) for each in map(enclosing_project, starts) if each}
    return sorted(
        project
        for project in filter(is_storable, projects - {real_path(Path.home())})
        if any(skills_in(r) for r in project_roots(project) if real_path(r) not in personal)
    )
