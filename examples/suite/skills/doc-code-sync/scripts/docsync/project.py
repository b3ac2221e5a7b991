"""Walks a project folder and gathers everything that the rules compare."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from docsync.docs import Page, read_page
from docsync.extractors import EXTRACTORS, extract
from docsync.manifests import READERS, Manifest, read_manifest
from docsync.model import Finding, Location, Route, Source, Symbol
from docsync.modules import Modules
from docsync.routing import served_routes

SKIPPED_FOLDERS = {
    *("node_modules", "vendor", "venv", "dist", "build", "target", "__pycache__"),
    *("test", "tests", "__tests__", "__mocks__", "testdata"),
}
TEST_FILE = re.compile(r"\.(test|spec)\.tsx?$|_test\.(go|py)$|^(test_.*|conftest)\.py$|\.t\.sol$")
# These pages describe the past on purpose.
HISTORY_PAGE = re.compile(r"(?i)(changelog|changes|history|migrat|upgrad).*\.md$")


@dataclass
class Project:
    root: Path
    sources: list[Source]
    pages: list[Page]
    manifests: list[Manifest]
    problems: list[Finding]

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.sources, self.manifests)

    @cached_property
    def symbols(self) -> list[Symbol]:
        return [symbol for source in self.sources for symbol in source.symbols]

    @cached_property
    def served_routes(self) -> list[Route]:
        return served_routes(self.sources, self.modules)

    @cached_property
    def documented_routes(self) -> list[Route]:
        return [route for page in self.pages for route in page.routes]

    @cached_property
    def documented_words(self) -> set[str]:
        return {word for page in self.pages for word in page.words}


def load_project(root: Path) -> Project:
    project = Project(root, [], [], [], [])
    for file in _files(project):
        try:
            _read_file(project, file)
        except (OSError, ValueError, RecursionError) as error:
            _note_unread(project, file, error)
    return project


def _files(project: Project) -> Iterator[Path]:
    def note(error: OSError) -> None:
        _note_unread(project, Path(error.filename), error)

    for folder, folders, names in os.walk(project.root, onerror=note):
        folders[:] = sorted(f for f in folders if f not in SKIPPED_FOLDERS and f[0] != ".")
        for name in sorted(names):
            if not TEST_FILE.search(name) and not HISTORY_PAGE.match(name):
                yield Path(folder, name)


def _read_file(project: Project, file: Path) -> None:
    if file.suffix not in {".md", *EXTRACTORS} and file.name not in READERS:
        return
    path = file.relative_to(project.root).as_posix()
    content = file.read_text(encoding="utf-8-sig")
    if file.suffix == ".md":
        project.pages.append(read_page(path, content))
    elif file.name in READERS:
        project.manifests.append(read_manifest(path, content))
    else:
        source = extract(path, content)
        project.sources.append(source)
        if source.error_line:
            message = "does not parse, so findings about it may be missing or wrong"
            project.problems.append(Finding(Location(path, source.error_line), message))


def _note_unread(project: Project, file: Path, error: Exception) -> None:
    location = Location(file.relative_to(project.root).as_posix(), getattr(error, "lineno", 1))
    reason = getattr(error, "strerror", None) or error
    project.problems.append(Finding(location, f"could not be read: {reason}"))
