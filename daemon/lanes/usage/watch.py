"""Watches the folders of transcripts, and collects the files that were written."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from ....handlers.base.trees import walk_tree
from ....handlers.usage.sources import TranscriptSource, database_of
from ...loop.watcher import Hint, Target
from ..context import Context

# Under a wide root, only so many folders are watched: those that were active last.
ACTIVE_FOLDERS = 8
_MOST_NEW = 100


class TranscriptWatch:
    def __init__(self, context: Context, wake: Callable[[], None]) -> None:
        self._context = context
        self._wake = wake
        self._sources: Sequence[TranscriptSource] = []
        self._active: dict[Path, list[Path]] = {}
        self._followed: list[tuple[TranscriptSource, Path]] = []
        # By file, and not yet known to be a transcript.
        self.written: dict[str, TranscriptSource] = {}
        # Whether something may have happened unseen, so that all files must be compared.
        self.is_stale = False

    @property
    def is_partial(self) -> bool:
        return bool(self._active) or self._context.watcher.out_of_watches

    def follow(
        self, sources: Sequence[TranscriptSource], wide: Mapping[Path, Sequence[str]]
    ) -> None:
        """Sets the folders to watch. `wide` maps roots too big to watch to their latest files."""
        self._sources = sources
        self._active = {root: [] for root in wide}
        for root, files in wide.items():
            for file in files:
                self._mark_active(root, file)
        self._refresh()

    def _refresh(self) -> None:
        wanted = [(source, source.root) for source in self._sources]
        wanted += [(s, each) for s in self._sources for each in self._active.get(s.root, ())]
        if set(wanted) != set(self._followed) and not self._context.single_pass:
            self._followed = wanted
            self._context.watcher.follow(self, [self._target(*each) for each in wanted])

    def _target(self, source: TranscriptSource, folder: Path) -> Target:
        if database_of(source.agent):
            # The writes go to a journal beside the file.
            return Target(folder.parent, partial(self._beside_database, source), "children")
        if folder in self._active:
            return Target(folder, partial(self._in_wide_root, source), "children")
        return Target(folder, partial(self._changed, source), "tree")

    def _beside_database(self, source: TranscriptSource, hint: Hint) -> None:
        if hint.path is None:
            self._changed(source, hint)
        elif hint.path.startswith(str(source.root)):
            self._changed(source, Hint(str(source.root)))

    def _in_wide_root(self, source: TranscriptSource, hint: Hint) -> None:
        if hint.path and hint.path != str(source.root) and source.root in self._active:
            self._mark_active(source.root, hint.path)
            self._refresh()
        self._changed(source, hint)

    def _mark_active(self, root: Path, path: str) -> None:
        folder = root / Path(path).relative_to(root).parts[0]
        others = [each for each in self._active[root] if each != folder]
        self._active[root] = [*others, folder][-ACTIVE_FOLDERS:]

    def _changed(self, source: TranscriptSource, hint: Hint) -> None:
        if hint.path is None:
            self.is_stale = True
        elif not os.path.isdir(hint.path):
            self.written[hint.path] = source
        else:
            # What was written in a new folder before it was watched raised no event of its own.
            tree = walk_tree(hint.path)
            files = list(islice((f"{at}/{n}" for at, _, names in tree for n in names), _MOST_NEW))
            self.written |= dict.fromkeys(files, source)
            self.is_stale |= len(files) == _MOST_NEW
        self._wake()
