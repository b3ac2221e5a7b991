"""The simplest listing: every skill that lies directly in one of the agent's folders."""

from pathlib import Path

from msgspec.structs import replace

from .agent import Agent
from .listing import Listing, Origin, Sighting, Start, Visibility
from .refusals import refused_by, shadowed, unparsed, unreadable
from .skill_files import SkillFiles


def plain_listing(agent: Agent, start: Start) -> Listing:
    """Lists the skills. A project's skill wins over a personal one of the same folder name."""
    roots: dict[Path, Origin] = {
        start.folder / each / "skills": "project" for each in agent.project_folders
    }
    roots[start.home / "skills"] = "personal"
    winners: dict[str, Path] = {}
    sightings = []
    for root, origin in roots.items():
        for folder in filter(start.files.is_skill, start.files.children(root)):
            name, parsed = folder.name, start.files.read(folder)
            text = parsed.front.text("description")
            seen = unreadable(agent, parsed) or _refusal(agent, folder, start.files)
            if seen is None and winners.setdefault(name, folder) != folder:
                seen = shadowed(agent, winners[name])
            sightings.append(
                Sighting(
                    folder=folder,
                    origin=origin,
                    visibility=replace(seen or Visibility(characters=len(name + text)), name=name),
                    project=start.folder if origin == "project" else None,
                    listed_text=text,
                )
            )
    return Listing(sightings=sightings, roots=list(roots))


def _refusal(agent: Agent, folder: Path, files: SkillFiles) -> Visibility | None:
    if agent.loader:
        return agent.loader.refusal_of(folder, files)
    # Nothing shows that an agent with no rules of its own puts up with broken frontmatter.
    problem = files.read(folder).front.problem
    return refused_by(agent, unparsed(problem)) if problem else None
