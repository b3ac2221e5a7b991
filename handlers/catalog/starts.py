"""Where, and with which homes, the agents are taken to start."""

from collections.abc import Sequence
from pathlib import Path

from ..agents.agent import Agent
from ..agents.registry import PROJECT_FOLDERS
from ..agents.skill_files import SkillFiles
from ..skills.content import is_noise
from .homes import Home

PACKAGE_DEPTH = 5
FOLDER_LIMIT = 3000
_NOT_PACKAGES = {"build", "dist", "fixtures", "target", "testdata", "third_party", "vendor"}


def homes_of(agent: Agent, homes: Sequence[Home], files: SkillFiles) -> list[Path]:
    """The watched homes that the agent starts with, its current one first.

    Unless its variable says which is meant, each home that is named after it counts as one.
    """
    current = files.real(agent.current_home())
    found = [home.path for home in homes if files.real(home.path) == current]
    if not agent.moved_home():
        found += [h.path for h in homes if h.agent == agent.name in h.path.name.lower()]
    return list(dict.fromkeys(found))


def packages_in(project: Path, files: SkillFiles) -> list[Path]:
    """The folders below a project that have skills folders of their own, nearest first."""
    found, level, budget = [], [project], FOLDER_LIMIT
    for _ in range(PACKAGE_DEPTH):
        level = [each for folder in level for each in _subfolders(folder, files)][:budget]
        budget -= len(level)
        found += [folder for folder in level if _has_skills(folder, files)]
    return found


def _subfolders(folder: Path, files: SkillFiles) -> list[Path]:
    entries = files.entries(folder)
    if "pyvenv.cfg" in entries.files or files.is_skill(folder):
        return []
    passed_over = _NOT_PACKAGES.union(entries.links)
    names = [name for name in entries.folders if name[0] != "." and name not in passed_over]
    # The user's own folders are no package, even in a project that holds them.
    return [folder / n for n in names if not is_noise(n) and folder / n != Path.home()]


def _has_skills(folder: Path, files: SkillFiles) -> bool:
    owned = PROJECT_FOLDERS.keys() & files.entries(folder).folders
    return any("skills" in files.entries(folder / name).folders for name in owned)
