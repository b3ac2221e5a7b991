"""Installs a project's skill where its agent will load it in every project."""

import os
import stat
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import structs

from ..base.errors import WardenError
from ..base.files import real_path
from ..base.text import one_line, short_path
from ..catalog.homes import Home
from ..catalog.library import Library
from ..feedback.ledger import History
from ..feedback.registry import LOCAL
from ..messages import message
from ..skills.content import is_noise
from ..skills.folder_copy import DEPTH_LIMIT
from ..skills.folders import SKILL_FILE, is_skill
from .change import Change, Node, is_folder
from .copies import Copies, copies_in, copies_of
from .destination import installation_root
from .entry_edits import planning_entry
from .registry_edit import blank_entry


def plan_promotion(library: Library, history: History) -> Copies:
    """Returns what would be copied, and to where. A changed copy can be promoted again."""
    skill, name = history.skill, one_line(history.skill.name)
    accounts = [share.account for share in history.registered]
    earlier = (copies_in(each) for each in accounts if each.was_promoted(skill))
    if copies := copies_of(history) or next(filter(None, earlier), None):
        if _has_news(copies):
            return copies
        raise WardenError(
            message("actions.unchanged", name=name, path=short_path(copies.installed))
        )
    if skill.is_from_plugin:
        raise WardenError(message("actions.of_plugin", name=name))
    sources = [each.promoted_from.folder for each in accounts if each.promoted_from]
    if not is_skill(skill.folder) and not any(map(is_skill, sources)):
        key = "no_project_folder" if skill.origin == "project" else "no_folder"
        raise WardenError(message(f"library.{key}", name=name, path=skill.folder.parent))
    if is_skill(skill.folder) and not (history.entry.on_trial or history.stays_in_project):
        raise WardenError(
            message("actions.already_installed", name=name, path=short_path(skill.folder))
        )
    in_projects = (place.folder for place in skill.places if place.project)
    source = next(filter(is_skill, [*in_projects, skill.folder, *sources]))
    return Copies(source, installation_root(library, source, history.home) / source.name)


def plan_copy(change: Change, copies: Copies) -> dict[Path, Path | None]:
    """Returns what is not copied: the links out of the skill with their targets, or else None."""
    source, uncopied = real_path(copies.source), {}
    installed = real_path(copies.installed.parent) / copies.installed.name
    if not real_path(entry := source / SKILL_FILE).is_relative_to(source) or not entry.is_file():
        raise WardenError(message("actions.entry_is_link", path=copies.source / SKILL_FILE))
    nodes, paths = {}, [source]
    for path in paths:  # grows as it goes
        real, relative = real_path(path), path.relative_to(source)
        if len(relative.parts) > DEPTH_LIMIT:
            raise WardenError(message("files.too_deep", path=source, limit=DEPTH_LIMIT))
        if _is_left_out(path, source):
            uncopied[relative] = None
        elif path.is_symlink() and real.is_relative_to(source):
            nodes[relative] = Node("link", os.fsencode(os.path.relpath(real, path.parent)))
        elif path.is_symlink():
            if real.is_relative_to(installed):
                raise WardenError(message("actions.links_into_copy", path=path, target=real))
            # The copy works as the project's skill does, and no file from outside is copied.
            nodes[relative], uncopied[relative] = Node("link", os.fsencode(real)), real
        elif node := change.node(path):
            own = stat.S_IRWXU if is_folder(node) else stat.S_IWUSR
            nodes[relative] = structs.replace(node, mode=node.mode & 0o777 | own)
            if is_folder(node):
                paths += [each for each in path.iterdir() if each.name != ".git"]
    for relative, node in nodes.items():
        change.put(installed / relative, node)
        for old in change.children(installed / relative):
            if old.name != ".git" and relative / old.name not in nodes:
                change.remove(old)
    return uncopied


def _is_left_out(path: Path, skill: Path) -> bool:
    """Returns whether the path is a pipe, a device, a dead link or a link to a folder above."""
    real = real_path(path)
    is_above = real != skill and skill.is_relative_to(real)
    return is_above or not (os.path.isfile(real) or os.path.isdir(real))


def _has_news(copies: Copies) -> bool:
    """Returns whether promoting again would write anything but a tool's leftovers."""
    plan_copy(change := Change("promote"), copies)
    root = real_path(copies.installed.parent)
    return any(not any(map(is_noise, e.path.relative_to(root).parts)) for e in change.edits)


def plan_registration(change: Change, history: History, copies: Copies) -> None:
    """Marks the skill as installed. Its entries stay in their homes, wherever it goes."""
    now = datetime.now(UTC).isoformat()
    installed = real_path(copies.installed.parent) / copies.installed.name
    is_new = installed.is_symlink() or not is_skill(installed)
    heirs = {short_path(installed): short_path(history.skill.id)} if is_new else {}
    for home, blank in _entries(history, now):
        with planning_entry(change, home, blank, heirs) as entry:
            entry |= {
                "source_repo": LOCAL,
                "source_path": str(copies.source),
                "commit_hash": "-",
                "installed_at": now,
                "pinned_commit": None,
                "installed_path": str(copies.installed),
            }
            if copies.installed == home.skills / blank["name"]:
                del entry["installed_path"]


def plan_staying(history: History) -> Change:
    """Notes that the skill belongs to its project, which ends its trial."""
    change, skill = Change("promote --never"), history.skill
    if history.stays_in_project:
        return change
    if skill.origin != "project" or not history.entry.on_trial or not is_skill(skill.folder):
        raise WardenError(message("actions.not_on_trial", name=one_line(skill.name)))
    for home, blank in _entries(history, datetime.now(UTC).isoformat()):
        with planning_entry(change, home, blank) as entry:
            entry["project_only"] = [*(entry.get("project_only") or []), short_path(skill.id)]
    return change


def _entries(history: History, now: str) -> list[tuple[Home, dict[str, Any]]]:
    """Returns each home that has the skill's entry or is to get one, with a blank of that entry."""
    places = [(share.account.home, share.account.name) for share in history.registered]
    places = places or [(history.home, history.skill.place_in(history.home.path).name)]
    return [(h, blank_entry(h, history.skill, now) | {"name": name}) for h, name in places]
