"""Follows watch.feedback_files, in which people save the output of recording a verdict."""

import glob
import os
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from ....handlers.base.errors import WardenError
from ....handlers.base.files import signature
from ....handlers.base.tail import Tail
from ....handlers.base.text import is_storable
from ....handlers.base.trees import walk_tree
from ....handlers.feedback.markers import marked_skills
from ...loop.logs import log
from ...loop.watcher import Hint, Target
from ...store.feedback import CapturePosition, FeedbackRecords

_REST_RATIO = 2000
_LONGEST_REST_SECONDS = 1800


class Captures:
    def __init__(self, records: FeedbackRecords) -> None:
        self._stored = records.capture_positions
        self._positions = self._stored.within()
        self._unreadable: set[str] = set()
        self._patterns: Sequence[Path] = ()
        self._paths: set[str] = set()
        self._search_at = 0.0

    def poll(self, patterns: Sequence[Path]) -> set[str]:
        """Returns the skill names in the marker lines that are new since the last poll."""
        paths = self._matching(patterns)
        for gone in self._positions.keys() - paths:
            del self._positions[gone]
            self._stored.delete(name=gone)
        return {skill for path in paths for skill in self._read_on(path)}

    def _matching(self, patterns: Sequence[Path]) -> set[str]:
        """Returns the matching files. The longer a search takes, the less often it is repeated."""
        started = time.monotonic()
        if started >= self._search_at or patterns != self._patterns:
            found = (path for each in patterns for path in _matches(str(each)))
            self._patterns, self._paths = patterns, set(filter(is_storable, found))
            self._search_at = started
            if any("**" in str(pattern) for pattern in patterns):
                seconds = time.monotonic() - started
                self._search_at += min(seconds * _REST_RATIO, _LONGEST_REST_SECONDS)
        return self._paths

    def _read_on(self, path: str) -> set[str]:
        position = self._positions.get(path, CapturePosition())
        if signature(Path(path)) == position.cursor.signature:
            return set()
        try:
            tail = Tail(Path(path), position.cursor)
        except WardenError as error:
            if path not in self._unreadable:
                self._unreadable.add(path)
                log.warning("feedback_file_unreadable", cause=str(error))
            return set()
        with tail:
            if tail.rewritten:
                tail.rewind()
            lines = (
                line.content.decode("utf-8-sig", errors="replace")
                for line in tail.lines()
                if line.content
            )
            marked, named_above = marked_skills(lines, position.named_above)
        self._positions[path] = CapturePosition(tail.cursor, named_above)
        self._stored.put(self._positions[path], name=path)
        return marked


def capture_targets(patterns: Sequence[Path], on_hint: Callable[[Hint], None]) -> Iterator[Target]:
    for pattern in patterns:
        fixed = list(takewhile(lambda part: glob.escape(part) == part, pattern.parts))
        wild = len(pattern.parts) - len(fixed)
        # Deeper matches are left to the rescan, as the tree above them can be huge.
        yield Target(Path(*fixed), on_hint, "children" if wild else "file")


def _matches(pattern: str) -> Iterator[str]:
    """Yields the matching paths. `glob` itself would recurse for every level under a `**`."""
    head, stars, tail = f"{pattern}/".partition("/**/")
    if not stars:
        yield from glob.glob(pattern)
        return
    for top in glob.glob(f"{head}/"):
        for parent, folders, _ in walk_tree(top, follow_links=True):
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from _matches(os.path.join(glob.escape(parent), tail.rstrip("/") or "*"))
