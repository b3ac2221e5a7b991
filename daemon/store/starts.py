"""What the hook remembers between the starts of one agent, and how it tells that nothing changed.

It lies beside the database, which a calm start has no time to open.
"""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from ...handlers.agents.agent import Agent
from ...handlers.base.errors import WardenError
from ...handlers.base.files import (
    MB,
    make_private_folder,
    open_private,
    read_bytes,
    write_atomically,
)
from ...handlers.base.locks import acquire
from ...handlers.base.version import VERSION
from ...handlers.skills.content import digest_of_file

T = TypeVar("T")
_MOST_SITES = 50
_RELEASE = zlib.crc32(VERSION.encode())


class StartFault(Struct, frozen=True):
    # The same for as long as the skill is broken in the same way.
    key: str
    # The slot under which it is snoozed.
    slot: str
    name: str
    reason: str
    command: str


class SiteEntry(Struct, array_like=True):
    """A skill, or anything else that lies in a skills folder."""

    # Its files and folders, and the paths elsewhere that its checks looked for.
    paths: list[bytes]
    stamp: int
    sought: dict[bytes, bool] = {}
    fault_keys: list[str] = []

    @property
    def is_current(self) -> bool:
        is_same = self.stamp == stamp_of(self.paths)
        return is_same and all(os.path.exists(p) == found for p, found in self.sought.items())


class Site(Struct):
    """What the agent reads when it starts in one folder."""

    # The folders that hold the entries, and the settings files.
    folders: list[bytes]
    settings: list[bytes]
    stamp: tuple[int, list[str]] = (0, [])
    entries: list[bytes] = []
    # For each entry with a fault, what to announce here. A skill may be off in one project.
    faults: dict[bytes, list[StartFault]] = {}

    def present_stamp(self) -> tuple[int, list[str]]:
        # By content, because an agent may rewrite its settings at every start.
        files = (Path(os.fsdecode(each)) for each in self.settings)
        return stamp_of(self.folders), list(map(digest_of_file, files))


class StartMemory(Struct):
    entries: dict[bytes, SiteEntry] = {}
    # The latest to be reviewed comes last.
    sites: dict[bytes, Site] = {}

    def is_current(self, key: bytes) -> bool:
        site = self.sites.get(key)
        return bool(site and site.stamp == site.present_stamp() and not self.due(site))

    def due(self, site: Site) -> list[bytes]:
        """Returns the site's entries that must be checked."""
        return [
            path
            for path in site.entries
            if not ((entry := self.entries.get(path)) and entry.is_current)
            or (entry.fault_keys and path not in site.faults)
        ]

    def put_site(self, key: bytes, site: Site) -> None:
        self.sites.pop(key, None)
        self.sites = dict([*self.sites.items(), (key, site)][-_MOST_SITES:])
        wanted = {path for each in self.sites.values() for path in each.entries}
        self.entries = {path: each for path, each in self.entries.items() if path in wanted}


class StartFiles:
    def __init__(self, state_dir: Path, agent: Agent) -> None:
        self.folder = state_dir / "starts"
        self._name = agent.name

    def memory(self) -> StartMemory:
        return self._load("memory", StartMemory) or StartMemory()

    def told(self) -> set[str]:
        """Returns the keys of the faults that have been announced."""
        return self._load("told", set[str]) or set()

    def save(self, part: str, value: StartMemory | set[str]) -> None:
        write_atomically(self._path(part), msgspec.msgpack.encode(value))

    @contextmanager
    def locked(self, part: str, seconds: float = 0) -> Iterator[bool]:
        """Yields whether this process alone may now save that part."""
        make_private_folder(self.folder)
        with open(self._path(f"{part}-lock"), "ab", opener=open_private) as lock:
            yield acquire(lock, seconds)

    def forget(self) -> None:
        for file in self.folder.glob(self._path("*").name):
            file.unlink()

    def _path(self, part: str) -> Path:
        return self.folder / f"{self._name}.{part}.start"

    def _load(self, part: str, shape: type[T]) -> T | None:
        try:
            return msgspec.msgpack.decode(read_bytes(self._path(part), 256 * MB), type=shape)
        except (WardenError, ValueError):
            return None


def site_key(agent: Agent, folder: Path) -> bytes:
    """Returns one key for all the folders in which the agent finds nothing of a project's."""
    home = Path(os.path.realpath(Path.home()))
    above = (each for each in (folder, *folder.parents) if each != home)
    owned = (each / own for each in above for own in agent.project_folders)
    return os.fsencode(folder) if any(map(os.path.lexists, owned)) else b""


def stamp_of(paths: Iterable[bytes]) -> int:
    """Returns a number that differs after any change to the paths, and in another release."""
    states = [_RELEASE]
    for path in paths:
        try:
            status = os.stat(path)
        except OSError as error:
            states.append(error.errno or 0)
        else:
            states += status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return hash(tuple(states))
