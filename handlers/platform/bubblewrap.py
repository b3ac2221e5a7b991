"""The bubblewrap command that shows a program only the paths chosen for it."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import real_path
from ..base.subprocesses import run_process
from .installation import trace

_SYSTEM = (
    *("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"),
    *("/nix/store", "/gnu/store", "/var/lib/ca-certificates", "/sys/devices/system/cpu"),
    "/etc/resolv.conf",  # often a link into /run
)
_ORDINARY_ID = "1000"


def works() -> bool:
    """Returns whether bubblewrap runs here. Containers and AppArmor often forbid its namespaces."""
    try:
        with tempfile.TemporaryDirectory(prefix="skillwarden-") as folder:
            sandbox = Path(folder).resolve()
            probe = [*command(sandbox=sandbox, cwd=sandbox, network=False), "/bin/sh", "-c", ":"]
            return run_process(probe, env={}, timeout=20).status == 0
    except (WardenError, OSError):
        return False


def command(
    *,
    sandbox: Path,
    cwd: Path,
    network: bool,
    visible: Iterable[Path] = (),
    hidden: Iterable[Path] = (),
) -> list[str]:
    """Returns the words to put before a program's arguments. Only the sandbox is writable."""
    words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent"]
    if network:
        words.append("--share-net")
    if os.geteuid() == 0:
        # Root could unmount the masks, and without its powers it cannot start an inner sandbox.
        words += ["--unshare-user", "--uid", _ORDINARY_ID, "--gid", _ORDINARY_ID]
        words += ["--cap-drop", "ALL"]
    for mount in _mounts([*map(Path, _SYSTEM), *visible], hidden):
        words += map(str, mount)
    words += ["--dev", "/dev", "--proc", "/proc", "--bind", str(sandbox), str(sandbox)]
    return [*words, "--remount-ro", "/", "--chdir", str(cwd), "--"]


def _mounts(visible: Iterable[Path], hidden: Iterable[Path]) -> Iterator[tuple[str | Path, ...]]:
    """Yields the mount options outermost first, so that the rule nearest to a file decides."""
    scratch = Path("/tmp")
    private = {real_path(path) for path in (scratch, Path(tempfile.gettempdir()), Path.home())}
    shows = dict.fromkeys(private - {Path("/")}, False)
    links: dict[Path, str] = {}
    for path in visible:
        if os.path.exists(path):
            real, on_the_way = trace(path)
            shows[real] = True
            links.update(on_the_way)
    # A socket, such as the session bus, takes writes even through a read-only mount.
    sockets = map(Path, ("/run/user", os.environ.get("XDG_RUNTIME_DIR") or "/run/user"))
    shows.update((real_path(path), False) for path in (*hidden, *sockets) if os.path.exists(path))

    for path in sorted({*shows, *links}):
        showing = next((shows[parent] for parent in path.parents if parent in shows), False)
        if path in links:
            if not showing:
                yield "--symlink", links[path], path
        elif shows[path]:
            if not showing:
                yield "--ro-bind-try", path, path
        elif os.path.isdir(path) and (showing or path == scratch):
            yield "--tmpfs", path
        elif showing and os.path.exists(path):
            yield "--ro-bind", os.devnull, path
