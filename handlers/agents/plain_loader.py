"""The simplest listing: every skill that lies directly in one of the agent's folders."""

from pathlib import Path

from msgspec.structs import replace

from .agent import Agent
from .listing import Listing, Root, Start, Visibility
from .refusals import refused_by, shadowed, unparsed, unreadable
from .skill_files import SkillFiles


def plain_listing(agent: Agent, start: Start) -> Listing:
    """Lists the skills. A project's skill wins over a personal one of the same folder name."""
    own = (start.folder / each / "skills" for each in agent.project_folders)
    roots = {path: Root(path, "project", start.folder) for path in own}
    roots[start.home / "skills"] = Root(start.home / "skills", "personal")
    winners: dict[str, Path] = {}
    sightings = []
    for root in roots.values():
        for folder in filter(start.files.is_skill, start.files.children(root.path)):
            name, parsed = folder.name, start.files.read(folder)
            text = parsed.front.text("description")
            seen = unreadable(agent, parsed) or _refusal(agent, folder, start.files)
            if seen is None and winners.setdefault(name, folder) != folder:
                seen = shadowed(agent, winners[name])
            seen = replace(seen or Visibility(characters=len(name + text)), name=name)
            sightings.append(root.sighting(folder, seen, text))
    return Listing(sightings=sightings, roots=list(roots))


def _refusal(agent: Agent, folder: Path, files: SkillFiles) -> Visibility | None:
    if agent.loader:
        reading = agent.loader.reading_of(folder, files)
        return reading if reading.cause else None
    # Nothing shows that an agent with no rules of its own puts up with broken frontmatter.
    problem = files.read(folder).front.problem
    return refused_by(agent, unparsed(problem)) if problem else None
