"""Shows a report in the program that the desktop has for it."""

import mimetypes
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import real_path
from ..base.subprocesses import run_process
from ..base.text import one_line
from ..messages import message
from .limits import in_service

_SNAP_PROGRAMS = Path("/var/lib/snapd/desktop/applications")
# xdg-open can last as long as the viewer does, so one that has not failed by then has found one.
_SECONDS_TO_FAIL = 2


def open_report(path: Path) -> None:
    """Opens the file in its viewer. Raises WardenError if no viewer can be started."""
    ensure_viewable(path)
    command = ["open" if sys.platform == "darwin" else "xdg-open", str(path.absolute())]
    if in_service() and shutil.which("xdg-open"):
        # A browser must neither inherit the service's limits nor end with it.
        own_unit = ["systemd-run", "--user", "--quiet", "--collect", "--property=KillMode=process"]
        command = [*own_unit, *(word.replace("$", "$$") for word in command)]
    try:
        viewer = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise WardenError(message("report.cannot_open", path=path, cause=error.strerror)) from error
    try:
        if status := viewer.wait(_SECONDS_TO_FAIL):
            raise WardenError(message("report.not_opened", path=path, status=status))
    except subprocess.TimeoutExpired:
        # It must not stay behind as a zombie.
        threading.Thread(target=viewer.wait, daemon=True).start()


def ensure_viewable(path: Path) -> None:
    """Raises WardenError if the file's program is a Snap that would be refused the file."""
    if not _open_to_snaps(path) and (snap := _snap_for(path)):
        raise WardenError(message("report.snap", program=one_line(snap), path=path))


def _open_to_snaps(path: Path) -> bool:
    """Returns whether a Snap may read the path: one in the home, but not in its dot folders."""
    real, home = real_path(path), real_path(Path.home())
    return real.is_relative_to(home) and not str(real.relative_to(home)).startswith(".")


def _snap_for(path: Path) -> str | None:
    kind = mimetypes.guess_type(path)[0] or "text/plain"
    try:
        entry = run_process(["xdg-mime", "query", "default", kind], timeout=5).stdout.strip()
    except WardenError:
        return None
    # snapd names its entries SNAP_PROGRAM.desktop.
    snap, _, program = entry.removesuffix(".desktop").partition("_")
    return snap if program and (snap == program or (_SNAP_PROGRAMS / entry).exists()) else None
