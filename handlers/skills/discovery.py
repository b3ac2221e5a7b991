"""Finds the skills in a tree."""

import os
import re
from collections import deque
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import open_regular
from .content import is_noise
from .folders import (
    SKILL_FILE,
    holds,
    is_repository,
    is_skill,
    skills_in,
    up_to_repository,
)
from .frontmatter import parse_frontmatter

_HEAD_SIZE = 4096
_MISNAMED_ENTRY = re.compile(r"skills?(\.(md|markdown|mdx|txt)){1,2}", re.IGNORECASE)
_OTHER_INSTRUCTIONS = re.compile(
    r"(instructions?|prompt|agents?|claude|main|index|guide|workflow|rules?)\.(md|mdc|txt)"
    r"|skill\.(ya?ml|json|toml)|.*[-_.](skill|prompt|instructions)\.md",
    re.IGNORECASE,
)
_SUPPORT_FOLDER = re.compile(
    r"[._].*|(.*[-_])?(shared|common)|(lib|doc|tool|test|template|example|script|util|hook)s?"
    r"|(reference|resource|asset|note|rule|agent|command|prompt|archive)s?"
)
_PROJECT_FILE = re.compile(r"package\.json|pyproject\.toml|Cargo\.toml|go\.mod|\.\w+-plugin")


def find_skill_folders(root: Path) -> list[Path]:
    """Returns `root` if it is a skill, or else the skills under it, sorted and without repeats."""
    skills, others = _search(root)
    holders = {parent for skill in skills for parent in skill.parents}
    libraries = {skill.parent for skill in skills}
    if not skills and _is_in_library(root):
        libraries.add(root.parent)
    for folder, names in others:  # outermost first
        parent = folder.parent
        is_in_library = parent.name == "skills" or parent in libraries
        # A lone skill.md may as well be a page about skills.
        miscased = next((name for name in names if name.lower() == "skill.md"), None)
        if not (is_in_library or miscased):
            continue
        if folder in holders or not skills.isdisjoint(folder.parents):
            continue
        if (is_in_library and looks_like_skill(folder)) or (
            miscased and (folder == root or _declared_name(folder / miscased) is not None)
        ):
            skills.add(folder)
    return sorted(skills)


def enclosing_skill(folder: Path) -> Path | None:
    """Returns the nearest skill at or above the folder, even one that lacks its SKILL.md."""
    # A SKILL.md that has strayed into a library does not make the other skills part of it.
    above = [each for each in up_to_repository(folder) if each.name != "skills"]
    if nearest := next(filter(is_skill, above), None):
        return nearest
    return next(filter(_lacks_only_its_entry, reversed(above)), None)


def looks_like_skill(folder: Path) -> bool:
    """Returns whether the folder is a skill, or was meant as one and lacks a proper SKILL.md."""
    if is_skill(folder):
        return True
    try:
        names = os.listdir(folder)
    except OSError as error:
        # What cannot be read must not pass for sound. A volume's lost+found never can.
        return isinstance(error, PermissionError) and folder.name != "lost+found"
    own_name = os.path.basename(os.path.abspath(folder))
    if any(map(_MISNAMED_ENTRY.fullmatch, names)) and own_name != "docs":
        return True
    if _SUPPORT_FOLDER.fullmatch(own_name) or any(map(_PROJECT_FILE.fullmatch, names)):
        return False
    if any(os.path.isdir(folder / part) for part in ("references", "scripts")):
        return True
    is_in_root = folder.parent.name == "skills" and folder.parent.parent.name != "docs"
    if is_in_root and any(_OTHER_INSTRUCTIONS.fullmatch(n) or n == f"{own_name}.md" for n in names):
        return True
    pages = sorted(name for name in names if name.endswith(".md"))[:20]
    return any(_declared_name(folder / page) == own_name for page in pages)


def _lacks_only_its_entry(folder: Path) -> bool:
    if not looks_like_skill(folder):
        return False
    # What lies beside a repository says nothing about it.
    is_meant = (not is_repository(folder) and _is_in_library(folder)) or any(
        _declared_name(page) is not None for page in folder.glob("[sS][kK][iI][lL][lL].[mM][dD]")
    )
    return is_meant and not _search(folder)[0]


def _is_in_library(folder: Path) -> bool:
    parent = Path(os.path.abspath(folder)).parent
    return parent.name == "skills" or bool(skills_in(parent))


def _search(root: Path) -> tuple[set[Path], list[tuple[Path, list[str]]]]:
    """Returns the folders that have a SKILL.md, and the other folders with their file names."""
    skills: set[Path] = set()
    others: list[tuple[Path, list[str]]] = []
    real_root = os.path.realpath(root)
    # Links wait until last, so that a skill goes by its own name if it can.
    direct, linked = deque([(root, real_root)]), deque[tuple[Path, str]]()
    visited: set[str] = set()
    while direct or linked:
        folder, real = (direct or linked).popleft()
        if real in visited:
            continue
        visited.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            others.append((folder, []))
            continue
        names = [entry.name for entry in entries]
        if SKILL_FILE in names:
            skills.add(folder)
            continue
        if "pyvenv.cfg" in names:
            continue
        others.append((folder, names))
        for entry in entries:
            if entry.is_symlink():
                target = os.path.realpath(entry.path)
                if not (holds(target, real_root) or is_noise(entry.name)):
                    linked.append((folder / entry.name, target))
            elif entry.is_dir() and not is_noise(entry.name):
                direct.append((folder / entry.name, os.path.join(real, entry.name)))
    return skills, others


def _declared_name(page: Path) -> str | None:
    """Returns the name in a Markdown file's frontmatter, if there is one."""
    try:
        with open_regular(page) as file:
            head = file.read(_HEAD_SIZE).decode("utf-8-sig", errors="replace")
    except (WardenError, OSError):
        return None
    # The added fence closes a frontmatter that is longer than the head, or was left open.
    front = parse_frontmatter(head.replace("\r\n", "\n") + "\n---\n")
    return front.text("name") if "name" in front.fields else None
