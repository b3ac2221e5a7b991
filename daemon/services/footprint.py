"""Lists the files that skillwarden has written, and removes those that are its own."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...handlers.base.trees import remove_tree
from ...handlers.changes.backups import backups_folder
from ...handlers.changes.registry_edit import lock_file
from ...handlers.messages import Message, catalogue, message
from ...handlers.reports.ownership import is_generated
from ..config.settings import Config
from ..config.workspaces import workspaces_file, workspaces_lock

# These are listed by name, as `state_dir` may be a folder in which a person keeps other things.
_IN_STATE = (
    "state.db*", "daemon.lock", "notifications.jsonl", "projects.json", "dashboard-cache.json",
    "answers", "baselines", "changes", "locks", "pulse", "reports", "versions",
    ".skillwarden-*.tmp",
)  # fmt: skip
_PAGES = ("*.html", "skillwarden-*.css", "skills/*/*", "suites/*", "briefs/*/*")


def own_files(config: Config) -> list[Path]:
    paths = [path for name in _IN_STATE for path in sorted(config.state_dir.glob(name))]
    if config.reports_dir not in paths:
        paths += _reports(config.reports_dir)
    paths += [lock_file(home.registry) for home in config.library().homes]
    paths += [workspaces_file(config.path), workspaces_lock(config.path)]
    if _was_started_by_init(config.path):
        paths.append(config.path)
    return [path for path in dict.fromkeys(paths) if path.exists()]


def left_files(config: Config) -> list[tuple[Path, Message]]:
    """Returns the person's files that skillwarden wrote to, with the reason to leave each one."""
    left = [] if _was_started_by_init(config.path) else [(config.path, "config")]
    for home in config.library().homes:
        left += [(home.log, "log"), (home.archive, "log"), (home.registry, "registry")]
        left.append((backups_folder(home), "backups"))
    return [(path, message(f"uninstall.left_{why}")) for path, why in left if path.exists()]


def remove(config: Config, paths: list[Path]) -> None:
    """Removes the paths, and then those of skillwarden's folders that are empty."""
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            remove_tree(path)
        else:
            with suppress(OSError):
                path.unlink()
    reports = config.reports_dir
    emptied = {each for path in paths for each in path.parents if each.is_relative_to(reports)}
    for folder in (*sorted(emptied, reverse=True), config.state_dir, config.path.parent):
        with suppress(OSError):
            folder.rmdir()


def _reports(folder: Path) -> Iterator[Path]:
    for pattern in _PAGES:
        for path in sorted(folder.glob(pattern)):
            if is_generated(path) or (path / "eval-report.json").is_file():
                yield path


def _was_started_by_init(config_path: Path) -> bool:
    headers = tuple(header.encode() for header in catalogue("config")["header"].values())
    return config_path.is_file() and config_path.read_bytes().startswith(headers)
