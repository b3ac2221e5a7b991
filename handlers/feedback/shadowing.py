"""Finds the skills of other projects that an installed copy of a skill would hide."""

from collections.abc import Iterable
from pathlib import Path

from ..agents.registry import AGENTS
from ..base.errors import WardenError
from ..catalog.catalog import Skill
from ..catalog.homes import Home
from ..catalog.identities import KnownSkill
from ..catalog.projects import project_root_of
from ..skills.content import file_digests
from ..skills.folders import is_skill


def hidden_by_copy(skill: Skill, homes: Iterable[Home], known: list[KnownSkill]) -> list[Path]:
    """Returns the different namesakes that an agent would drop for a copy in one of the homes."""
    name = skill.folder.name
    # Where a personal copy is installed already, a new one hides nothing more.
    agents = [AGENTS[home.agent] for home in homes if not is_skill(home.skills / name)]
    read = {f for a in agents if "prefers_personal" in a.quirks for f in a.project_folders}
    others = (each.skill for each in known if each.skill.id != skill.id)
    folders = (place.folder for other in others for place in other.places if place.project)
    rivals = (each for each in folders if each.name == name and _agent_folder(each) in read)
    return sorted({each for each in rivals if is_skill(each) and _differ(each, skill.folder)})


def native_homes(skill: Skill, homes: Iterable[Home]) -> list[Home]:
    """Returns the homes of the agents that a project's skill is most likely meant for."""
    folder = _agent_folder(skill.folder)
    return [home for home in homes if folder in AGENTS[home.agent].native_folders]


def _agent_folder(folder: Path) -> str | None:
    return root.parent.name if (root := project_root_of(folder)) else None


def _differ(first: Path, second: Path) -> bool:
    try:
        return file_digests(first) != file_digests(second)
    except WardenError:
        return True
