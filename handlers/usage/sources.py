"""Finds the agents' transcripts, and the projects that the transcripts point to."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..agents.registry import AGENTS
from ..agents.transcripts.use import TranscriptFormat
from ..base.files import real_path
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

    def exists(self) -> bool:
        return os.path.isdir(self.root)

    def is_transcript(self, path: str) -> bool:
        return format_of(self.agent).is_transcript(Path(path)) and is_storable(path)


class TranscriptFiles(NamedTuple):
    files: list[str]
    # Whether the source has too many folders to watch them all.
    is_wide: bool
    # The folders that are there and cannot be listed.
    unlistable: list[str]


@cache
def has_format(agent: str) -> bool:
    return AGENTS[agent].has_transcripts


@cache
def format_of(agent: str) -> TranscriptFormat:
    return AGENTS[agent].transcripts


def sources_in(homes: Iterable[Home]) -> list[TranscriptSource]:
    sources = (
        TranscriptSource(home.agent, real_path(root))
        for home in homes
        if has_format(home.agent)
        for root in format_of(home.agent).roots(home.path)
    )
    return [source for source in dict.fromkeys(sources) if is_storable(source.root)]


def list_transcripts(source: TranscriptSource) -> TranscriptFiles:
    files: list[str] = []
    errors: list[OSError] = []
    folders = 0
    for folder, _, names in walk_tree(source.root, on_error=errors.append):
        folders += 1
        files += filter(source.is_transcript, (f"{folder}/{name}" for name in names))
    gone = (FileNotFoundError, NotADirectoryError)
    unlistable = [each.filename for each in errors if not isinstance(each, gone)]
    return TranscriptFiles(
        files, folders > MOST_WATCHED_FOLDERS, list(filter(is_storable, unlistable))
    )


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
