"""A cache of the folders and files that one scan reads, shared by all agents and projects."""

import os
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import deque
from pathlib import Path

from msgspec import Struct

from ..base.errors import WardenError
from ..base.files import MB, read_bytes, real_path
from ..base.spelling import as_stored
from ..messages import Message
from ..skills.folders import SKILL_FILE
from ..skills.frontmatter import Frontmatter, parse_frontmatter

SIZE_LIMIT = 8 * MB


class SkillFile(Struct, frozen=True):
    text: str  # without a BOM, with LF line ends, and with U+FFFD for bytes that are not UTF-8
    front: Frontmatter
    has_bom: bool = False
    is_utf8: bool = True
    # Why it cannot be read. The text is then empty.
    error: Message | None = None
    # The file as an agent that honours a UTF-16 BOM reads it, if it has one.
    as_utf16: "SkillFile | None" = None


class Entries(Struct, frozen=True):
    """The names in a folder, in order. A link counts as its target."""

    folders: list[str] = []
    files: list[str] = []
    # Every link, dead ones included. A dead one is neither a folder nor a file.
    links: list[str] = []
    dead_links: list[str] = []


class SkillFiles:
    def __init__(self) -> None:
        # Keyed by text, because paths are slow to hash and compare.
        self._real: dict[str, Path] = {}
        self._entries: dict[str, Entries] = {}
        self._children: dict[str, list[Path]] = {}
        self._parsed: dict[tuple[str, str], SkillFile] = {}
        self._found: dict[tuple[str, int, bool], list[Path]] = {}

    def real(self, path: Path) -> Path:
        if (found := self._real.get(str(path))) is None:
            if path.name in ("", "..") or os.path.islink(path):
                found = real_path(path)
            else:
                parent = self.real(path.parent)
                found = path if parent == path.parent else parent / path.name
                listed = self._entries.get(str(parent))
                if not (listed and path.name in listed.folders):
                    found = Path(as_stored(str(found)))
            self._real[str(path)] = found
        return found

    def entries(self, folder: Path) -> Entries:
        """Returns the folder's entries, or none if it cannot be listed."""
        return self._entries_at(str(self.real(folder)))

    def children(self, folder: Path) -> list[Path]:
        """Returns the subfolders in order, without dot folders."""
        if (found := self._children.get(str(folder))) is None:
            names = self.entries(folder).folders
            found = self._children[str(folder)] = [folder / n for n in names if n[0] != "."]
        return found

    def is_skill(self, folder: Path) -> bool:
        """Returns whether the folder has a file, or a live link, called exactly SKILL.md."""
        return SKILL_FILE in self.entries(folder).files

    def skills_under(self, root: Path, depth: int, *, with_dot_folders: bool = False) -> list[Path]:
        """Returns the skills in and below the root, even inside other skills, shallowest first."""
        key = str(root), depth, with_dot_folders
        if key not in self._found:
            self._found[key], seen = [], set()
            # As text, because a node_modules folder holds thousands of folders.
            waiting = deque([(str(root), str(self.real(root)), 0)])
            while waiting:
                folder, real, level = waiting.popleft()
                if real in seen:
                    continue
                seen.add(real)
                entries = self._entries_at(real)
                if SKILL_FILE in entries.files:
                    self._found[key].append(Path(folder))
                for name in entries.folders if level < depth else ():
                    if with_dot_folders or name[0] != ".":
                        below = os.path.join(real, name)
                        below = str(self.real(Path(below))) if name in entries.links else below
                        waiting.append((f"{folder}/{name}", below, level + 1))
        return self._found[key]

    def read(self, folder: Path, name: str = SKILL_FILE) -> SkillFile:
        """Returns the parsed file. A failure is reported in `error`, and never raised."""
        real = str(self.real(folder))
        if (real, name) not in self._parsed:
            self._parsed[real, name] = _read(Path(real, name))
        return self._parsed[real, name]

    def suppose(self, folder: Path, content: bytes) -> None:
        """Treats `content` as the folder's SKILL.md, to preview the effect of an edit."""
        self._parsed[str(self.real(folder)), SKILL_FILE] = _parse(content)

    def _entries_at(self, real: str) -> Entries:
        return self._entries.get(real) or self._entries.setdefault(real, self._listed(real))

    def _listed(self, real: str) -> Entries:
        return _list(real)


def _list(folder: str) -> Entries:
    found = Entries()
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        return found
    for entry in entries:
        if entry.is_symlink():
            found.links.append(entry.name)
            if not os.path.exists(entry):
                found.dead_links.append(entry.name)
                continue
        (found.folders if entry.is_dir() else found.files).append(entry.name)
    return found


def _read(path: Path) -> SkillFile:
    try:
        return _parse(read_bytes(path, SIZE_LIMIT))
    except WardenError as error:
        return SkillFile("", parse_frontmatter(""), error=error.message)


def _parse(content: bytes) -> SkillFile:
    decoded = content.decode(errors="replace")
    text = decoded.removeprefix("\ufeff").replace("\r\n", "\n")
    is_utf8 = decoded.encode() == content
    is_wide = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    wide = _parse(content.decode("utf-16", errors="replace").encode()) if is_wide else None
    has_bom = decoded.startswith("\ufeff")
    return SkillFile(text, parse_frontmatter(text), has_bom, is_utf8, as_utf16=wide)
