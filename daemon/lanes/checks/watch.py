"""Watches all that the catalog was built from, and wakes the lane once a change is over."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ....handlers.base.files import real_path
from ....handlers.skills.content import is_noise
from ...loop.watcher import Hint, Target
from ..lane import Lane

QUIET_SECONDS = 1.0
# Each watched tree costs a thread. Beyond this many, trees are watched through their parents.
MOST_TREES = 48


class CatalogWatch:
    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._followed: object = None
        self._wanted: set[str] = set()
        # Whether anything has changed since the lane last cleared this.
        self.disturbed = False

    def follow(self, trees: Sequence[Path], files: Sequence[Path]) -> None:
        # A folder that is moved and linked back keeps its path, and its events get another.
        wanted = {os.path.realpath(path) for path in (*trees, *files)}
        if self._lane.context.single_pass or self._followed == (trees, files, wanted):
            return
        self._followed, self._wanted = (trees, files, wanted), wanted
        # Plugins can be many, and each has a manifest, in a small folder of its own.
        manifests = {file.parent for file in files if file.parent.match(".*-plugin")}
        watched = _fewer({tree for tree in {*trees, *manifests} if os.path.isdir(tree)})
        watched |= {tree for tree in trees if not (os.path.isdir(tree) or _is_in(tree, watched))}
        targets = [Target(tree, partial(self._under_tree, tree), "tree") for tree in watched]
        targets += [Target(file, self.changed) for file in files if not _is_in(file, watched)]
        self._lane.context.watcher.follow(self, targets)

    def _under_tree(self, tree: Path, hint: Hint) -> None:
        if hint.path is None or self._matters(hint.path, os.path.realpath(tree)):
            self.changed(hint)

    def _matters(self, path: str, watched: str) -> bool:
        """Returns whether the path is wanted, in a wanted tree or above one, and is not noise."""
        if not path.startswith(f"{watched}/") or any(
            t.startswith(f"{path}/") for t in self._wanted
        ):
            return True
        while path not in self._wanted:
            path, _, name = path.rpartition("/")
            if is_noise(name) or len(path) < len(watched):
                return False
        return True

    def changed(self, hint: Hint, quiet_seconds: float = QUIET_SECONDS) -> None:
        if not hint.initial:
            self.disturbed = True
            self._lane.debounce(quiet_seconds)
        self._lane.wake()


def _is_in(path: Path, trees: set[Path]) -> bool:
    """Returns whether the watch of one of the trees covers the path. A watch follows no links."""
    real = real_path(path)
    above = (each for each in path.parents if each in trees and _reaches(each, path))
    return any(real_path(tree) / path.relative_to(tree) == real for tree in above)


def _reaches(tree: Path, path: Path) -> bool:
    """Returns whether the path lies in the tree, and in no folder that a watch leaves out."""
    return path.is_relative_to(tree) and not any(map(is_noise, path.relative_to(tree).parts))


def _fewer(trees: set[Path]) -> set[Path]:
    """Returns at most MOST_TREES trees, replacing siblings by a parent below the user's home."""
    while len(trees) > MOST_TREES:
        parents = [
            t.parent
            for t in trees
            if not (is_noise(t.name) or Path.home().is_relative_to(t.parent))
        ]
        if not parents:
            break
        parent = max(set(parents), key=lambda each: (parents.count(each), len(each.parts)))
        trees = {tree for tree in trees if not _reaches(parent, tree)} | {parent}
    return set(sorted(trees)[:MOST_TREES])
