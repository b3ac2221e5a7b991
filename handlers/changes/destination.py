"""Where a project's skill is installed, so that the agent that used it goes on loading it."""

from os.path import isdir
from pathlib import Path

from ..agents.registry import AGENTS, PROJECT_FOLDERS
from ..base.files import real_path
from ..catalog.homes import Home
from ..catalog.library import Library
from ..catalog.projects import project_root_of

# Several agents read this folder, in a project and in the user's home alike.
_SHARED = ".agents"


def possible_roots(library: Library) -> list[tuple[Path, Home]]:
    """Every folder that a promotion may install into, with a home to take its backups."""
    homes = library.homes
    return [*((home.skills, home) for home in homes), *((_shared_root(), h) for h in homes[:1])]


def _shared_root() -> Path:
    return Path.home() / _SHARED / "skills"


def installation_root(library: Library, source: Path, keeper: Home) -> Path:
    """The folder to install into. `keeper` is the home that keeps the skill's verdicts."""
    root = project_root_of(source)
    if root is None:
        return keeper.skills
    owner, catalog = PROJECT_FOLDERS[root.parent.name], library.catalog
    has_owner = owner.name in catalog.present
    shared = _shared_root()
    # Copilot stops reading the shared folder once its home is moved.
    reads_shared = has_owner or keeper.path == AGENTS[keeper.agent].usual_home()
    if root.parent.name == _SHARED and shared in catalog.roots and reads_shared:
        return shared
    homes = [home for home in library.homes if home.agent == owner.name]
    if not homes:
        return keeper.skills
    # A home that the person named or moved the agent to comes before the usual one.
    home = max(homes, key=lambda h: (h.path != owner.usual_home(), h == keeper, isdir(h.path)))
    # Without the owner, it was tried in another agent that reads the owner's folder.
    if not (has_owner or isdir(home.path)) and _reads(library, keeper.agent, source):
        return keeper.skills
    return home.skills


def _reads(library: Library, agent: str, folder: Path) -> bool:
    path = real_path(folder)
    views = (skill.agents.get(agent) for skill in library.catalog.skills if skill.path == path)
    return any(view and view.cause != "unread" for view in views)
