"""Compares two copies of a skill by what an agent would make of them."""

import re
from pathlib import Path

from ..base.errors import WardenError
from ..base.files import MB, read_bytes
from ..skills.content import walk
from ..skills.folders import SKILL_FILE
from ..skills.frontmatter import parse_frontmatter

# What an installer adds, or one agent alone reads.
_BOOKKEEPING = re.compile(
    r"\..*|_meta\.json|metadata\.json|agents/openai\.yaml|LICEN[CS]E(?:\.\w+)?|skills?-lock\.json"
)


def differing_files(one: Path, other: Path) -> list[str]:
    """Returns the files that differ in more than line ends and an installer's records."""
    try:
        ours, theirs = _meaning(one), _meaning(other)
    except WardenError:
        # Too much to compare, and so no evidence that they are the same.
        return [SKILL_FILE]
    return sorted(path for path in ours.keys() | theirs if ours.get(path) != theirs.get(path))


def _meaning(folder: Path) -> dict[str, object]:
    files: dict[str, object] = {}
    for file in walk(folder):
        path = str(file.relative_to(folder))
        if _BOOKKEEPING.fullmatch(path):
            continue
        try:
            text = read_bytes(file, 4 * MB).decode("utf-8-sig", errors="surrogateescape")
        except WardenError:
            files[path] = file.stat().st_size if file.exists() else 0
            continue
        files[path] = text = text.replace("\r\n", "\n").rstrip()
        if path == SKILL_FILE and not (front := parse_frontmatter(text)).problem:
            # An installer writes the frontmatter anew, with its records under metadata.
            fields = {k: value.comparable() for k, value in front.fields.items() if k != "metadata"}
            files[path] = fields, front.body.strip()
    return files
