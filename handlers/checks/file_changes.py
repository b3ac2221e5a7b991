"""Reads how the files of some skills changed, from git."""

import re
from pathlib import Path
from typing import NamedTuple

from ..base.git import git
from ..skills.folders import repository_of

_MOST_COMMITS = "300"
_ENTRY = re.compile(r":\d+ \d+ \w+ (\w+) (?:R\d*\0([^\0]+)|\w+)\0([^\0]+)\0")


class FileChange(NamedTuple):
    path: str
    # The path before the change, which differs after a rename.
    source: str
    blob: str


def changes(folder: Path, *paths: str) -> list[FileChange]:
    """Returns the latest changes under the paths, newest first and relative to the folder."""
    if not repository_of(folder):
        return []
    commits = git(folder, "rev-list", "-n", _MOST_COMMITS, "HEAD", "--", *paths)
    options = ("--stdin", "--root", "-r", "-z", "-M30%", "-l200", "--relative")
    raw = git(folder, "diff-tree", *options, "--", *paths, stdin=commits) if commits else None
    return [FileChange(path, old or path, blob) for blob, old, path in _ENTRY.findall(raw or "")]
