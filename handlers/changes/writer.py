"""Puts planned edits on disk. All bytes are written first, so that a full disk alters no file."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import is_read_only, open_private, real_path
from ..messages import message
from ..skills.folders import SKILL_FILE
from .change import Change, ChangedError, Edit, Node, is_folder, read_nodes


def verify(change: Change) -> None:
    """Raises if anything that the change has read is no longer as it was."""
    expected = change.expected
    for path, node in read_nodes(expected).items():
        if node != expected[path] or has_moved(path, expected):
            raise ChangedError(path)
    for path, before, after in change.edits:
        if is_folder(before) and not is_folder(after):
            for added in (each for each in path.iterdir() if each not in expected):
                raise ChangedError(added)


def has_moved(path: Path, known: dict[Path, Node | None]) -> bool:
    """Returns whether a link has taken the place of one of the path's folders."""
    is_below_known = any(parent in known for parent in path.parents)
    return not is_below_known and real_path(path.parent) != path.parent


def refuse_read_only(edits: Sequence[Edit]) -> None:
    """Raises for a read-only file or folder, as a rename would replace the file regardless."""
    for path, before, after in edits:
        if _is_mode_only(before, after):
            continue
        if before and before.kind == "file" and is_read_only(path):
            raise WardenError(message("change.read_only", path=path))
        if os.path.isdir(path.parent) and not os.access(path.parent, os.W_OK):
            replaced = (each.path for each in edits if not is_folder(each.before))
            if not any(map(path.parent.is_relative_to, replaced)):
                raise WardenError(message("change.read_only", path=path.parent))


def stage(edits: Sequence[Edit], key: str) -> dict[Path, Path]:
    """Writes each new file and link under a temporary name, and returns those names by path."""
    staged = {}
    unsteady = {each.path for each in edits if is_folder(each.before) != is_folder(each.after)}
    for number, (path, before, after) in enumerate(edits):
        if after and not is_folder(after) and not _is_mode_only(before, after):
            # The nearest folder that is there throughout is on the same file system.
            folder = next(parent for parent in path.parents if parent not in unsteady)
            temporary = folder / f".skillwarden.{key}.{number}.tmp"
            try:
                _create(temporary, after, path if before else None)
            except OSError as error:
                raise OSError(error.errno, error.strerror, path) from error
            staged[path] = temporary
    return staged


def clear_staged(edits: Sequence[Edit], key: str) -> None:
    """Removes what `stage` has left of the edits, or of their reversal."""
    for folder in {parent for edit in edits for parent in edit.path.parents}:
        with suppress(OSError):
            for temporary in folder.glob(f".skillwarden.{key}.*.tmp"):
                temporary.unlink()


def commit(edits: Sequence[Edit], staged: dict[Path, Path]) -> None:
    """Takes one atomic step after another. `edits` are sorted by path."""
    # Removals come first, as a new name may differ from an old one only in case.
    for path, before, after in reversed(edits):
        if before and (not after or is_folder(before) != is_folder(after)):
            (os.rmdir if is_folder(before) else os.unlink)(path)
    # No agent loads a new skill before its other files are there.
    for path, before, after in sorted(edits, key=_is_entry_file):
        if path in staged:
            if not before and os.path.lexists(path):
                raise ChangedError(path)
            os.replace(staged[path], path)
        elif after:
            if is_folder(after) and not is_folder(before):
                os.mkdir(path, stat.S_IRWXU)
            os.chmod(path, after.mode)
    for folder in {each.path.parent for each in edits}:
        sync_folder(folder)


def sync_folder(folder: Path) -> None:
    # The folder may have been removed, and not every file system can sync one.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _create(temporary: Path, node: Node, replaced: Path | None) -> None:
    if node.kind == "link":
        os.symlink(node.data, temporary)
        return
    with open(temporary, "xb", opener=open_private) as file:
        file.write(node.data)
        file.flush()
        if replaced:
            # A team's file keeps its group. Only root can also keep another owner.
            with suppress(OSError):
                status = replaced.lstat()
                os.fchown(file.fileno(), -1, status.st_gid)
                os.fchown(file.fileno(), status.st_uid, -1)
        os.fchmod(file.fileno(), node.mode)
        os.fsync(file.fileno())


def _is_mode_only(before: Node | None, after: Node | None) -> bool:
    return bool(before and after and (before.kind, before.data) == (after.kind, after.data))


def _is_entry_file(edit: Edit) -> bool:
    return edit.path.name == SKILL_FILE and not is_folder(edit.after)
