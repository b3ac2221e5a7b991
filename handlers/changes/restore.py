"""Plans the edits that put a kept version's files back."""

import os
from pathlib import Path, PurePosixPath
from typing import Literal

from ..platform.removal import Mounts
from ..versions.content import Content, File, Omission, changed_paths
from .change import Change, Node, is_folder

Obstacle = Omission | Literal["mounted"]


def plan_restoration(
    change: Change, folder: Path, present: Content, wanted: Content
) -> dict[str, Obstacle]:
    """Returns the files that differ and are left alone. `folder` has its links resolved."""
    changed, mounts = changed_paths(present, wanted), Mounts()

    def is_mounted(path: str) -> bool:
        return any(folder / each in mounts for each in _with_parents(path))

    left_alone: dict[str, Obstacle] = {}
    for path in changed:
        if why := "mounted" if is_mounted(path) else _omission(path, present, wanted):
            left_alone[path] = why
    above: dict[str, Obstacle] = {
        each: why for path, why in left_alone.items() for each in _with_parents(path)
    }
    for path in changed:
        # A file cannot take the place of a folder that stays, nor lie below a file that stays.
        staying: list[Obstacle] = [
            left_alone[each] for each in _with_parents(path) if each in left_alone
        ]
        if path in above or staying:
            left_alone[path] = above.get(path) or staying[0]
    free = [path for path in changed if path not in left_alone]

    for path in free:
        if path not in wanted.files:
            change.remove(folder / path)
    old_folders, new_folders = present.folder_modes, wanted.folder_modes
    for path in sorted(old_folders.keys() - new_folders.keys(), reverse=True):
        if not (is_mounted(path) or change.children(folder / path)):
            change.remove(folder / path)
    for path in sorted(new_folders.keys() - old_folders.keys()):
        is_free = not is_mounted(path) and left_alone.keys().isdisjoint(_with_parents(path))
        if is_free and not is_folder(change.node(folder / path)):
            change.put(folder / path, Node("folder", mode=new_folders[path] | 0o700))
    for path in free:
        if path in wanted.files:
            _put_back(change, folder / path, present.files.get(path), wanted.files[path])
    return left_alone


def _omission(path: str, present: Content, wanted: Content) -> Omission | None:
    old, new = present.files.get(path), wanted.files.get(path)
    if new and new.omitted:
        return new.omitted
    # A secret that was pasted into a file is a reason to restore that file. A whole file that
    # no version has, such as .env, stays.
    return old.omitted if old and not (new and old.omitted == "secret") else None


def _put_back(change: Change, path: Path, old: File | None, new: File) -> None:
    if new.is_link:
        change.put(path, Node("link", new.data))
    elif new.link and old and old.link == new.link:
        # Only here is the text known to have come from the file that the link leads to.
        change.write(path, new.data, mode=new.mode)
    elif new.link and os.path.isfile(os.path.realpath(path.parent / os.fsdecode(new.link))):
        change.put(path, Node("link", new.link))
    else:
        change.put(path, Node("file", new.data, new.mode))


def _with_parents(path: str) -> list[str]:
    return [path, *map(str, PurePosixPath(path).parents[:-1])] if path != "." else []
