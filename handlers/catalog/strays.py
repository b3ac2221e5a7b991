"""What was meant as a skill under an agent's root, and why the agent does not load it."""

import re
from pathlib import Path

from ..agents.agent import Agent
from ..agents.listing import Cause, Visibility
from ..agents.refusals import withheld
from ..agents.skill_files import SkillFiles
from ..skills.content import is_noise
from ..skills.discovery import looks_like_skill
from ..skills.folders import SKILL_FILE, link_target_in, listing_error

DEPTH_LIMIT = 8
# A link can lead to a whole disk.
FOLDER_LIMIT = 2000
_FOR_PEOPLE = re.compile(
    r"[._]|(?:readme|changelog|changes|history|licen[cs]e|notice|contributing|security|claude|agents"
    r"|gemini|index|todo|notes)\b|.*(?:template|skills|catalog|overview)",
    re.IGNORECASE,
)
_ORDERS = re.compile(
    r"(?im)\buse (?:this|it|when)\b|\bwhen (?:the user|asked)|\bthis skill\b|\$ARGUMENTS|^you are\b"
    r"|^1\. |^#+ (?:steps|instructions|workflow|procedure)|このスキル|手順"
)


def meant_as_skills(root: Path, files: SkillFiles) -> list[Path]:
    """Returns the skills at any depth, and the root's misnamed ones, flat files and dead links."""
    if files.is_skill(root) and root.name != "skills":
        return [root]
    if root.name in files.entries(root.parent).files:
        return [root] if _text_link(root, files) else []
    entries = files.entries(root)
    found = [root / name for name in entries.dead_links if not name.startswith(".")]
    found += [root / name for name in entries.files if _text_link(root / name, files)]
    found += [root / name for name in entries.files if _is_flat_skill(root, name, files)]
    for folder in files.children(root):
        if files.is_skill(folder):
            found.append(folder)
        elif nested := _skills_below(folder, root, files):
            found += nested
        elif looks_like_skill(folder):
            found.append(folder)
    return found


def why_passed_over(agent: Agent, path: Path, root: Path, files: SkillFiles) -> Visibility:
    """Explains why the agent's listing omits a path that lies under one of its roots."""
    between = [each for each in path.parents if root in each.parents]
    beside = files.entries(path.parent)
    cause: Cause = "misplaced"
    target: Path | str = root / path.name
    if path.name in beside.dead_links:
        key, target = "dead_link", files.real(path)
    elif path.name in beside.files and (link := _text_link(path, files)):
        key, target = "text_link", link
    elif path.name in beside.files:
        name = files.read(path.parent, path.name).front.text("name")
        key, target = "flat_file", root / (name if path.name == SKILL_FILE else path.stem)
    elif not files.is_skill(path):
        key = "unlistable" if listing_error(path) else "misnamed"
    elif any(each.name.startswith(".") for each in (path, *between)):
        cause, key = "unread", "dot_folder"
    elif any(map(files.is_skill, between)):
        cause, key = "unread", "inner_skill"
    elif files.is_skill(root) and path != root:
        key = "below_root_skill"
    elif SKILL_FILE in files.entries(path).links and not between:
        key = "linked_file"
    else:
        key = "too_deep"
    return withheld(cause, f"catalog.{key}", agent=agent.title, root=root, target=target)


def _skills_below(top: Path, root: Path, files: SkillFiles) -> list[Path]:
    found, level, visited = [], [top], {files.real(root), *files.real(root).parents}
    for _ in range(DEPTH_LIMIT):
        below = []
        for folder in level:
            real = files.real(folder)
            if real in visited or len(visited) > FOLDER_LIMIT or is_noise(folder.name):
                continue
            visited.add(real)
            if files.is_skill(folder):
                found.append(folder)
            elif "pyvenv.cfg" not in files.entries(folder).files:
                below += files.children(folder)
        level = below
    return found


def _text_link(path: Path, files: SkillFiles) -> str | None:
    """Returns the target of a link to a folder that was checked out as a file."""
    if path.name.startswith(".") or path.suffix == ".md":
        return None
    target = link_target_in(files.read(path.parent, path.name).text)
    is_link = target and (target.startswith("../") or files.entries(path.parent / target).files)
    return target if is_link else None


def _is_flat_skill(root: Path, name: str, files: SkillFiles) -> bool:
    if name.startswith(".") or not name.lower().endswith(".md") or name.lower() == "readme.md":
        return False
    file = files.read(root, name)
    if {"name", "description"} <= file.front.fields.keys():
        return True
    is_meant = "description" in file.front.fields or _ORDERS.search(file.text)
    if not is_meant or _FOR_PEOPLE.match(name) or name[:-3] in files.entries(root).folders:
        return False
    # A page that several skills share lies beside them on purpose.
    return not any(name in files.read(folder).text for folder in files.children(root))
