"""Walks folder trees of any depth. `os.walk` recurses."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path


def walk_tree(
    top: str | Path,
    *,
    follow_links: bool = False,
    on_error: Callable[[OSError], None] = lambda _: None,
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yields each folder with its subfolders and other names. The caller may prune the former."""
    waiting = [os.fspath(top)]
    while waiting:
        parent = waiting.pop()
        folders: list[str] = []
        others: list[str] = []
        try:
            with os.scandir(parent) as entries:
                for entry in entries:
                    (folders if is_folder_entry(entry, follow_links) else others).append(entry.name)
        except OSError as error:
            on_error(error)
            continue
        yield parent, folders, others
        waiting += [os.path.join(parent, name) for name in reversed(folders)]


def is_folder_entry(entry: os.DirEntry[str], follow_links: bool) -> bool:
    try:
        return entry.is_dir(follow_symlinks=follow_links)
    except OSError:
        return False
