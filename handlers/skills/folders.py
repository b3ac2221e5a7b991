"""Small questions about skill folders and the repositories around them."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from ..base.files import real_path
from ..base.text import is_storable

SKILL_FILE = "SKILL.md"


def holds(outer: str, inner: str) -> bool:
    return (inner + "/").startswith(outer.rstrip("/") + "/")


def identity(folder: Path, resolve: Callable[[Path], Path] = real_path) -> Path:
    """Returns the real path, or a link's own path if its target is missing or not UTF-8."""
    real = resolve(folder)
    if is_storable(real) and os.path.exists(real):
        return real
    own = resolve(folder.parent) / folder.name
    return own if is_storable(own) else folder


def is_skill(folder: Path) -> bool:
    return os.path.lexists(f"{folder}/{SKILL_FILE}")


def entry_among(paths: Iterable[str]) -> str | None:
    """Returns the path that is SKILL.md in any letter case; the first if there are several."""
    return min((path for path in paths if path.lower() == SKILL_FILE.lower()), default=None)


def subfolders(root: Path) -> list[Path]:
    """Returns the visible folders in `root`, linked ones too, or none if it cannot be listed."""
    try:
        names = sorted(name for name in os.listdir(root) if not name.startswith("."))
    except OSError:
        return []
    return [root / name for name in names if os.path.isdir(root / name)]


def listing_error(root: Path) -> OSError | None:
    """Returns the error that keeps an existing folder from being listed."""
    try:
        os.listdir(root)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return error
    return None


def dangling_links(root: Path) -> list[Path]:
    try:
        with os.scandir(root) as entries:
            return [
                Path(each) for each in entries if each.is_symlink() and not os.path.exists(each)
            ]
    except OSError:
        return []


def skills_in(root: Path) -> list[Path]:
    return [folder for folder in subfolders(root) if is_skill(folder) and is_storable(folder)]


def skill_named(root: Path, name: str) -> Path | None:
    """Returns the skill of that name in `root`. A name such as ../x names no folder."""
    if not name or name.startswith(".") or "/" in name or "\0" in name:
        return None
    return root / name if os.path.lexists(f"{root}/{name}/{SKILL_FILE}") else None


def distinct(folders: Iterable[Path]) -> list[Path]:
    """Returns the folders, without the links to an earlier folder of the list."""
    by_target: dict[Path, Path] = {}
    for folder in folders:
        by_target.setdefault(real_path(folder), folder)
    return list(by_target.values())


def is_repository(folder: Path) -> bool:
    return os.path.lexists(f"{folder}/.git")


def repository_of(path: Path) -> Path | None:
    """Returns the top of the nearest repository at or above the path, which may be the home."""
    return next(filter(is_repository, (path, *path.parents)), None)


def up_to_repository(path: Path) -> Iterator[Path]:
    """Yields the path and its parents up to the repository's top, stopping short of the home."""
    home = Path.home()
    for each in chain([path], path.parents):
        if each == home:
            return
        yield each
        if is_repository(each):
            return


def link_target_in(text: str) -> str | None:
    """Returns the path that is a file's whole text, as when git checks a link out as a file."""
    target = text.rstrip("\n") if len(text) < 1000 else ""
    is_path = target.isprintable() and ("/" in target or "." in target) and " " not in target[:3]
    return target if is_path and not target.startswith(("#", "//")) and ":" not in target else None


def is_linked_from_outside(path: Path, folder: Path) -> bool:
    """Returns whether the path links to a file outside the folder, and so counts as that file."""
    return path.is_symlink() and path.is_file() and not holds(str(folder), os.path.realpath(path))
