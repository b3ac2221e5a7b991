"""Edits to a skill that the checks see as made, while the disk stays as it is."""

import os
import posixpath
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from ..skills.content import FolderTree, list_tree
from ..skills.folders import SKILL_FILE, entry_among


class Overlay(Struct, frozen=True, kw_only=True):
    """Paths are relative to the skill's folder, as they are after the edits."""

    # The file that becomes SKILL.md: a loose NAME.md, or the folder's own in another case.
    entry_from: Path | None = None
    # The files that become links, and their targets. "." is the skill's folder itself.
    links: Mapping[str, str] = {}
    # A file that is not on disk is added.
    rewritten: Mapping[str, bytes] = {}
    removed: frozenset[str] = frozenset()
    executable: frozenset[str] = frozenset()

    @property
    def is_moved(self) -> bool:
        """Returns whether the edits put a SKILL.md where there was none."""
        return bool(self.entry_from) or "." in self.links

    def folder_after(self, folder: Path) -> Path:
        """Returns the skill's folder after the edits, which is a new one for a loose file."""
        return folder.with_suffix("") if self.entry_from == folder else folder

    def on_disk(self, folder: Path, path: str) -> Path:
        """Returns where a file or a folder of the skill lies before the edits."""
        if self.entry_from and path == SKILL_FILE:
            return self.entry_from
        for link, target in reversed(list(self.links.items())):
            if link == "." or Path(path).is_relative_to(link):
                place = folder if link == "." else self._parent_of(folder, link) / Path(link).name
                return Path(os.path.realpath(place.parent / target), Path(path).relative_to(link))
        return folder / path

    def _parent_of(self, folder: Path, path: str) -> Path:
        return self.on_disk(folder, posixpath.dirname(path) or ".")

    def list_files(
        self, folder: Path, limit: int
    ) -> tuple[FolderTree, dict[str, Path | os.DirEntry[str]]]:
        """Returns the folder's tree, and where the bytes of each of its files lie."""
        is_loose = self.entry_from and self.entry_from.parent == folder.parent
        tree = FolderTree() if is_loose else list_tree(self.on_disk(folder, "."), "outward", limit)
        places: dict[str, Path | os.DirEntry[str]] = dict(tree.files)
        if self.entry_from:
            places.pop(self.entry_from.name, None)
            places, tree.entry_name = {SKILL_FILE: self.entry_from, **places}, SKILL_FILE
        for link in (each for each in self.links if each != "."):
            places[link] = target = self.on_disk(folder, link)
            if target.is_dir():
                del places[link]
                below = list_tree(target, "outward", limit).files
                places |= {f"{link}/{path}": entry for path, entry in below.items()}
        places |= {path: folder / path for path in self.rewritten if path not in places}
        places = {path: each for path, each in places.items() if path not in self.removed}
        if tree.entry_name not in places or SKILL_FILE in self.rewritten:
            tree.entry_name = entry_among(places)
        return tree, places


NO_EDITS = Overlay()
