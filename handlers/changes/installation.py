"""Puts a copy of a skill in its place, so that neither a failure nor a kill loses the old one."""

import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import WardenError
from ..base.temporary import abandoned_in, temporary_in
from ..base.trees import remove_tree
from ..catalog.homes import Home
from ..messages import message
from ..platform.exchange import exchange
from ..skills.folder_copy import DEPTH_LIMIT, copy_folder
from ..skills.folders import SKILL_FILE, is_skill
from .backups import backup_path
from .copies import Copies

# A copy of this name holds nothing that is not also elsewhere.
UNFINISHED = ".unfinished"


@dataclass
class Installation:
    copies: Copies
    # Links that lead out of the skill, pipes and devices.
    left_out: list[Path]
    backup: Path | None = None


@contextmanager
def installing(copies: Copies, home: Home) -> Iterator[Installation]:
    """Installs the copy, and undoes that if the block fails. The old one goes to the backups."""
    destination = copies.installed
    destination.parent.mkdir(parents=True, exist_ok=True)
    # Beside its place, so that a rename can put it there. The copy lies one level down, as
    # An agent may load a skill from a dot folder too.
    with temporary_in(destination.parent) as stage:
        stage.mkdir()
        spare, replaces = stage / destination.name, os.path.lexists(destination)
        swap = exchange if replaces else os.rename
        try:
            done = Installation(copies, _copy(copies.source, stage / UNFINISHED))
            # The same copy is there after a promotion that was killed, and is no earlier one.
            if replaces and not _are_same(stage / UNFINISHED, destination):
                done.backup = backup_path(home, destination.name)
            (stage / UNFINISHED).rename(spare)
            swap(spare, destination)
        except BaseException:
            remove_tree(stage)
            raise
        try:
            yield done
        except BaseException:
            swap(destination, spare)
            remove_tree(stage)
            raise
        if done.backup:
            _keep(spare, done.backup, destination.parent)
        remove_tree(stage)


def clear_interrupted(root: Path, home: Home) -> list[Path]:
    """Clears what killed promotions left, and returns the backups of what they had replaced."""
    backups = []
    with abandoned_in(root) as leftovers:
        for leftover in leftovers:
            # Release 0.1.0, and a swap by three renames, leave the copy itself under this name.
            is_copy = leftover.is_symlink() or is_skill(leftover)
            staged = (each for each in leftover.glob("*") if each.name != UNFINISHED)
            for copy in [leftover] if is_copy else list(staged):
                backups.append(backup_path(home, "interrupted" if is_copy else copy.name))
                _keep(copy, backups[-1], root)
            remove_tree(leftover)
    return backups


def _copy(source: Path, to: Path) -> list[Path]:
    left_out = copy_folder(
        source, to, skip=lambda path: path.name == ".git", follow_outside=lambda _: False
    )
    if not (to / SKILL_FILE).is_file():
        raise WardenError(message("actions.entry_is_link", path=source / SKILL_FILE))
    return left_out


def _keep(copy: Path, backup: Path, root: Path) -> None:
    if copy.is_symlink():
        # A relative link was made for the root, where it no longer lies.
        backup.symlink_to(os.path.realpath(root / copy.readlink()))
        copy.unlink()
        return
    try:
        shutil.move(copy, backup)
    except RecursionError as error:
        # Only between file systems, where a move is a copy.
        remove_tree(backup)
        raise WardenError(message("files.too_deep", path=copy, limit=DEPTH_LIMIT)) from error


def _are_same(new: Path, old: Path) -> bool:
    """Whether nothing would be lost with the old one, not even a file that checks ignore."""
    if new.is_symlink() or old.is_symlink():
        return new.is_symlink() and old.is_symlink() and new.readlink() == old.readlink()
    try:
        if not new.is_dir():
            return filecmp.cmp(new, old, shallow=False)
        names = {each.name for each in (*new.iterdir(), *old.iterdir())}
    except OSError:
        return False
    return all(_are_same(new / name, old / name) for name in names)
