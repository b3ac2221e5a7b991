"""A private folder for one run, and what the run may see from there."""

import errno
import os
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Literal

from ..base.errors import WardenError
from ..base.files import real_path
from ..base.subprocesses import Finished, LineCallback, StartError, run_process
from ..messages import message
from . import bubblewrap
from .installation import installation, interpreters, tool_homes, tools_on_path
from .limits import bubblewrap_is_setuid, in_service
from .removal import remove_tree

Isolation = Literal["bubblewrap", "folder"]

_ORDINARY_VARIABLES = ("LANG", "LANGUAGE", "LC_*", "TZ", "USER", "LOGNAME", "PYENV_VERSION")
_NEVER_PASSED = ("DBUS_SESSION_BUS_ADDRESS", "SKILLWARDEN_CONFIG")


@cache
def best_isolation() -> Isolation:
    return "bubblewrap" if bubblewrap.works() else "folder"


@dataclass(frozen=True)
class Access:
    """What a run may reach. Without bubblewrap, only `pass_env` has any effect."""

    readable: Sequence[Path] = ()
    hidden: Sequence[Path] = ()  # an installation or a readable path deeper inside still shows
    network: bool = False
    pass_env: Sequence[str] = ()  # names, or patterns such as AWS_*
    isolation: Isolation | None = None  # None: the best that works here


class Sandbox:
    """The working folder, HOME and TMPDIR of one run."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.work = root / "work"
        self.home = root / "home"
        self.temporary = root / "tmp"
        for folder in (self.work, self.home, self.temporary):
            folder.mkdir()

    def run(
        self,
        argv: Sequence[str | Path],
        *,
        cwd: Path,
        access: Access,
        timeout: float,
        cancel: threading.Event,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        on_line: LineCallback | None = None,
    ) -> Finished:
        words = [str(word) for word in argv]
        environment = self._environment(access, env or {})
        program = _find_program(words, cwd, environment["PATH"])
        words[0] = str(program)
        if (access.isolation or best_isolation()) == "bubblewrap":
            if best_isolation() != "bubblewrap":
                blocked = in_service() and bubblewrap_is_setuid()
                key = "service.setuid_bubblewrap" if blocked else "agents.no_bubblewrap"
                raise WardenError(message(key))
            prefix = bubblewrap.command(
                sandbox=self.root,
                cwd=cwd,
                network=access.network,
                visible=self._visible(words, access, environment["PATH"]),
                hidden=access.hidden,
            )
            words = prefix + words
        return run_process(
            words,
            cwd=cwd,
            env=environment,
            timeout=timeout,
            cancel=cancel,
            stdin=stdin,
            on_line=on_line,
        )

    def _environment(self, access: Access, extra: Mapping[str, str]) -> dict[str, str]:
        environment = {
            "PATH": os.environ.get("PATH") or os.defpath,
            "LANG": "C.UTF-8",
            **tool_homes(),
            **matching(os.environ, (*_ORDINARY_VARIABLES, *access.pass_env)),
            **extra,
            "HOME": str(self.home),
            "TMPDIR": str(self.temporary),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        return {name: value for name, value in environment.items() if name not in _NEVER_PASSED}

    def _visible(self, argv: Sequence[str], access: Access, search_path: str) -> list[Path]:
        files = [Path(word) for word in argv[1:] if os.path.isabs(word) and os.path.isfile(word)]
        named = [file for file in files if not _is_inside(file, access.hidden)]
        needed = [
            *installation(Path(argv[0]), search_path),
            *tools_on_path(search_path),
            *map(Path, tool_homes().values()),
            *named,
        ]
        # A link that a fixture brought into the sandbox must not open a way out of it.
        return [*(path for path in needed if not path.is_relative_to(self.root)), *access.readable]


def _is_inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(real_path(path).is_relative_to(real_path(folder)) for folder in folders)


def matching(environment: Mapping[str, str], patterns: Iterable[str]) -> dict[str, str]:
    wanted = tuple(patterns)
    return {
        name: value
        for name, value in environment.items()
        if any(fnmatchcase(name, pattern) for pattern in wanted)
    }


@contextmanager
def new_sandbox() -> Iterator[Sandbox]:
    # Agents load instructions and skills from the folders above their own, such as the home.
    parent = real_path(tempfile.gettempdir())
    if _is_inside(parent, [Path.home()]):
        parent = real_path("/tmp")
    try:
        root = Path(tempfile.mkdtemp(prefix="skillwarden-", dir=parent))
    except OSError as error:
        raise WardenError(
            message("agents.no_sandbox", path=parent, cause=error.strerror)
        ) from error
    try:
        yield Sandbox(root)
    finally:
        remove_tree(root)


def _find_program(argv: Sequence[str], cwd: Path, search_path: str) -> Path:
    """Finds the program or raises, since bubblewrap would report a failure as a plain exit 1."""
    if not argv:
        raise WardenError(message("agents.empty_command"))
    name = argv[0]
    found = cwd / name if os.sep in name else shutil.which(name, path=search_path)
    if not found or not os.path.exists(found):
        raise StartError(name, os.strerror(errno.ENOENT), missing=True)
    program = Path(found).absolute()
    if not (program.is_file() and os.access(program, os.X_OK)):
        raise StartError(name, os.strerror(errno.EACCES))
    for interpreter in interpreters(program, search_path):
        if not os.path.exists(cwd / interpreter):
            raise StartError(interpreter, os.strerror(errno.ENOENT), missing=True)
    return program
