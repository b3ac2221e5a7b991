"""Adds, removes and lists the watched projects."""

from pathlib import Path

import click

from ...handlers.base.errors import WardenError
from ...handlers.base.files import real_path
from ...handlers.base.text import is_storable, short_path
from ...handlers.catalog.projects import project_roots
from ...handlers.messages import message, t
from ...handlers.skills.folders import distinct, skills_in
from ..config.projects import choose_project
from .options import Folder, json_option
from .output import print_json, say
from .scope import load_config

command = click.Group("workspace", help=t("cli.workspace"))


@command.command(help=t("cli.workspace_add"))
@click.argument("folder", type=Folder, default=".")
def add(folder: Path) -> None:
    config = load_config()
    if not is_storable(folder):
        raise WardenError(message("setup.not_utf8", path=folder))
    folder = _project_of(folder)
    if any(home.skills in project_roots(folder) for home in config.library().homes):
        raise WardenError(message("setup.is_home", path=folder))
    if _among(folder, config.watch.workspaces + config.added_projects):
        say(t("setup.already_watched", path=short_path(folder)))
        return
    choose_project(config.path, folder, watched=True)
    say(t("setup.added", path=short_path(folder), count=_skill_count(folder)))


@command.command(help=t("cli.workspace_remove"))
@click.argument("folder", type=click.Path(path_type=Path, resolve_path=True), default=".")
def remove(folder: Path) -> None:
    config, folder = load_config(), _project_of(folder)
    if _among(folder, config.watch.workspaces):
        raise WardenError(message("setup.in_config", path=folder, config=config.path))
    if not _among(folder, config.added_projects + config.seen_projects):
        raise WardenError(message("setup.not_watched", path=folder))
    choose_project(config.path, folder, watched=False)
    say(t("setup.removed", path=short_path(folder)))


@command.command("list", help=t("cli.workspace_list"))
@json_option
def list_projects(as_json: bool) -> None:
    config = load_config()
    listed = [
        {
            "path": str(path),
            "exists": path.is_dir(),
            "skills": _skill_count(path),
            "in_config": path in config.watch.workspaces,
            "from_transcripts": path not in config.watch.workspaces + config.added_projects,
        }
        for path in config.library().projects
    ]
    if as_json:
        print_json(listed)
        return
    for each in listed:
        count = each["skills"]
        contents = t("status.skills", count=count) if each["exists"] else t("status.absent")
        origin = t("setup.from_config") if each["in_config"] else ""
        origin += t("setup.from_transcripts") if each["from_transcripts"] else ""
        say(f"{short_path(each['path'])}: {contents}{origin}")
    if not listed:
        say(t("setup.no_workspaces"))


def _project_of(folder: Path) -> Path:
    """Returns the project, given the project's folder or one of its skills folders."""
    return folder.parent.parent if folder in project_roots(folder.parent.parent) else folder


def _among(folder: Path, folders: list[Path]) -> bool:
    return real_path(folder) in map(real_path, folders)


def _skill_count(folder: Path) -> int:
    return len(distinct(skill for root in project_roots(folder) for skill in skills_in(root)))
