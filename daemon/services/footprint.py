"""Lists the files that skillwarden has written, and removes those that are its own."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...handlers.changes.backups import backups_folder
from ...handlers.changes.registry_edit import lock_file
from ...handlers.messages import Message, catalogue, message
from ...handlers.platform.removal import remove_paths
from ...handlers.reports.ownership import is_foreign, is_generated, stored_in, suite_files
from ..config.projects import choices_file, choices_lock
from ..config.settings import Config, first_settings

# Files are chosen one by one, as a person may keep other things in any of these folders.
STATE_FILES = ("daemon.lock", "notifications.jsonl", "projects.json", "dashboard-cache.json")
STATE_FOLDERS = ("answers", "baselines", "changes", "starts", "versions")
_DATABASE = r"state\.db(\.damaged-\d+)?(-wal|-shm|-journal|-lock)?|state\.db\.copy-\w{8}"
_LOCKS = ("changes/lock", "versions/lock", "locks/*.lock", "pulse/beat")
_PAGES = ("*.html", "skillwarden-*.css", "skills/*/*", "briefs/*/*")
_TEMPORARY = ".skillwarden-????????????.tmp"


def own_files(config: Config) -> list[Path]:
    paths = [*_state(config.state_dir), *_reports(config.reports_dir)]
    paths += [lock_file(home.registry) for home in config.library().homes]
    paths += [choices_file(config.path), choices_lock(config.path)]
    if _is_as_init_wrote(config.path):
        paths.append(config.path)
    return [path for path in dict.fromkeys(paths) if path.exists()]


def left_files(config: Config) -> list[tuple[Path, Message]]:
    """Returns the person's files that skillwarden wrote to, with the reason to leave each one."""
    left = [] if _is_as_init_wrote(config.path) else [(config.path, "config")]
    for home in config.library().homes:
        left += [(home.log, "log"), (home.archive, "log"), (home.registry, "registry")]
        left.append((backups_folder(home), "backups"))
    return [(path, message(f"uninstall.left_{why}")) for path, why in left if path.exists()]


def remove(config: Config, paths: list[Path]) -> None:
    """Removes the paths, and then those of skillwarden's folders that are empty."""
    remove_paths(paths, config.own_folders)
    reports, state = config.reports_dir, config.state_dir
    # The daemon also empties folders, as when a skill's last report goes.
    made = [each for name in ("skills", "briefs", "suites") for each in reports.glob(f"{name}/*")]
    made += [reports / name for name in ("skills", "briefs", "suites")]
    made += [state / name for name in (*STATE_FOLDERS, "locks", "pulse", "reports")]
    for folder in (*made, state, config.path.parent):
        with suppress(OSError):
            folder.rmdir()


def _state(folder: Path) -> Iterator[Path]:
    yield from (
        each for each in sorted(folder.glob("state.db*")) if re.fullmatch(_DATABASE, each.name)
    )
    yield from (folder / name for name in STATE_FILES if not is_foreign(folder / name))
    yield from folder.glob(_TEMPORARY)
    for name in STATE_FOLDERS:
        yield from stored_in(folder / name)
    for pattern in _LOCKS:
        # A lock is empty or holds one number.
        locks = filter(os.path.isfile, folder.glob(pattern))
        yield from (each for each in locks if re.fullmatch(rb"\d{0,4}", _start_of(each)))
    # The reports lay here before `reports.dir` was set.
    yield from _reports(folder / "reports")


def _reports(folder: Path) -> Iterator[Path]:
    for pattern in _PAGES:
        yield from filter(is_generated, sorted(folder.glob(pattern)))
    for suite in sorted(folder.glob("suites/*")):
        yield from suite_files(suite)
    for depth in ("", "*/*/", "*/*/*/"):
        yield from folder.glob(depth + _TEMPORARY)


def _is_as_init_wrote(config_path: Path) -> bool:
    """Returns whether the config holds no choice of the person's, not even a project."""
    headers = catalogue("config")["header"].values()
    unedited = [f"{header}\n\n{first_settings([])}".encode() for header in headers]
    is_plain = config_path.is_file() and not config_path.is_symlink()
    return is_plain and _start_of(config_path) in unedited


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)
