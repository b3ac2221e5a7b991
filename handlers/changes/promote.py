"""Installs a workspace skill where its agent will load it in every project."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ..base.errors import WardenError
from ..base.text import one_line, short_path
from ..catalog.skills import Library, Registration
from ..catalog.trials import drifted_files, promoted_from
from ..feedback.registry import LOCAL
from ..messages import message
from .copies import Copies, copies_of
from .destination import installation_root
from .installation import Installation, installing
from .registry_edit import as_entry, editing, new_entry


def plan_promotion(library: Library, skill: Registration) -> Copies:
    """What would be copied, and to where. A promoted skill qualifies again once it has drifted."""
    name = one_line(skill.name)
    if skill.entry.on_trial:
        source = library.only_folder(skill)
    elif copies := copies_of(library, skill):
        if not drifted_files(copies.source, copies.installed):
            path = short_path(copies.installed)
            raise WardenError(message("actions.unchanged", name=name, path=path))
        return copies
    elif library.is_plugins(skill):
        raise WardenError(message("actions.of_plugin", name=name))
    elif library.direct_folders(skill.home, skill.entry) or not (
        source := promoted_from(skill.entry)
    ):
        path = short_path(library.only_folder(skill))
        raise WardenError(message("actions.already_installed", name=name, path=path))
    return Copies(source, installation_root(library, source, skill.home) / source.name)


def promote(
    library: Library, skill: Registration, approve: Callable[[Registration], None]
) -> Installation:
    """Installs and registers the skill. The entry stays in its home, wherever the folder goes.

    `approve` sees the entry under the lock, with the folder to be copied, and may raise.
    """
    now = datetime.now(UTC).isoformat()
    # The registry is saved first on the way out, and a failure there undoes the copy.
    with ExitStack() as undoable, editing(skill.home) as registry:
        entry = registry.entry(skill.name) or registry.add(new_entry(library, skill, now))
        current = replace(skill, entry=as_entry(entry))
        copies = plan_promotion(library, current)
        approve(replace(current, folder=copies.source))
        done = Installation(copies, [])
        if not _is_in_place(copies):
            done = undoable.enter_context(installing(copies, skill.home))
        entry |= {
            "source_repo": LOCAL,
            "source_path": str(copies.source),
            "commit_hash": "-",
            "installed_at": now,
            "pinned_commit": None,
            "installed_path": str(copies.installed),
        }
        if copies.installed.parent == skill.home.skills:
            del entry["installed_path"]
    return done


def copy_in_the_way(copies: Copies) -> Path | None:
    """The installed copy that promoting would replace."""
    in_the_way = os.path.lexists(copies.installed) and not _is_in_place(copies)
    return copies.installed if in_the_way else None


def _is_in_place(copies: Copies) -> bool:
    """Whether the source is where it would go already, as when the home's folder is a link."""
    return os.path.realpath(copies.source.parent) == os.path.realpath(copies.installed.parent)
