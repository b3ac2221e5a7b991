"""What one scan reads from disk, read once however many agents and projects look at it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import MB, read_bytes
from ..messages import Message
from ..skills.folders import SKILL_FILE
from ..skills.frontmatter import Frontmatter, parse_frontmatter

SIZE_LIMIT = 8 * MB


@dataclass(frozen=True)
class SkillFile:
    text: str  # without a BOM, with LF line ends, and with U+FFFD for bytes that are not UTF-8
    front: Frontmatter
    has_bom: bool = False
    is_utf8: bool = True
    # Why it cannot be read. The text is then empty.
    error: Message | None = None


@dataclass(frozen=True)
class Entries:
    """The names in a folder, in order. A link counts as what it leads to."""

    folders: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    # Every link, dead ones included. A dead one is neither a folder nor a file.
    links: list[str] = field(default_factory=list)

    @property
    def dead_links(self) -> list[str]:
        return [name for name in self.links if name not in self.folders + self.files]


class SkillFiles:
    def __init__(self) -> None:
        self._real: dict[Path, Path] = {}
        self._entries: dict[Path, Entries] = {}
        self._pages: dict[tuple[Path, str], SkillFile] = {}

    def real(self, path: Path) -> Path:
        """The absolute path with its links resolved."""
        if (found := self._real.get(path)) is None:
            if path.name in ("", "..") or os.path.islink(path):
                found = Path(os.path.realpath(path))
            else:
                found = self.real(path.parent) / path.name
            self._real[path] = found
        return found

    def entries(self, folder: Path) -> Entries:
        """Empty if the folder cannot be listed."""
        real = self.real(folder)
        if real not in self._entries:
            self._entries[real] = _list(real)
        return self._entries[real]

    def is_skill(self, folder: Path) -> bool:
        """Whether it has a file, or a live link to one, that is called exactly SKILL.md."""
        return SKILL_FILE in self.entries(folder).files

    def read(self, folder: Path, name: str = SKILL_FILE) -> SkillFile:
        """Never raises."""
        real = self.real(folder)
        if (page := self._pages.get((real, name))) is None:
            page = self._pages[real, name] = _read(real / name)
        return page

    def suppose(self, folder: Path, content: bytes) -> None:
        """Takes this for the folder's SKILL.md, to learn what an edit would do before making it."""
        self._pages[self.real(folder), SKILL_FILE] = _parsed(content)


def _list(folder: Path) -> Entries:
    found = Entries()
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        return found
    for entry in entries:
        if entry.is_symlink():
            found.links.append(entry.name)
            if os.path.exists(entry):
                (found.folders if os.path.isdir(entry) else found.files).append(entry.name)
        else:
            (found.folders if entry.is_dir() else found.files).append(entry.name)
    return found


def _read(path: Path) -> SkillFile:
    try:
        content = read_bytes(path, SIZE_LIMIT)
    except WardenError as error:
        return SkillFile("", parse_frontmatter(""), error=error.message)
    return _parsed(content)


def _parsed(content: bytes) -> SkillFile:
    decoded = content.decode(errors="replace")
    text = decoded.removeprefix("\ufeff").replace("\r\n", "\n")
    is_utf8 = decoded.encode() == content
    return SkillFile(text, parse_frontmatter(text), decoded.startswith("\ufeff"), is_utf8)
