"""Changes a registry under a lock, keeping whatever other tools stored in it."""

import json
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from ..base.errors import MissingFileError, WardenError
from ..base.files import MB, make_private_folder, open_private, real_path, write_atomically
from ..base.locks import acquire
from ..base.temporary import abandoned_in
from ..catalog.catalog import Skill
from ..catalog.homes import Home
from ..catalog.projects import project_root_of
from ..feedback.account import is_unlocated
from ..feedback.files import FilesOnDisk
from ..feedback.metrics import measure
from ..feedback.registry import (
    ENTRIES_KEY,
    LOCAL,
    REGISTRY_LIMIT,
    WORKSPACE,
    Entry,
    Registry,
    read_settled_registry,
)
from ..messages import message

LOCK_SECONDS = 60


class RegistryEdit:
    """Hands out entries as plain dicts. The others are written back as they were."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._path = registry.path
        self.frame = json.loads(msgspec.json.encode(registry.frame))
        self._entries: list[msgspec.Raw | dict[str, Any]] = list(registry.raw_entries)
        self._positions = registry.positions()

    @property
    def names(self) -> list[str]:
        return list(self._positions)

    def entry(self, name: str) -> dict[str, Any] | None:
        if name not in self._positions:
            return None
        position = self._positions[name]
        entry = self._entries[position]
        if isinstance(entry, msgspec.Raw):
            entry = self._entries[position] = self._registry.plain_entry_at(position)
        return entry

    def add(self, entry: dict[str, Any]) -> dict[str, Any]:
        self._positions[entry["name"]] = len(self._entries)
        self._entries.append(entry)
        return entry

    def save(self) -> None:
        write_atomically(self._path, self.encoded(), durable=True)

    def encoded(self) -> bytes:
        document = {key: _ascii(value) for key, value in self.frame.items()}
        whole = document | {ENTRIES_KEY: [_ascii(entry) for entry in self._entries]}
        encoded = msgspec.json.encode(whole)
        # Indented as other tools write it, unless no command would then read it.
        for indent in (2, -1):
            content = msgspec.json.format(encoded, indent=indent) + b"\n"
            if len(content) <= REGISTRY_LIMIT:
                return content
        limit = REGISTRY_LIMIT / MB
        raise WardenError(message("record.registry_full", path=self._path, limit=limit))


def lock_file(registry: Path) -> Path:
    # Beside the real file, so that two homes that link to one registry share the lock.
    return real_path(registry).with_name(".skill-registry.lock")


def locked(home: Home) -> AbstractContextManager[None]:
    make_private_folder(home.path)
    return locked_registry(home.registry)


@contextmanager
def locked_registry(registry: Path) -> Iterator[None]:
    """Keeps skillwarden's writers apart. git-skill-manager's scripts take no lock."""
    path = lock_file(registry)
    with open(path, "ab", opener=open_private) as file:
        if not acquire(file, LOCK_SECONDS):
            raise WardenError(message("record.locked", path=path, seconds=LOCK_SECONDS))
        # A writer that was killed leaves a file as large as the registry.
        with abandoned_in(path.parent) as leftovers:
            for leftover in filter(Path.is_file, leftovers):
                leftover.unlink()
        yield


@contextmanager
def editing(home: Home) -> Iterator[RegistryEdit]:
    """Yields the home's registry or a new one, and saves it if the block ends without an error."""
    with locked(home):
        try:
            registry = read_settled_registry(home.registry)
        except MissingFileError:
            registry = new_registry(home)
        edit = RegistryEdit(registry)
        yield edit
        edit.save()


def as_entry(entry: dict[str, Any]) -> Entry:
    return msgspec.convert(entry, Entry, strict=False)


def new_registry(home: Home) -> Registry:
    # Version 1, so that git-skill-manager migrates it and fills in its own defaults.
    frame = {
        "version": 1,
        "repositories": [],
        ENTRIES_KEY: [],
        "agent_type": home.agent,
        "skill_home": str(home.skills),
    }
    return Registry(home.registry, [], frame)


def store_metrics(home: Home, files: FilesOnDisk, names: set[str]) -> int:
    """Writes the figures of the log into the registry, and returns how many entries it updated."""
    wanted = names.intersection(files.names(home))
    logged = {name: events for name, events in files.log(home).items() if name in wanted}
    if logged:
        with editing(home) as registry:
            for name, events in logged.items():
                if entry := registry.entry(name):
                    stored = entry.get("metrics") or {}
                    measured = msgspec.to_builtins(measure(events, stored, time.time()))
                    foreign = {"central_ok_rate": stored.get("central_ok_rate")}
                    entry["metrics"] = stored | measured | foreign
    return len(logged)


def blank_entry(home: Home, skill: Skill, installed_at: str) -> dict[str, Any]:
    """Returns the entry of a skill that the registry does not have yet."""
    place = skill.place_in(home.path)
    folder, on_trial = None if is_unlocated(skill) else place.folder, place.origin == "project"
    source_path, elsewhere = folder, {}
    if folder and on_trial:
        root = project_root_of(folder) or folder.parent
        source_path = folder.relative_to(root.parent.parent)
    # A plugin's folder moves with each update, and its name is enough to find it.
    elif folder and folder.name == place.name and folder.parent != home.skills:
        elsewhere = {"installed_path": str(folder)}
    return {
        "name": place.name,
        "source_repo": WORKSPACE if on_trial else LOCAL,
        "source_path": str(source_path or ""),
        "commit_hash": "-",
        "installed_at": installed_at,
        "enabled": True,
        "pinned_commit": None,
        "feedback_history": [],
        "pending_refinement": False,
    } | elsewhere


def _ascii(value: object) -> msgspec.Raw:
    return value if isinstance(value, msgspec.Raw) else msgspec.Raw(json.dumps(value).encode())
