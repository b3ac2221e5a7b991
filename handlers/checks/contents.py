"""The checks' access to the disk: a skill's files, read within limits, and other paths."""

import io
import os
import stat
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from ..base.files import MB, signature_of
from ..catalog.catalog import SkillId
from .overlay import NO_EDITS, Overlay

FILE_SIZE_LIMIT = MB
TOTAL_SIZE_LIMIT = 16 * MB
ENTRY_LIMIT = 5000
_HEAD_SIZE = 8192
_REPLACEMENT = "\ufffd"
# Never taken for binary, so that one NUL cannot keep a script from being scanned.
_SOURCE_SUFFIXES = (".md", ".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".ps1", ".rb")
# Their bytes hold no text to search, and are many.
_MEDIA_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".mp3", ".mp4", ".ttf", ".woff2")
_FOLDER = "folder"
_ABSENT = "absent"
_PRESENT = "present"
# Before a path, it asks only whether the path is there.
PRESENCE = "?"

# For each skill, where each of its references to its project last resolved.
Memory = dict[SkillId, dict[str, str]]


class TextFile(Struct, frozen=True):
    path: str  # relative to the skill's folder, with forward slashes
    text: str  # without a BOM, and with LF line ends
    has_bom: bool = False
    first_undecodable_line: int | None = None
    has_crlf: bool = False  # or CR alone


class Contents:
    def __init__(self, folder: Path, overlay: Overlay = NO_EDITS) -> None:
        tree, self._places = overlay.list_files(folder, ENTRY_LIMIT)
        self._rewritten = overlay.rewritten
        self.entry_name = tree.entry_name
        self.paths = list(self._places)  # of all files, binaries too
        self.unreadable = tree.unlistable
        self.loops = tree.loops
        self.is_cut_short = tree.is_cut_short
        self.files: list[TextFile] = []
        self.other_files: list[str] = []  # binary, or in another encoding than UTF-8
        self.undecodable: dict[str, int] = {}  # the first bad line
        self.too_large: list[str] = []
        self.not_regular: list[str] = []
        total = 0
        for path, entry in self._places.items():
            try:
                new = self._rewritten.get(path)
                # This raises the reason why a link leads nowhere.
                size = entry.stat().st_size if new is None else len(new)
                if new is None and not entry.is_file():
                    self.not_regular.append(path)
                elif total > TOTAL_SIZE_LIMIT:
                    self.is_cut_short = True
                else:
                    total += self._read(path, size)
            except OSError as error:
                self.unreadable[path] = error

    def _read(self, path: str, size: int) -> int:
        """Adds the file if it is text, and returns how many bytes count towards the limit."""
        with self._open(path) as file:
            data = file.read(min(size, _HEAD_SIZE)) or b""
            if _is_binary(path, data):
                self.other_files.append(path)
                return 0
            data += file.read(min(size, FILE_SIZE_LIMIT) - len(data)) or b""
        if size > FILE_SIZE_LIMIT:
            self.too_large.append(path)
            data = data[: data.rfind(b"\n") + 1] or data
        if text := as_text_file(path, data):
            self.files.append(text)
            if text.first_undecodable_line and size <= FILE_SIZE_LIMIT:
                self.undecodable[path] = text.first_undecodable_line
        else:
            self.other_files.append(path)
        return len(data)

    def searchable_others(self) -> Iterator[TextFile]:
        """Yields the start of each file that is neither text nor media, reading one at a time."""
        for path in self.other_files:
            if path.lower().endswith(_MEDIA_SUFFIXES):
                continue
            with suppress(OSError), self._open(path) as file:
                yield as_searchable(path, file.read(FILE_SIZE_LIMIT) or b"")

    def _open(self, path: str) -> BinaryIO:
        if path in self._rewritten:
            return io.BytesIO(self._rewritten[path])
        # Without blocking, in case a pipe has just taken the file's place.
        place = self._places[path]
        return open(place, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))


def as_searchable(path: str, data: bytes) -> TextFile:
    """Returns any file as text in which each ASCII byte has stayed itself."""
    # One byte is found ten times as fast as two.
    with_lf = data.replace(b"\r\n", b"\n") if b"\r" in data else data
    return TextFile(path, with_lf.decode("utf-8-sig", errors="replace"))


