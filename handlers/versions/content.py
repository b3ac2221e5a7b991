"""Holds the files and modes that make up one version of a skill."""

from hashlib import blake2b
from typing import Literal

from msgspec import Struct

ID_LENGTH = 8

Omission = Literal["large", "secret", "unreadable"]


class File(Struct, frozen=True, array_like=True):
    # The digest of the bytes, whether or not they are kept.
    digest: str
    mode: int = 0
    # For a link, the path that it holds.
    data: bytes = b""
    is_link: bool = False
    omitted: Omission | None = None
    # For a file that is reached by a link out of the skill, the path that the link holds.
    link: bytes = b""


class Content(Struct, frozen=True, array_like=True):
    # By relative path.
    files: dict[str, File] = {}
    folder_modes: dict[str, int] = {}

    @property
    def version(self) -> str:
        """Returns the version's name, which depends only on the files' paths, bytes and modes."""
        listed = sorted((path, _identity(file)) for path, file in self.files.items())
        return blake2b(repr(listed).encode()).hexdigest()[:ID_LENGTH]

    @property
    def left_out(self) -> dict[str, Omission]:
        return {path: file.omitted for path, file in self.files.items() if file.omitted}


class Capture(Struct, frozen=True):
    content: Content
    # When each file and folder last changed. Unlike a modification time, no copy can carry it over.
    changed_at: dict[str, float]

    def last_change(self, paths: list[str]) -> float:
        """Returns when the files last changed. A deleted file takes its nearest folder's time."""
        return max(map(self._changed_at, paths), default=0)

    def _changed_at(self, path: str) -> float:
        while path != "." and not self.changed_at.get(path):
            path = path.rpartition("/")[0] or "."
        return self.changed_at.get(path, 0)


def changed_paths(before: Content, after: Content) -> list[str]:
    paths = sorted(before.files.keys() | after.files.keys())
    return [p for p in paths if _identity(before.files.get(p)) != _identity(after.files.get(p))]


def _identity(file: File | None) -> tuple[str, int, bool] | None:
    return file and (file.digest, file.mode, file.is_link)
