"""Adapts watchdog's inotify observer to skip ignored folders and to watch trees of any depth.

watchdog has no setting for either: it goes through every new tree with `os.walk`, which recurses.
Here a new folder gives one event, which is sent once all its subfolders are watched.
"""

import os

from watchdog import events
from watchdog.observers.inotify import InotifyEmitter, InotifyObserver, InotifyWatchGroup
from watchdog.observers.inotify_c import InotifyEvent
from watchdog.observers.inotify_move_event_grouper import GroupedInotifyEvent, PathedInotifyEvent

from ...handlers.skills.content import content_folders, is_noise


class Observer(InotifyObserver):
    def __init__(self) -> None:
        super().__init__()
        self._emitter_class = _Emitter


class _Emitter(InotifyEmitter):
    def on_thread_start(self) -> None:
        self._inotify = _Watches(
            self._inotify_fd,
            os.fsencode(self.watch.path),
            is_recursive=self.watch.is_recursive,
            event_mask=self.get_event_mask_from_filter(),
        )

    def build_and_queue_event(
        self, event: GroupedInotifyEvent, *, full_events: bool = False
    ) -> None:
        if isinstance(event, PathedInotifyEvent):
            if event.ev.is_directory and event.ev.is_moved_to:
                return self.queue_event(events.DirCreatedEvent(os.fsdecode(event.path)))
        elif event[0].ev.is_directory:
            source, destination = (os.fsdecode(each.path) for each in event)
            return self.queue_event(events.DirMovedEvent(source, destination))
        return super().build_and_queue_event(event, full_events=full_events)


class _Watches(InotifyWatchGroup):
    def _add_all_callbacks(self, path: bytes) -> None:
        if not self.is_recursive:
            self._add_callback(path)
        elif path == self.path or not is_noise(os.fsdecode(os.path.basename(path))):
            for folder in content_folders(os.fsdecode(path)):
                self._add_callback(os.fsencode(folder))

    def _recursive_simulate(self, src_path: bytes) -> list[InotifyEvent]:
        return []
