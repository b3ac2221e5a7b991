"""Turns file events into hints, and keeps watching paths that come, go and move."""

import asyncio
import errno
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from watchdog import events
from watchdog.observers.api import ObservedWatch

from .logs import log
from .observer import Observer

# Without opens and read-only closes, or the daemon's own reading would wake it for ever.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileClosedEvent,
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirAttribEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]
_DEPTHS = {"file": 0, "children": 1, "tree": float("inf")}


class Hint(NamedTuple):
    # The real path that changed, or None if anything under the target may have changed.
    path: str | None = None
    # False while a writer may still have the file open.
    finished: bool = True
    # True when the watch has only just begun, which is no sign that anyone is writing.
    initial: bool = False


class Target(NamedTuple):
    path: Path
    on_hint: Callable[[Hint], None]
    reach: Literal["file", "children", "tree"] = "file"


class _Place(NamedTuple):
    folder: str
    recursive: bool


class Watcher(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self.failures: dict[str, OSError] = {}
        self._loop = asyncio.get_running_loop()
        self._observer = Observer()
        self._targets: dict[object, list[Target]] = {}
        self._by_path: dict[str, list[Target]] = {}
        # Paths whose coming or going changes what must be watched.
        self._turning_points: set[str] = set()
        self._watches: dict[_Place, tuple[ObservedWatch, int]] = {}
        self._covered: dict[_Place, list[Target]] = {}
        self._refresh_planned = False
        self._observer.start()

    @property
    def alive(self) -> bool:
        return self._observer.is_alive()

    @property
    def out_of_watches(self) -> bool:
        return any(error.errno in (errno.ENOSPC, errno.EMFILE) for error in self.failures.values())

    def follow(self, owner: object, targets: Iterable[Target]) -> None:
        """Replaces the owner's targets."""
        self._targets[owner] = list(targets)
        self.refresh()

    def refresh(self) -> None:
        """Moves the watches to where the targets now are, since inotify misses a moved folder."""
        self._refresh_planned = False
        wanted: dict[_Place, list[Target]] = defaultdict(list)
        self._by_path, self._turning_points = defaultdict(list), set()
        targets = [target for owned in self._targets.values() for target in owned]
        for target in targets:
            for place in self._locate(target):
                wanted[place].append(target)
        emitting = {each.watch for each in list(self._observer.emitters) if each.is_alive()}
        for place, (watch, inode) in list(self._watches.items()):
            if place not in wanted or watch not in emitting or _inode(place.folder) != inode:
                self._unwatch(place)
        # A dropped watch takes its undelivered events with it.
        dropped = self._covered.keys() - self._watches.keys()
        unheard = {target.path for place in dropped for target in self._covered[place]}
        self.failures = {}
        for place in wanted.keys() - self._watches.keys():
            if self._watch(place):
                # What happened before the watch stood raised no event.
                unheard.update(target.path for target in wanted[place])
                self._plan_refresh()
        known = {target.path for covered in self._covered.values() for target in covered}
        self._covered = {place: wanted[place] for place in self._watches}
        for target in targets:
            if target.path in unheard:
                target.on_hint(Hint(initial=target.path not in known))

    def stop(self) -> None:
        self._observer.stop()
        self._observer.join(timeout=2)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        # This runs on the observer's thread, which any exception would end.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._route, event)

    def _locate(self, target: Target) -> Iterator[_Place]:
        real = os.path.realpath(target.path)
        self._by_path[real].append(target)
        if target.reach != "file" and os.path.isdir(real):
            self._turning_points.add(real)
            yield _Place(real, target.reach == "tree")
            return
        # A link can be replaced where it stands, and its file can change where that stands.
        link = os.path.join(os.path.realpath(target.path.parent), target.path.name)
        if link != real:
            self._by_path[link].append(target)
        for path in {real, link}:
            child, folder = _nearest_folder(path)
            self._turning_points.add(folder)
            if child != real or target.reach != "file":
                self._turning_points.add(child)
            yield _Place(folder, recursive=False)

    def _watch(self, place: _Place) -> bool:
        inode = _inode(place.folder)
        try:
            watch = self._observer.schedule(
                self, place.folder, recursive=place.recursive, event_filter=_EVENTS
            )
        except OSError as error:
            self.failures[place.folder] = error
            return False
        self._watches[place] = watch, inode
        return True

    def _unwatch(self, place: _Place) -> None:
        watch, _ = self._watches.pop(place)
        with suppress(KeyError):
            self._observer.unschedule(watch)

    def _route(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            log.warning("events_lost")
            # The lost events may include new folders, which a tree's watch then does not cover.
            for place in list(self._watches):
                self._unwatch(place)
            self._plan_refresh()
            return
        finished = not isinstance(event, events.FileModifiedEvent)
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            if isinstance(event, events.DirDeletedEvent):
                # A new folder in its place may well get the same inode.
                for place in {_Place(path, True), _Place(path, False)} & self._watches.keys():
                    self._unwatch(place)
            if finished and path in self._turning_points:
                self._plan_refresh()
            for target in self._targets_of(path):
                target.on_hint(Hint(path, finished))

    def _targets_of(self, path: str) -> Iterator[Target]:
        """Yields the targets at the path, and the targets above whose reach includes the path."""
        depth = 0
        while path:
            for target in self._by_path.get(path, ()):
                if depth <= _DEPTHS[target.reach]:
                    yield target
            path, depth = path.rpartition("/")[0], depth + 1

    def _plan_refresh(self) -> None:
        if not self._refresh_planned:
            self._refresh_planned = True
            self._loop.call_soon(self.refresh)


def _nearest_folder(path: str) -> tuple[str, str]:
    """Returns the nearest existing folder's child on the way to `path`, and that folder."""
    while not os.path.isdir(folder := os.path.dirname(path)):
        path = folder
    return path, folder


def _inode(folder: str) -> int:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return 0