def as_text_file(path: str, data: bytes) -> TextFile | None:
    """Returns the decoded file, or None if the file is binary."""
    if _is_binary(path, data):
        return None
    text = as_searchable(path, data).text
    marks = text.count(_REPLACEMENT)
    bad_bytes = marks and marks - data.count(_REPLACEMENT.encode())
    if not _is_source(path, data):
        return TextFile(path, text) if bad_bytes <= max(len(text) // 4, 8) else None
    bad_line = None
    # UTF-16 without a BOM decodes, into text that is half NULs.
    if bad_bytes or text.count("\0") > len(text) // 4:
        bad_line = text.count("\n", 0, max(text.find(_REPLACEMENT), 0)) + 1
    has_crlf = b"\r\n" in data[:_HEAD_SIZE] or has_cr_only(data)
    return TextFile(path, text, data.startswith(BOM_UTF8), bad_line, has_crlf)


def has_cr_only(data: bytes) -> bool:
    """Returns whether the lines end in CR alone. An editor may have added one LF at the end."""
    return b"\r" in data and b"\n" not in data[:-1]


def _is_source(path: str, data: bytes) -> bool:
    return path.lower().endswith(_SOURCE_SUFFIXES) or data.startswith(b"#!")


def _is_binary(path: str, data: bytes) -> bool:
    return not _is_source(path, data) and (b"\0" in data[:_HEAD_SIZE] or data.startswith(b"%PDF-"))


class Lookups:
    """Looks up paths for the rules and records their states, so that a stale check can be told."""

    def __init__(self, resolved: Mapping[str, str] | None = None) -> None:
        self.states: dict[str, str] = {}
        # By real path, the states that are taken to hold, whatever the disk says.
        self._supposed: dict[str, str] = {}
        # The part of `states` whose change the daemon must notice at once.
        self.watched: dict[str, str] = {}
        # Where each reference to the project last resolved, in this check or an earlier one.
        self.resolved = dict(resolved or {})

    @classmethod
    def after(cls, overlay: Overlay, real_folder: Path) -> "Lookups":
        """Returns lookups that see the files which the overlay adds and removes."""
        states = {each: _FOLDER for path in overlay.rewritten for each in Path(path).parents}
        states |= dict.fromkeys(map(Path, overlay.removed), _ABSENT)
        states |= dict.fromkeys(map(Path, overlay.rewritten), _PRESENT)
        lookups = cls()
        lookups._supposed = {str(real_folder / path): each for path, each in states.items()}
        return lookups

    def for_trial(self) -> "Lookups":
        """Returns lookups that add to the same states, and remember no reference."""
        trial = Lookups(self.resolved)
        trial.states, trial.watched, trial._supposed = self.states, self.watched, self._supposed
        return trial

    def is_present(self, path: str) -> bool:
        """Returns whether the path exists. Unlike `exists`, an edit leaves the result standing."""
        return self.follow(f"{PRESENCE}{path}") == _PRESENT

    def follow(self, path: str | Path) -> str:
        if (key := str(path)) not in self.watched:
            self.watched[key] = self._state(key)
        return self.watched[key]

    def exists(self, path: str) -> bool:
        return not self._state(path).startswith(_ABSENT)

    def is_folder(self, path: str) -> bool:
        return self._state(path) == _FOLDER

    def _state(self, path: str) -> str:
        if self._supposed and "\0" not in path:
            real = os.path.realpath(path.removeprefix(PRESENCE))
            if state := self._supposed.get(real):
                return _PRESENT if state == _FOLDER and path.startswith(PRESENCE) else state
        if path not in self.states:
            self.states[path] = state_of(path)
        return self.states[path]


def state_of(path: str) -> str:
    """Returns a text that differs once the path appears, goes, or changes content or mode."""
    if path.startswith(PRESENCE):
        return _PRESENT if os.path.exists(path[1:]) else _ABSENT
    try:
        status = os.stat(path)
    except OSError as error:
        return f"{_ABSENT} {error.errno}"
    except ValueError:  # a NUL in the path
        return _ABSENT
    return _FOLDER if stat.S_ISDIR(status.st_mode) else f"{status.st_mode} {signature_of(status)}"
