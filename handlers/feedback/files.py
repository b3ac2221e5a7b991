"""The two files of each home that hold verdicts, which know a skill only by its name."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from ..base.errors import MissingFileError, WardenError
from ..catalog.homes import Home
from .events import BrokenLines, Event, read_events
from .registry import Entry, Registry, read_settled_registry


class VerdictFiles(Protocol):
    def names(self, home: Home) -> Collection[str]:
        """Returns the names in the home's registry."""
        ...

    def entry(self, home: Home, name: str) -> Entry | None: ...

    def events(self, home: Home, name: str) -> Sequence[Event]: ...


class FilesOnDisk:
    """Reads each registry and log at most once, and only when it is needed."""

    def __init__(self, last_good: Callable[[Home], Registry | None] = lambda _: None) -> None:
        self._last_good = last_good
        self._registries: dict[Home, tuple[Registry, dict[str, int]]] = {}
        self._events: dict[Home, dict[str, list[Event]]] = {}
        self.broken_lines: dict[Home, BrokenLines] = {}
        self.unreadable_registries: dict[Home, WardenError] = {}
        self.unreadable_logs: dict[Home, WardenError] = {}

    def names(self, home: Home) -> Collection[str]:
        return self._registry(home)[1]

    def entry(self, home: Home, name: str) -> Entry | None:
        registry, positions = self._registry(home)
        try:
            return registry.entry_at(positions[name]) if name in positions else None
        except WardenError as error:
            self.unreadable_registries[home] = error
            return None

    def events(self, home: Home, name: str) -> Sequence[Event]:
        return self.log(home).get(name, ())

    def log(self, home: Home) -> dict[str, list[Event]]:
        if home not in self._events:
            self._events[home] = {}
            try:
                self._events[home], self.broken_lines[home] = read_events(home, self.names(home))
            except WardenError as error:
                self.unreadable_logs[home] = error
        return self._events[home]

    def _registry(self, home: Home) -> tuple[Registry, dict[str, int]]:
        if home not in self._registries:
            empty = Registry(home.registry, [], {})
            try:
                registry = read_settled_registry(home.registry)
                self._registries[home] = registry, registry.positions()
            except MissingFileError:
                self._registries[home] = empty, {}
            except WardenError as error:
                self.unreadable_registries[home] = error
                registry = self._last_good(home) or empty
                self._registries[home] = registry, registry.positions()
        return self._registries[home]
