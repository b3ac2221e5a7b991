"""Compares two versions, in a form that is safe to show."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE, BOM_UTF32_LE
from collections.abc import Iterator
from difflib import unified_diff
from typing import Literal

from msgspec import Struct, structs

from ..base.masking import mask
from ..base.text import one_line
from ..messages import Message, message
from ..skills.folders import SKILL_FILE
from .content import Content, File, changed_paths

# Comparing lines takes up to the square of their number.
_MOST_LINES = 20_000


class FileDiff(Struct, frozen=True):
    path: str
    status: Literal["added", "removed", "changed"]
    # The hunks of a unified diff, without line ends and with secrets masked.
    lines: list[str]
    # What the lines cannot show, such as a new mode.
    notes: list[Message]

    def count(self, sign: Literal["+", "-"]) -> int:
        return sum(line.startswith(sign) for line in self.lines)


def compare(before: Content, after: Content) -> list[FileDiff]:
    paths = sorted(changed_paths(before, after), key=lambda path: path != SKILL_FILE)
    return [_compare_file(path, before.files.get(path), after.files.get(path)) for path in paths]


def as_unified(diffs: list[FileDiff]) -> Iterator[str]:
    for diff in diffs:
        path = one_line(diff.path)
        yield "--- /dev/null" if diff.status == "added" else f"--- a/{path}"
        yield "+++ /dev/null" if diff.status == "removed" else f"+++ b/{path}"
        yield from (f"({note})" for note in diff.notes)
        yield from (line[0] + line[1:].expandtabs(4) for line in diff.lines)


def _compare_file(path: str, old: File | None, new: File | None) -> FileDiff:
    status = "added" if old is None else "removed" if new is None else "changed"
    notes = []
    if old and new and old.mode != new.mode and not (old.is_link or new.is_link):
        notes.append(message("versions.note_mode", old=f"{old.mode:o}", new=f"{new.mode:o}"))
        if old.digest == new.digest:
            return FileDiff(path, status, [], notes)
    if old and new and old.data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) and b"\0" not in new.data:
        notes.append(message("versions.note_to_utf8"))
        encoding = "utf-32" if old.data.startswith(BOM_UTF32_LE) else "utf-16"
        old = structs.replace(old, data=old.data.decode(encoding, errors="replace").encode())
        if old.data == new.data:
            return FileDiff(path, status, [], notes)
    sides = [file for file in (old, new) if file]
    if obstacle := next(filter(None, map(_obstacle, sides)), None):
        return FileDiff(path, status, [], [*notes, obstacle])
    if any(file.is_link for file in sides):
        notes.append(message("versions.note_link"))
    lines = list(unified_diff(_lines(old), _lines(new), lineterm=""))[2:]
    if old and new:
        unseen = list(_unseen_changes(old.data, new.data))
        notes += unseen if unseen or lines else [message("versions.note_invisible")]
    return FileDiff(path, status, lines, notes)


def _unseen_changes(old: bytes, new: bytes) -> Iterator[Message]:
    for name, had, has in (
        ("bom", old.startswith(BOM_UTF8), new.startswith(BOM_UTF8)),
        ("crlf", b"\r\n" in old, b"\r\n" in new),
    ):
        if had != has:
            yield message(f"versions.note_{name}_{'added' if has else 'removed'}")


def _obstacle(file: File) -> Message | None:
    if file.omitted:
        return message("versions.note_omitted", why=message(f"versions.{file.omitted}"))
    if b"\0" in file.data:
        return message("versions.note_binary")
    if file.data.count(b"\n") > _MOST_LINES:
        return message("versions.note_long", limit=_MOST_LINES)
    return None


def _lines(file: File | None) -> list[str]:
    if not file or not file.data:
        return []
    text = mask(file.data.decode("utf-8-sig", errors="replace"))
    text = text.replace("\r\n", "\n").removesuffix("\n")
    return text.split("\n") if "\n" in text else text.removesuffix("\r").split("\r")
