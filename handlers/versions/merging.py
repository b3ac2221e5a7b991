"""Merges an edit into another version of a skill, three-way, with git's merge."""

import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from ..checks.copies import meaning, neutral, split_frontmatter
from ..skills.content import digest_of_bytes
from ..skills.folders import SKILL_FILE, entry_among
from .content import Content, File
from .neutral import are_alike, differing, in_style_of, is_text

_SECONDS = 30
_HUNK = re.compile(rb"(?ms)^<{31} [^\n]*\n(.*?)^={31}\n(.*?)^>{31} [^\n]*\n")


class Conflict(Struct, frozen=True):
    path: str
    why: Literal["lines", "whole", "not_kept", "no_git"]
    # The lines that each side has in one place: first the target's, then the edit's.
    hunks: list[tuple[str, str]] = []


class Merge(Struct, frozen=True):
    # A file with a conflict stays as the target has it.
    content: Content
    conflicts: list[Conflict]


def merge(base: Content, edited: Content, target: Content) -> Merge:
    """Makes in `target` the changes that lead from `base` to `edited`, unless it has them."""
    files, conflicts = dict(target.files), []
    # The target may have corrected the case of SKILL.md's name, which is still the same file.
    old_name, name = entry_among(base.files), entry_among(target.files)
    if old_name and name and old_name != name:
        base, edited = (_renamed(each, old_name, name) for each in (base, edited))
    for path in differing(base, edited):
        old, new, own = (each.files.get(path) for each in (base, edited, target))
        result = _merge_file(path, old, new, own)
        if isinstance(result, Conflict):
            conflicts.append(result)
        elif result:
            files[path] = result
        else:
            files.pop(path, None)
    # One side may have made a folder where the other has a file.
    for path in files.keys() - target.files.keys():
        if any(each.startswith(f"{path}/") or path.startswith(f"{each}/") for each in files):
            conflicts.append(Conflict(path, "whole"))
            del files[path]
    return Merge(Content(dict(sorted(files.items())), target.folder_modes), conflicts)


def _renamed(content: Content, old: str, new: str) -> Content:
    files = {new if path == old else path: file for path, file in content.files.items()}
    return Content(files, content.folder_modes)


def lacking(base: Content, edited: Content, target: Content) -> list[str]:
    """Returns the files in which the target lacks the edit."""
    merged = merge(base, edited, target)
    return sorted({*differing(target, merged.content), *(each.path for each in merged.conflicts)})


def _merge_file(
    path: str, old: File | None, new: File | None, own: File | None
) -> File | Conflict | None:
    if are_alike(path, own, new):
        return own
    if new and new.omitted:
        return Conflict(path, "not_kept")
    if old and new and own and all(map(is_text, (old, new, own))):
        texts = _spelt_alike(path, [neutral(path, each.data) for each in (own, old, new)])
        if _has_lines(*texts):
            return own
        text = texts[2] if texts[0] == texts[1] else _merge_lines(path, texts)
        if isinstance(text, Conflict):
            return text
        data = in_style_of(path, text, own)
        mode = own.mode if new.mode == old.mode else new.mode
        return structs.replace(own, data=data, digest=digest_of_bytes(data), mode=mode)
    if are_alike(path, own, old):
        return new
    if new and own and is_text(new) and is_text(own):
        sides = (neutral(path, each.data).decode(errors="replace") for each in (own, new))
        return Conflict(path, "lines", [(next(sides), next(sides))])
    return Conflict(path, "not_kept" if old and old.omitted else "whole")


def _spelt_alike(path: str, texts: list[bytes]) -> list[bytes]:
    """Gives equal frontmatter one spelling, since `gh skill` writes it anew."""
    if path != SKILL_FILE:
        return texts
    spellings: dict[str, bytes] = {}
    parts = map(split_frontmatter, texts)
    return [spellings.setdefault(meaning(front), front) + body for front, body in parts]


def _has_lines(own: bytes, old: bytes, new: bytes) -> bool:
    """Returns whether the target has the edit's new lines anywhere, and lacks the removed ones."""
    has, before, after = (Counter(filter(bytes.strip, t.splitlines())) for t in (own, old, new))
    added, removed = after - before, before - after
    # A line that was there already, such as a fence, may have come again for any reason.
    return (
        any(line not in before for line in added)
        and all(has[line] >= after[line] for line in added)
        and all(has[line] <= after[line] for line in removed)
    )


def _merge_lines(path: str, texts: list[bytes]) -> bytes | Conflict:
    import subprocess

    names = ("target", "base", "edited")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in zip(names, texts, strict=True):
            Path(folder, name).write_bytes(text)
        try:
            finished = subprocess.run(
                ["git", "merge-file", "--stdout", "--marker-size=31", *names],
                cwd=folder,
                # Without HOME, no setting changes the style of a conflict.
                env={"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"},
                capture_output=True,
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return Conflict(path, "no_git")
    if not finished.returncode:
        return finished.stdout
    found = _HUNK.findall(finished.stdout)
    hunks = [(own.decode(errors="replace"), new.decode(errors="replace")) for own, new in found]
    return Conflict(path, "lines" if hunks else "no_git", hunks)
