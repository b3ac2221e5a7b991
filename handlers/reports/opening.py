"""Shows a report in the program that the desktop has for it."""

import subprocess
import threading
from pathlib import Path

from ..errors import WardenError
from ..messages import t


def open_report(path: Path) -> None:
    try:
        viewer = subprocess.Popen(
            ["xdg-open", path.absolute()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise WardenError(t("report.cannot_open", path=path, cause=error.strerror)) from error
    # xdg-open can last as long as the viewer does, and must not stay behind as a zombie.
    threading.Thread(target=viewer.wait, daemon=True).start()
