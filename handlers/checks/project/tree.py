"""The files of a project, listed once for all of its skills."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from ...base.errors import WardenError
from ...base.files import MB, read_bytes
from ...skills.content import is_noise
from .history import GitHistory

_FILES_WALKED = 50_000
_FILES_COMPARED = 200
# What is taken as ignored where git cannot say.
_OUTPUT = ("dist", "build", "out", "target", "coverage", "tmp", "venv", ".next", ".env*", "*.log")


class ProjectTree:
    """Paths are relative to `top`. What the project ignores is not listed."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self.history = GitHistory(top)

    @cached_property
    def files(self) -> dict[str, str]:
        """Each file with git's tag: ? if it is untracked, and S if a sparse checkout omits it."""
        listing = self.history.ask("ls-files", "-z", "-t", "-c", "-o", "--exclude-standard")
        if listing is None:
            return dict.fromkeys(islice(self._walk(), _FILES_WALKED), "?")
        return {entry[2:].rstrip("/"): entry[0] for entry in listing.split("\0")[:-1]}

    @cached_property
    def paths(self) -> dict[str, str]:
        """The files and their folders. A folder has the tag of its first file."""
        paths: dict[str, str] = {}
        for path, tag in self.files.items():
            while path and path not in paths:
                paths[path], path = tag, path.rpartition("/")[0]
        return paths

    def has(self, path: str) -> bool:
        return self.paths.get(path) == "S" or os.path.lexists(f"{self.top}/{path}")

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return _group_by_stem(self.paths)

    @cached_property
    def _deleted_by_stem(self) -> dict[str, list[str]]:
        return _group_by_stem(self.history.deleted)

    def ending_in(self, tail: str) -> list[str]:
        """Returns the listed paths with that tail, which git lists until a deletion is staged."""
        return _ending_in(tail, self._by_stem)

    def deleted_ending_in(self, tail: str) -> list[str]:
        return _ending_in(tail, self._deleted_by_stem)

    def twins(self, path: str) -> list[str]:
        """Returns the paths that differ only in case or suffix, or else those of the same name."""
        folder, name = posixpath.split(path)
        alike = [each for each in self._by_stem.get(_stem(path), ()) if self.has(each)]
        beside = [each for each in alike if posixpath.dirname(each).lower() == folder.lower()]
        beside = [each for each in beside if each.count(".") <= path.count(".")]
        return beside or [each for each in alike if posixpath.basename(each) == name]

    def successor(self, path: str) -> str | None:
        """Returns the one place that git shows a file or a folder to have moved to."""
        if path not in self.paths:
            return next(filter(self.has, self.history.later_places(path)), None)
        # It was moved without telling git, so its content is now in an untracked file.
        old = next(each for each in self.files if f"{each}/".startswith(f"{path}/"))
        content, tail = self.history.text_at("", old), old[len(path) :]
        untracked = [each for each, tag in self.files.items() if tag == "?" and each.endswith(tail)]
        same = [each for each in untracked[:_FILES_COMPARED] if self.text(each) == content]
        return same[0].removesuffix(tail) if content and len(same) == 1 else None

    def text(self, path: str) -> str:
        with suppress(OSError, WardenError):
            # make reads any encoding, so a comment in Latin-1 must not hide the targets.
            text = read_bytes(self.top / path, MB).decode("utf-8-sig", errors="replace")
            return text.replace("\r\n", "\n")
        return ""

    def is_kept_out(self, path: str) -> bool:
        """Returns whether the path is ignored, or lies in a submodule or behind a link."""
        if any(str(folder) in self.files for folder in Path(path).parents):
            return True
        asked = f"./{path}\0./{path}/\0"
        ignored = self.history.ask("check-ignore", "-z", "--stdin", stdin=asked)
        if ignored is None:
            return any(self._is_ignored(str(each)) for each in (path, *Path(path).parents[:-1]))
        return bool(ignored) and path not in self.paths

    @cached_property
    def _ignored(self) -> list[str]:
        lines = (line.strip().strip("/") for line in self.text(".gitignore").splitlines())
        return [*_OUTPUT, *(line.removeprefix("**/") for line in lines if line[:1] not in "#!")]

    def _is_ignored(self, path: str) -> bool:
        name = posixpath.basename(path)
        matches = (fnmatchcase(path if "/" in each else name, each) for each in self._ignored)
        return is_noise(name) or any(matches)

    def _walk(self) -> Iterator[str]:
        folders = [""]
        for folder in islice(folders, _FILES_WALKED):
            with suppress(OSError), os.scandir(self.top / folder) as entries:
                for entry in entries:
                    if self._is_ignored(path := folder + entry.name):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{path}/")
                    else:
                        yield path


# A run of checks clears this first, so that no listing outlives the run.
tree_at = cache(ProjectTree)


def _stem(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    return name.rpartition(".")[0] or name


def _group_by_stem(paths: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        groups[_stem(path)].append(path)
    return groups


def _ending_in(tail: str, by_stem: dict[str, list[str]]) -> list[str]:
    end = f"/{tail}"
    return [path for path in by_stem.get(_stem(tail), ()) if path == tail or path.endswith(end)]
