"""Reads a skill's folder within limits, and notes what it could not read."""

import os
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..base.files import MB
from ..skills.content import is_noise
from ..skills.folders import SKILL_FILE, holds
from .lookups import state_of

FILE_SIZE_LIMIT = MB
TOTAL_SIZE_LIMIT = 16 * MB
ENTRY_LIMIT = 5000
_HEAD_SIZE = 8192
_REPLACEMENT = "\ufffd"
# Never taken for binary, so that one NUL cannot keep a script from being scanned.
_SOURCE_SUFFIXES = (".md", ".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".ps1", ".rb")


@dataclass(frozen=True)
class TextFile:
    path: str  # relative to the skill's folder, with forward slashes
    text: str  # without a BOM, and with LF line ends


@dataclass
class Contents:
    entry_name: str | None = None  # SKILL.md, in the case that it has on disk
    paths: list[str] = field(default_factory=list)  # of all files, binaries too
    files: list[TextFile] = field(default_factory=list)
    with_bom: set[str] = field(default_factory=set)
    undecodable: dict[str, int] = field(default_factory=dict)  # the first bad line
    too_large: list[str] = field(default_factory=list)
    unreadable: dict[str, OSError] = field(default_factory=dict)
    not_regular: list[str] = field(default_factory=list)
    loops: list[str] = field(default_factory=list)
    is_cut_short: bool = False


def read_contents(folder: Path) -> Contents:
    contents = Contents()
    total = 0
    for path, entry in _walk(folder, contents):
        contents.paths.append(path)
        try:
            entry.stat()  # raises the reason why a link leads nowhere
            if not entry.is_file():
                contents.not_regular.append(path)
            elif total > TOTAL_SIZE_LIMIT:
                contents.is_cut_short = True
            else:
                total += _read(path, entry, contents)
        except OSError as error:
            contents.unreadable[path] = error
    return contents


def folder_states(folder: Path) -> dict[str, str]:
    """The state of all that `read_contents` would come across, without reading any file."""
    obstacles = Contents()
    states = {path: state_of(entry.path) for path, entry in _walk(folder, obstacles)}
    return states | {".": f"{os.path.realpath(folder)} {obstacles}"}


def _walk(folder: Path, contents: Contents) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The files, by level and SKILL.md first, so that a limit cuts what matters least."""
    root = os.path.realpath(folder)
    pending = deque([("", root)])
    visited = {root}
    count = 0
    while pending:
        prefix, real = pending.popleft()
        try:
            with os.scandir(real) as listing:
                entries = sorted(listing, key=lambda e: (e.name.lower() != "skill.md", e.name))
        except OSError as error:
            contents.unreadable[prefix.rstrip("/") or "."] = error
            continue
        for entry in entries:
            if is_noise(entry.name):
                continue
            count += 1
            if count > ENTRY_LIMIT:
                contents.is_cut_short = True
                return
            path = prefix + entry.name
            if path == SKILL_FILE or (path.lower() == "skill.md" and not contents.entry_name):
                contents.entry_name = path
            if path == contents.entry_name or not _is_folder(entry):
                yield path, entry
                continue
            target = entry.path
            if entry.is_symlink():
                target = os.path.realpath(target)
                if holds(target, real) or holds(target, root):
                    contents.loops.append(path)
                    continue
                if holds(root, target):
                    continue  # read under its own name
            if target not in visited:
                visited.add(target)
                pending.append((path + "/", target))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _read(path: str, entry: os.DirEntry[str], contents: Contents) -> int:
    """Adds the file if it is text, and returns how many bytes count towards the limit."""
    size = entry.stat().st_size
    # Without blocking, in case a pipe has just taken the file's place.
    with open(entry.path, "rb", opener=lambda p, flags: os.open(p, flags | os.O_NONBLOCK)) as file:
        data = file.read(min(size, _HEAD_SIZE)) or b""
        is_source = path.lower().endswith(_SOURCE_SUFFIXES) or data.startswith(b"#!")
        if not is_source and (b"\0" in data or data.startswith(b"%PDF-")):
            return 0
        data += file.read(min(size, FILE_SIZE_LIMIT) - len(data)) or b""
    if size > FILE_SIZE_LIMIT:
        contents.too_large.append(path)
        data = data[: data.rfind(b"\n") + 1] or data
    text = data.decode("utf-8-sig", errors="replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if data.startswith(BOM_UTF8):
        contents.with_bom.add(path)
    bad_bytes = 0
    if _REPLACEMENT in text:
        bad_bytes = text.count(_REPLACEMENT) - data.count(_REPLACEMENT.encode())
    # UTF-16 without a BOM decodes, into text that is half NULs.
    is_wide = "\0" in text and text.count("\0") > len(text) // 4
    if is_source and (bad_bytes or is_wide) and size <= FILE_SIZE_LIMIT:
        contents.undecodable[path] = text.count("\n", 0, max(text.find(_REPLACEMENT), 0)) + 1
    if is_source or bad_bytes <= max(len(text) // 4, 8):
        contents.files.append(TextFile(path, text))
    return len(data)
