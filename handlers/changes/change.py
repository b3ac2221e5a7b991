"""Plans the edits to a person's files. Nothing is written until the journal applies them."""

import errno
import os
import stat
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Struct, structs

from ..base.errors import MissingFileError, WardenError
from ..base.files import MB, read_bytes
from ..catalog.catalog import SkillId
from ..messages import message
from ..platform.removal import Mounts
from ..versions.timeline import LostEdit

# A change is held in memory, with the old and the new bytes of every file.
SIZE_LIMIT = 512 * MB
_MOST_LINKS = 40


class Node(Struct, frozen=True, array_like=True):
    """What lies at a path. Where nothing does, None stands in its place."""

    kind: Literal["file", "link", "folder"]
    # A file's bytes, or the path that a link holds.
    data: bytes = b""
    mode: int = 0


class Edit(NamedTuple):
    # With the links in its folders resolved.
    path: Path
    before: Node | None
    after: Node | None


class EntryEdit(Struct, frozen=True):
    """What a change does to one entry of a registry, in which verdicts go on being recorded."""

    registry: str
    before: dict[str, Any]
    after: dict[str, Any]
    # Maps the label of a skill that the change creates to the one that inherits its verdicts.
    heirs: dict[str, str] = {}


class Choice(Struct, frozen=True):
    """A person's decision that edits no file: to give up overwritten edits, or set a copy apart."""

    skill: SkillId
    folder: str
    edits: list[LostEdit] = []
    # Copies are compared only with those that have the same label.
    label: str | None = None
    former_label: str | None = None
    namesakes: list[SkillId] = []
    is_undone: bool = False
    # Whether the edits are closed because the change merges them, which needs no mention.
    is_merged: bool = False


class ChangedError(WardenError):
    """A file is no longer as it was when the change was planned."""

    def __init__(self, path: Path) -> None:
        super().__init__(message("change.changed_meanwhile", path=path))


