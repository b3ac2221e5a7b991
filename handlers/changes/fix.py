"""Turns the overlay of a skill's repair into the edits of a change."""

from pathlib import Path

from ..base.files import real_path
from ..checks.fixes.repair import Repair
from ..skills.content import digest_of_bytes
from ..skills.folders import SKILL_FILE
from .change import Change, ChangedError


def clashes(change: Change, folder: Path, repair: Repair) -> bool:
    """Returns whether the change already rewrites one of the repair's files in another way."""
    overlay = repair.overlay
    for path, content in overlay.rewritten.items():
        file = real_path(overlay.on_disk(folder, path))
        if (planned := change.read(file)) != content:
            on_disk = change.expected[file]
            if planned != (on_disk and on_disk.data):
                return True
    return False


def plan_fixes(change: Change, folder: Path, repair: Repair) -> None:
    overlay, folder = repair.overlay, repair.overlay.folder_after(folder)
    for path, target in overlay.links.items():
        change.link(folder / path, target)
    # Through a link, another skill's repair may have renamed the file already.
    if overlay.entry_from and not change.node(folder / SKILL_FILE):
        change.move(overlay.entry_from, folder / SKILL_FILE)
    for path, content in overlay.rewritten.items():
        found = change.read(folder / path)
        if found != content and (found is None or digest_of_bytes(found) != repair.digests[path]):
            raise ChangedError(folder / path)
        change.write(folder / path, content)
    for path in overlay.executable:
        mode = overlay.on_disk(folder, path).stat().st_mode & 0o7777
        change.chmod(folder / path, executable_mode(mode))


def executable_mode(mode: int) -> int:
    """Returns the mode with which whoever may read a script may run it."""
    return mode | (mode & 0o444) >> 2
