"""Where a project's skill is installed, so that the agent that used it goes on loading it."""

from os.path import isdir
from pathlib import Path

from ..agents.agent import SHARED_FOLDER, shared_root
from ..agents.registry import AGENTS
from ..base.files import real_path
from ..catalog.homes import Home
from ..catalog.library import Library
from ..catalog.projects import project_root_of


def installation_root(library: Library, source: Path, keeper: Home) -> Path:
    """Returns the folder to install into. `keeper` is the home that keeps the verdicts."""
    root = project_root_of(source)
    if root is None:
        return keeper.skills
    folder, catalog, shared = root.parent.name, library.catalog, shared_root()
    native = {name for name, agent in AGENTS.items() if folder in agent.native_folders}
    present = native.intersection(catalog.present)
    # An agent may stop reading the shared folder once its home is moved.
    reads_shared = present or _is_usual(keeper)
    if folder == SHARED_FOLDER and shared in catalog.roots and reads_shared:
        return shared
    homes = [home for home in library.homes if home.agent in (present or native)]
    if not homes:
        return keeper.skills
    # A home that the person named or moved the agent to comes before the usual one.
    home = max(homes, key=lambda each: (not _is_usual(each), each == keeper, isdir(each.path)))
    # With no native agent installed, the skill was tried in another agent that reads the folder.
    if not (present or isdir(home.path)) and _reads(library, keeper.agent, source):
        return keeper.skills
    return home.skills


def _is_usual(home: Home) -> bool:
    return home.path == AGENTS[home.agent].usual_home()


def _reads(library: Library, agent: str, folder: Path) -> bool:
    path = real_path(folder)
    views = (skill.agents.get(agent) for skill in library.catalog.skills if skill.path == path)
    return any(view and view.cause != "unread" for view in views)
