"""Where a project keeps its skills."""

import os
from pathlib import Path

from ..agents.registry import PROJECT_FOLDERS


def project_roots(project: Path) -> list[Path]:
    return [project / agent_folder / "skills" for agent_folder in PROJECT_FOLDERS]


def enclosing_project(folder: Path) -> Path | None:
    """Returns the nearest folder from here up that has skills folders, short of the user's home."""
    for candidate in (folder, *folder.parents):
        if candidate == Path.home():
            return None
        if any(map(os.path.isdir, project_roots(candidate))):
            return candidate
    return None


def project_root_of(folder: Path) -> Path | None:
    roots = (p for p in folder.parents if p.name == "skills" and p.parent.name in PROJECT_FOLDERS)
    return next((root for root in roots if root.parent.parent != Path.home()), None)
