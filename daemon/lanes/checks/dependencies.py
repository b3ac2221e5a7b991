"""Watches the paths that skills name in their projects, without watching whole projects."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path

from ....handlers.checks.contents import PRESENCE, state_of
from ...loop.watcher import Hint, Target
from ..lane import Lane

# Each watched folder costs a thread. Deeper folders are covered by git's index and the rescan.
MOST_FOLDERS = 64
_GATHERING_SECONDS = 0.1
# A move is over sooner than an edit.
_QUIET_SECONDS = 0.3


class DependencyWatch:
    def __init__(self, lane: Lane, on_change: Callable[[Hint, float], None]) -> None:
        self._context = lane.context
        self._on_change = on_change
        self._states: dict[str, str] = {}
        self._paths: set[str] = set()
        self._is_comparison_planned = False

    def follow(self, states: dict[str, str]) -> None:
        if self._context.single_pass:
            return
        self._states = states
        self._paths = {key.removeprefix(PRESENCE) for key in states}
        folders = set(filter(os.path.isdir, set(map(os.path.dirname, self._paths))))
        # Git rewrites its index after any move, pull or switch, however deep the files lie.
        repositories = set(filter(os.path.isdir, (f"{each}/.git" for each in folders)))
        self._paths |= {f"{each}/index" for each in repositories}
        watched = sorted(folders | repositories, key=lambda each: (each.count("/"), each))
        targets = (Target(Path(each), self._hinted, "children") for each in watched[:MOST_FOLDERS])
        self._context.watcher.follow(self, targets)
        self.compare()

    def compare(self) -> None:
        """Reports a change only if a path came or went, so that a mere save starts no worker."""
        self._is_comparison_planned = False
        states = {key: state_of(key) for key in self._states}
        if states != self._states:
            self._states = states
            self._on_change(Hint(), _QUIET_SECONDS)

    def _hinted(self, hint: Hint) -> None:
        if (hint.path is None or hint.path in self._paths) and not self._is_comparison_planned:
            self._is_comparison_planned = True
            asyncio.get_running_loop().call_later(_GATHERING_SECONDS, self.compare)
