"""Installs a project's skill where its agent will load it in every project."""

from contextlib import ExitStack
from datetime import UTC, datetime

from ..base.errors import WardenError
from ..base.text import one_line, short_path
from ..catalog.library import Library
from ..feedback.ledger import History
from ..feedback.registry import LOCAL
from ..messages import message
from ..skills.folders import is_skill
from .copies import Copies, copies_in, copies_of
from .destination import installation_root
from .installation import Installation, installing
from .registry_edit import blank_entry, editing


def plan_promotion(library: Library, history: History) -> Copies:
    """Returns what would be copied, and to where. A changed copy can be promoted again."""
    skill, name = history.skill, one_line(history.skill.name)
    accounts = [share.account for share in history.registered]
    earlier = (copies_in(each) for each in accounts if each.was_promoted(skill))
    if copies := copies_of(history) or next(filter(None, earlier), None):
        if copies.differing_files():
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
    if is_skill(skill.folder) and not history.entry.on_trial:
        raise WardenError(
            message("actions.already_installed", name=name, path=short_path(skill.folder))
        )
    in_projects = (place.folder for place in skill.places if place.project)
    source = next(filter(is_skill, [*in_projects, skill.folder, *sources]))
    return Copies(source, installation_root(library, source, history.home) / source.name)


def promote(history: History, copies: Copies) -> Installation:
    """Installs and registers the skill. Its entries stay in their homes, wherever it goes."""
    now, done = datetime.now(UTC).isoformat(), Installation(copies, [])
    places = [(share.account.home, share.account.name) for share in history.registered]
    # The registries are saved first on the way out, and a failure there undoes the copy.
    with ExitStack() as undoable:
        if not copies.is_in_place:
            done = undoable.enter_context(installing(copies, history.home))
        for home, name in places or [
            (history.home, history.skill.place_in(history.home.path).name)
        ]:
            with editing(home) as registry:
                entry = registry.entry(name) or registry.add(blank_entry(home, history.skill, now))
                entry |= {
                    "source_repo": LOCAL,
                    "source_path": str(copies.source),
                    "commit_hash": "-",
                    "installed_at": now,
                    "pinned_commit": None,
                    "installed_path": str(copies.installed),
                }
                if copies.installed == home.skills / name:
                    del entry["installed_path"]
    return done