class Change:
    """Collects edits. Each method sees the files as the earlier calls would leave them."""

    def __init__(self, command: str) -> None:
        self.command = command
        # All that was read, which must still hold when the change is applied.
        self.expected: dict[Path, Node | None] = {}
        self.entries: list[EntryEdit] = []
        self.choices: list[Choice] = []
        # What the person should know before agreeing.
        self.notes: list[str] = []
        self._wanted: dict[Path, Node | None] = {}
        # By folder, the names that were read or planned.
        self._names: dict[Path, set[str]] = defaultdict(set)
        self._size = 0

    def __bool__(self) -> bool:
        return bool(self.choices or self.edits)

    @property
    def edits(self) -> list[Edit]:
        edits = (Edit(path, self.expected[path], node) for path, node in self._wanted.items())
        return sorted((each for each in edits if each.before != each.after), key=lambda e: e.path)

    def read(self, path: Path) -> bytes | None:
        """Returns the bytes of a file or of a link's target, or None if there is no such file."""
        node = self._file(self._resolve(path, follow=True))
        return node.data if node else None

    def write(
        self, path: Path, data: bytes, *, mode: int | None = None, expected: bytes | None = None
    ) -> None:
        """Creates or rewrites a file, through any link. `expected` is what the caller had read."""
        real = self._resolve(path, follow=True)
        old = self._file(real)
        if expected is not None and (old and old.data) != expected:
            raise ChangedError(path)
        usual = old.mode if old else 0o666 & ~_umask()
        self.put(real, Node("file", data, usual if mode is None else mode))

    def chmod(self, path: Path, mode: int) -> None:
        real = self._resolve(path, follow=True)
        self.put(real, structs.replace(self._existing(real), mode=mode))

    def link(self, path: Path, target: str | Path) -> None:
        self.put(path, Node("link", os.fsencode(target)))

    def make_folder(self, path: Path) -> None:
        """Plans a folder with its missing parents, unless it or a link to it is there."""
        real, missing = self._resolve(path, follow=True), []
        while not (is_folder(self._node(real)) if self._is_planned(real) else os.path.isdir(real)):
            if self._node(real):
                raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), real)
            missing.append(real)
            real = real.parent
        for folder in missing:
            self._wanted[folder] = Node("folder", mode=0o777 & ~_umask() | stat.S_IRWXU)

    def accept_parents_of(self, path: Path) -> None:
        """Drops the planned folders above `path`, which were made together with it."""
        for folder in Path(os.path.realpath(path)).parents:
            if is_folder(self._wanted.get(folder)) and self.expected[folder] is None:
                del self._wanted[folder], self.expected[folder]

    def remove(self, path: Path) -> None:
        """Removes a file, a link or a whole folder. A link's target stays."""
        self.put(path, None)

    def move(self, source: Path, destination: Path) -> None:
        """Renames a file, a link or a whole folder, even if only the case of a letter differs."""
        source = self._resolve(source)
        self._existing(source)
        if self.node(destination):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), destination)
        tree = {path.relative_to(source): self._node(path) for path in self._tree(source)}
        self.remove(source)
        for path, node in tree.items():
            self.put(destination / path, node)

    def node(self, path: Path) -> Node | None:
        """Returns what lies at the path, which may be a link."""
        return self._node(self._resolve(path))

    def put(self, path: Path, node: Node | None) -> None:
        """Replaces whatever lies at the path, even a link. A folder that stays keeps its files."""
        path = self._resolve(path)
        if is_folder(self._node(path)) and not is_folder(node):
            self._wanted |= dict.fromkeys(self._tree(path))
        if node:
            self.make_folder(path.parent)
        self._wanted[path] = self._counted(path, node)

    def children(self, folder: Path) -> list[Path]:
        folder = self._resolve(folder)
        if not is_folder(self._node(folder)):
            return []
        names = set(os.listdir(folder)) if is_folder(self.expected[folder]) else set()
        return sorted(filter(self._node, (folder / name for name in names | self._names[folder])))

    def _tree(self, top: Path) -> list[Path]:
        """Returns the path and all below it, parents first. It refuses to enter a mount."""
        paths, mounts = [top], Mounts()
        for path in paths:  # grows as it goes
            if path in mounts:
                raise WardenError(message("change.mounted", path=path))
            paths += self.children(path)
        return paths

    def _node(self, path: Path) -> Node | None:
        self._names[path.parent].add(path.name)
        if path not in self.expected:
            self.expected[path] = self._counted(path, _read_below(path, self.expected))
        return self._wanted.get(path, self.expected[path])

    def _existing(self, path: Path) -> Node:
        if not (node := self._node(path)):
            raise MissingFileError(message("files.missing", path=path))
        return node

    def _file(self, path: Path) -> Node | None:
        if is_folder(node := self._node(path)):
            raise WardenError(message("files.not_regular", path=path))
        return node

    def _counted(self, path: Path, node: Node | None) -> Node | None:
        self._size += len(node.data) if node else 0
        if self._size > SIZE_LIMIT:
            raise WardenError(message("change.too_large", path=path, limit=SIZE_LIMIT // MB))
        return node

    def _is_planned(self, path: Path) -> bool:
        return any(each in self._wanted for each in (path, *path.parents))

    def _resolve(self, path: Path, *, follow: bool = False) -> Path:
        """Resolves the links in the path's folders, and with `follow` also its last part."""
        real, ahead, links = Path("/"), list(reversed(path.absolute().parts)), 0
        while ahead:
            part = ahead.pop()
            step = real.parent if part == ".." else real / part
            may_be_link = (ahead or follow) and (step in self._wanted or os.path.islink(step))
            if may_be_link and (node := self._node(step)) and node.kind == "link":
                if (links := links + 1) > _MOST_LINKS:
                    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
                ahead += reversed(Path(os.fsdecode(node.data)).parts)
            else:
                real = step
        return real


def is_folder(node: Node | None) -> bool:
    return node is not None and node.kind == "folder"


def read_nodes(paths: Iterable[Path]) -> dict[Path, Node | None]:
    """Returns what lies at each path now. Nothing lies below one of them that is no folder."""
    nodes: dict[Path, Node | None] = {}
    for path in sorted(paths):
        nodes[path] = _read_below(path, nodes)
    return nodes


def _read_below(path: Path, known: dict[Path, Node | None]) -> Node | None:
    if any(parent in known and not is_folder(known[parent]) for parent in path.parents):
        return None
    try:
        mode = path.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if _is_spelt_otherwise(path):
        return None
    if stat.S_ISLNK(mode):
        return Node("link", os.fsencode(os.readlink(path)))
    if stat.S_ISDIR(mode):
        return Node("folder", mode=stat.S_IMODE(mode))
    return Node("file", read_bytes(path, SIZE_LIMIT), stat.S_IMODE(mode))


def _is_spelt_otherwise(path: Path) -> bool:
    """Returns whether the path was found only because the file system ignores case."""
    other = path.name.swapcase()
    may_ignore_case = other != path.name and os.path.lexists(path.with_name(other))
    return may_ignore_case and path.name not in os.listdir(path.parent)


def _umask() -> int:
    # It can only be read by setting it. A file that another thread makes meanwhile is private.
    mask = os.umask(0o077)
    os.umask(mask)
    return mask
