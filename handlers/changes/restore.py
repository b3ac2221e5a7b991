"""Puts a version's files back in one step, so that a kill leaves the old skill or the new one."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import write_atomically
from ..base.temporary import abandoned_in, temporary_in
from ..base.trees import remove_tree
from ..messages import message
from ..platform.exchange import exchange
from ..versions.capture import is_linked_from_outside, read_folder
from ..versions.content import Content, File, Omission, changed_paths
from .installation import UNFINISHED


@dataclass(frozen=True)
class Restoration:
    # With links resolved.
    folder: Path
    present: Content
    wanted: Content
    written: dict[str, File]
    removed: list[str]
    # The files that differ and that one of the versions lacks. A change to them has no way back.
    left_alone: dict[str, Omission]

    @property
    def is_empty(self) -> bool:
        return not (self.written or self.removed)

    @property
    def linked(self) -> list[str]:
        """The written files that really lie elsewhere."""
        regular = (path for path, file in self.written.items() if not file.is_link)
        known = (path for path in regular if path in self.present.files)
        return [path for path in known if is_linked_from_outside(self.folder / path, self.folder)]


def plan_restoration(folder: Path, present: Content, wanted: Content) -> Restoration:
    changed, lacking = changed_paths(present, wanted), present.left_out | wanted.left_out
    free = [path for path in changed if path not in lacking]
    return Restoration(
        folder,
        present,
        wanted,
        written={path: wanted.files[path] for path in free if path in wanted.files},
        removed=[path for path in free if path not in wanted.files],
        left_alone={path: lacking[path] for path in changed if path in lacking},
    )


def restore(plan: Restoration) -> None:
    """The caller has kept the present version."""
    singly = plan.linked
    inside = {path: file for path, file in plan.written.items() if path not in singly}
    if len(inside) == 1 and not plan.removed and _is_plain_rewrite(plan, *inside):
        # The folder stays the same one, for a shell or an editor that has it open.
        singly = [*inside, *singly]
    elif inside or plan.removed:
        _swap_folder(plan, inside)
    for path in singly:
        replace_file(plan.folder / path, plan.written[path].data, plan.written[path].mode)


def replace_file(path: Path, data: bytes, mode: int | None = None) -> None:
    """It also clears what a killed writer left beside the file."""
    with abandoned_in(Path(os.path.realpath(path)).parent) as leftovers:
        for leftover in filter(Path.is_file, leftovers):
            leftover.unlink()
    write_atomically(path, data, durable=True, mode=mode)


def _is_plain_rewrite(plan: Restoration, path: str) -> bool:
    old = plan.present.files.get(path)
    return old is not None and not (old.is_link or plan.written[path].is_link)


def _swap_folder(plan: Restoration, written: dict[str, File]) -> None:
    folder = plan.folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with temporary_in(folder.parent) as stage:
        stage.mkdir()
        spare, exists = stage / UNFINISHED, folder.exists()
        try:
            if exists:
                _link_tree(folder, spare)
            _apply(plan, written, spare)
            if exists and read_folder(folder).content != plan.present:
                raise WardenError(message("versions.changed_meanwhile", path=folder))
            (exchange if exists else os.rename)(spare, folder)
        finally:
            remove_tree(stage)


def _link_tree(folder: Path, to: Path) -> None:
    """With hard links, so that all that is in no version, such as .git, stays as it is."""
    try:
        shutil.copytree(folder, to, symlinks=True, copy_function=_link_or_copy)
    except shutil.Error as error:
        path, _, cause = error.args[0][0]
        raise WardenError(message("files.os_error", path=path, cause=cause)) from error


def _link_or_copy(source: str, to: str) -> None:
    try:
        os.link(source, to)
    except OSError:
        # Some file systems have no hard links, and Linux allows none to another user's file.
        shutil.copy2(source, to)


def _apply(plan: Restoration, written: dict[str, File], spare: Path) -> None:
    # Each is removed before it is written, as it is still the same file as the skill's own.
    for path in (*plan.removed, *written.keys() & plan.present.files.keys()):
        (spare / path).unlink()
    old_folders, new_folders = plan.present.folder_modes, plan.wanted.folder_modes
    for path in sorted(old_folders.keys() - new_folders.keys(), reverse=True):
        # One that is not empty holds files that are left alone.
        with suppress(OSError):
            (spare / path).rmdir()
    created = sorted(new_folders.keys() - old_folders.keys())
    for path in created:
        (spare / path).mkdir(parents=True, exist_ok=True)
    for path, file in written.items():
        if file.is_link:
            (spare / path).symlink_to(os.fsdecode(file.data))
        else:
            write_atomically(spare / path, file.data, durable=True, mode=file.mode)
    for path in reversed(created):
        (spare / path).chmod(new_folders[path])
