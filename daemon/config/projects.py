"""The projects that `workspace` added or removed, and those that transcripts showed."""

import os
from pathlib import Path

import tomli_w
from msgspec import Struct, json, structs

from ...handlers.base.errors import MissingFileError, WardenError
from ...handlers.base.files import (
    MB,
    make_private_folder,
    open_private,
    read_bytes,
    real_path,
    write_atomically,
)
from ...handlers.base.locks import acquire
from ...handlers.base.schema import convert_table, read_toml
from ...handlers.messages import message, t
from ...handlers.reports.ownership import is_foreign

_LOCK_SECONDS = 10
# By state folder, the projects that could not be written down, which this process still counts.
_unsaved: dict[Path, list[Path]] = {}


class Choices(Struct):
    """The content of workspaces.toml, which lies beside the config file."""

    workspaces: list[Path] = []
    # These are not watched for appearing in a transcript.
    removed: list[Path] = []


def choices_file(config_path: Path) -> Path:
    return config_path.with_name("workspaces.toml")


def choices_lock(config_path: Path) -> Path:
    return config_path.with_name(".workspaces.lock")


def projects_file(state_dir: Path) -> Path:
    return state_dir / "projects.json"


def read_choices(config_path: Path) -> Choices:
    path = choices_file(config_path)
    try:
        return convert_table(read_toml(path), Choices, path)
    except MissingFileError:
        return Choices()


def choose_project(config_path: Path, folder: Path, *, watched: bool) -> None:
    path = choices_file(config_path)
    make_private_folder(path.parent)
    with open(choices_lock(config_path), "ab", opener=open_private) as lock:
        if not acquire(lock, _LOCK_SECONDS):
            raise WardenError(message("record.locked", path=lock.name, seconds=_LOCK_SECONDS))
        table = {
            key: [str(each) for each in folders if real_path(each) != real_path(folder)]
            for key, folders in structs.asdict(read_choices(config_path)).items()
        }
        table["workspaces" if watched else "removed"].append(str(folder))
        write_atomically(path, f"{t('setup.header')}\n{tomli_w.dumps(table)}", durable=True)


def seen_projects(state_dir: Path) -> list[Path]:
    """Returns the projects with skills in which conversations ran. A lost list is found again."""
    if state_dir in _unsaved:
        return _unsaved[state_dir]
    try:
        folders = json.decode(read_bytes(projects_file(state_dir), MB), type=list[str])
    except (WardenError, ValueError):
        return []
    return [Path(folder) for folder in folders if os.path.isdir(folder)]


def remember_projects(state_dir: Path, projects: list[Path]) -> None:
    known = seen_projects(state_dir)
    new = [each for each in projects if each not in known]
    if new and not is_foreign(projects_file(state_dir)):
        try:
            write_atomically(projects_file(state_dir), json.encode(list(map(str, known + new))))
            _unsaved.pop(state_dir, None)
        except OSError:
            _unsaved[state_dir] = known + new
