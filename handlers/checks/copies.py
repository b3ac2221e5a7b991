"""Defines when two copies of a skill are the same.

Line ends, the spelling of frontmatter, installers' records, links, ignored files and the files that
belong to one agent are no difference.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ..agents.registry import AGENTS
from ..base.errors import WardenError
from ..base.files import MB, read_bytes, real_path
from ..skills.content import digest_of_bytes, list_tree
from ..skills.folders import SKILL_FILE, is_linked_from_outside

IGNORE_FILE = ".gitignore"
BOM = b"\xef\xbb\xbf"
GH_KEY = re.compile(
    rb"(?m)^[ \t]+(github-(?:repo|repo-id|owner|ref|sha|path|tree-sha|pinned)|local-path):(.*)\n"
)
_FRONTMATTER = re.compile(rb"(?s)---[ \t]*\n(?:.*?\n)??---[ \t]*(?:\n|\Z)")
_EMPTY_METADATA = re.compile(rb"(?m)^metadata:[ \t]*\n(?![ \t])")
# What an installer adds or does not copy.
_BOOKKEEPING = re.compile(
    r"\..*|_meta\.json|metadata\.json|LICEN[CS]E(?:\.\w+)?|skills?-lock\.json"
)
_FOR_ONE_AGENT = {agent.manual_marker[0] for agent in AGENTS.values() if agent.manual_marker}


def is_shared(path: str) -> bool:
    """Returns whether copies are meant to have the same file at this path."""
    return path not in _FOR_ONE_AGENT and not _BOOKKEEPING.fullmatch(path)


def local_paths(links: Iterable[str], ignore_files: Iterable[bytes]) -> Callable[[str], bool]:
    """Returns a test for the paths that some copy links elsewhere or keeps out of git."""
    # A link leads elsewhere from each place, and an installer may copy its target instead.
    linked = tuple(f"{path}/" for path in links)
    # A tool that generates a copy may have git ignore all of it.
    ignored = [each for each in map(_ignored_by, ignore_files) if not each(SKILL_FILE)]
    return lambda path: f"{path}/".startswith(linked) or any(each(path) for each in ignored)


def _ignored_by(ignore_file: bytes) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines([])
    for line in ignore_file.decode("utf-8-sig", errors="replace").splitlines():
        # Git passes over a pattern that it does not understand.
        with suppress(ValueError, re.error):
            spec += GitIgnoreSpec.from_lines([line])
    return spec.match_file


def split_frontmatter(data: bytes) -> tuple[bytes, bytes]:
    text = data.removeprefix(BOM).replace(b"\r\n", b"\n")
    end = found.end() if (found := _FRONTMATTER.match(text)) else 0
    return text[:end], text[end:]


def neutral(path: str, data: bytes) -> bytes:
    """Returns a text file with LF line ends, and without a BOM or an installer's record."""
    front, body = split_frontmatter(data)
    if path == SKILL_FILE and GH_KEY.search(front):
        front = _EMPTY_METADATA.sub(b"", GH_KEY.sub(b"", front))
    return front + body


def meaning(front: bytes) -> str:
    """Returns text that is equal for frontmatter that differs only in its order and quoting."""
    # The idle daemon loads this module, and must not load YAML with it.
    from ..skills.frontmatter import parse_frontmatter

    parsed = parse_frontmatter(front.decode(errors="replace"))
    if parsed.problem:
        return repr(front)
    return repr(sorted((key, value.comparable()) for key, value in parsed.fields.items()))


def neutral_digest(path: str, data: bytes) -> str:
    """Returns a digest that is equal for files that do not differ."""
    if b"\0" in data:
        return digest_of_bytes(data)
    text = neutral(path, data)
    if path == SKILL_FILE:
        front, body = split_frontmatter(text)
        text = meaning(front).encode() + body.lstrip(b"\n")
    return digest_of_bytes(text.rstrip())


def differing_files(one: Path, other: Path, planned: Mapping[Path, bytes] = {}) -> list[str]:
    """Compares two folders. `planned` has new bytes to read in place of files, by real path."""
    trees = [list_tree(each, "none", skip=lambda p: not is_shared(p)) for each in (one, other)]
    if any(tree.is_cut_short for tree in trees):
        # Too much to compare, and so no evidence that they are the same.
        return [SKILL_FILE]
    links = (
        path
        for tree in trees
        for path, entry in tree.files.items()
        if entry.is_symlink() and not is_linked_from_outside(Path(entry), Path(tree.folders["."]))
    )
    unlike = [
        path
        for path in sorted(trees[0].files | trees[1].files)
        if not _are_alike(path, *(_read(each / path, planned) for each in (one, other)))
    ]
    ignore_files = (_read(each / IGNORE_FILE, {}) for each in (one, other) if unlike)
    is_local = local_paths(links, (each for each in ignore_files if isinstance(each, bytes)))
    return [path for path in unlike if not is_local(path)]


def _are_alike(path: str, one: bytes | int | None, other: bytes | int | None) -> bool:
    if one != other and isinstance(one, bytes) and isinstance(other, bytes):
        return neutral_digest(path, one) == neutral_digest(path, other)
    return one == other


def _read(file: Path, planned: Mapping[Path, bytes]) -> bytes | int | None:
    """Returns the file's bytes, or its size if it is too large or unreadable."""
    if planned and (data := planned.get(real_path(file))):
        return data
    try:
        return read_bytes(file, 4 * MB)
    except WardenError:
        return os.path.getsize(file) if os.path.isfile(file) else None
