"""Finds the files that a program needs to run, without the project or the home around them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import MB, open_regular, read_text, real_path
from .folders import USER_FOLDERS

_PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "include", "share", "ssl", "conf", "pyvenv.cfg")
_MOST_LINKS = 40


def trace(path: Path) -> tuple[Path, dict[Path, str]]:
    """Returns the real path, and the target of every symlink on the way to it."""
    links: dict[Path, str] = {}
    real = Path("/")
    ahead = list(reversed(path.absolute().parts))
    followed = 0
    while ahead:
        part = ahead.pop()
        step = real.parent if part == ".." else real / part
        if followed < _MOST_LINKS and os.path.islink(step):
            followed += 1
            links[step] = os.readlink(step)
            ahead.extend(reversed(Path(links[step]).parts))
        else:
            real = step
    return real, links


def interpreters(program: Path, search_path: str) -> list[Path]:
    """Returns the interpreter on the #! line, and then the program that `env` would find."""
    try:
        with open_regular(program) as file:
            line = os.fsdecode(file.readline(512))
    except (WardenError, OSError):
        return []
    words = line[2:].split()
    if not line.startswith("#!") or "\0" in line or not words:
        return []
    first, *rest = words
    names = [word for word in rest if not word.startswith("-") and "=" not in word]
    if Path(first).name == "env" and names and (found := shutil.which(names[0], path=search_path)):
        return [Path(first), Path(found)]
    return [Path(first)]


def installation(program: Path, search_path: str) -> set[Path]:
    """Returns the program, its interpreter, and the folders that they were installed with."""
    found: set[Path] = set()
    waiting = [program]
    while waiting:
        file = waiting.pop()
        if file in found:
            continue
        found.add(file)
        real, links = trace(file)
        # A venv's python is a link out of the venv, so every step counts.
        for step in (*links, real):
            found.update(_installed_with(step.parent))
            waiting.extend(_base_python(step.parent))
        waiting.extend(interpreters(real, search_path))
    return found


def tools_on_path(search_path: str) -> set[Path]:
    """Returns the folders of PATH with their installations, since scripts call other programs."""
    found: set[Path] = set()
    for folder in map(Path, search_path.split(os.pathsep)):
        if not (folder.is_absolute() and os.path.isdir(folder)):
            continue
        real = real_path(folder)
        if _is_personal(real) or real in (Path("/usr/bin"), Path("/usr/sbin")):
            continue
        found.update((folder, *_installed_with(real)))
        with suppress(OSError), os.scandir(real) as entries:
            for entry in entries:
                if entry.is_symlink() and os.path.isfile(entry) and os.access(entry, os.X_OK):
                    found.update(installation(Path(entry), search_path))
    return found


def tool_homes() -> dict[str, str]:
    """Returns the variables that lead tools to their installs in the user's real home."""
    usual = {
        "UV_PYTHON_INSTALL_DIR": USER_FOLDERS.user_data_path / "uv/python",
        "RUSTUP_HOME": Path.home() / ".rustup",
    }
    folders = {name: os.environ.get(name) or str(path) for name, path in usual.items()}
    return {name: folder for name, folder in folders.items() if os.path.isdir(folder)}


def _installed_with(folder: Path) -> Iterator[Path]:
    parts, prefix = folder.parts, folder.parent
    if "node_modules" in parts:
        yield Path(*parts[: parts.index("node_modules") + 1])
    elif "Cellar" in parts:  # Homebrew's packages load each other's libraries
        yield Path(*parts[: parts.index("Cellar")])
    elif folder.name == "shims" and os.path.isdir(prefix / "versions"):  # pyenv and its kin
        yield prefix
        with suppress(OSError):  # versions may be links to elsewhere
            yield from list((prefix / "versions").iterdir())
    elif folder.name == "bin" and _is_prefix(prefix):
        yield from (prefix / part for part in _PREFIX_PARTS)


def _is_prefix(folder: Path) -> bool:
    if os.path.isfile(folder / "pyvenv.cfg"):
        return True
    return os.path.isdir(folder / "lib") and not _is_personal(folder)


def _is_personal(folder: Path) -> bool:
    """Returns whether the folder holds the user's data or a repository, programs or not."""
    local = real_path(Path.home()) / ".local"
    return local.is_relative_to(folder) or os.path.exists(folder / ".git")


def _base_python(folder: Path) -> Iterator[Path]:
    with suppress(WardenError):
        for line in read_text(folder.parent / "pyvenv.cfg", MB).splitlines():
            key, _, value = line.partition("=")
            if key.strip() == "home":
                yield Path(value.strip(), "python3")
