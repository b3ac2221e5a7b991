"""What one version of a skill holds."""

from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Literal

from msgspec import Struct

ID_LENGTH = 8

Omission = Literal["large", "secret", "unreadable"]


class File(Struct, frozen=True, array_like=True):
    # Of its bytes, whether or not they are kept.
    digest: str
    mode: int = 0
    # For a link, the path that it holds.
    data: bytes = b""
    is_link: bool = False
    omitted: Omission | None = None


class Content(Struct, frozen=True, array_like=True):
    # By relative path.
    files: dict[str, File] = {}
    folder_modes: dict[str, int] = {}

    @property
    def version(self) -> str:
        """The same for the same files and modes, whenever and wherever they are seen."""
        listed = sorted((path, _identity(file)) for path, file in self.files.items())
        return blake2b(repr(listed).encode()).hexdigest()[:ID_LENGTH]

    @property
    def left_out(self) -> dict[str, Omission]:
        return {path: file.omitted for path, file in self.files.items() if file.omitted}


@dataclass(frozen=True)
class Capture:
    content: Content
    # When each file and folder last changed. Unlike a modification time, no copy can carry it over.
    changed_at: dict[str, float]

    def last_change(self, paths: list[str]) -> float:
        """For a file that is gone, that is when the nearest folder above it changed."""
        nearest = ((str(each) for each in (path, *Path(path).parents)) for path in paths)
        times = (next(filter(None, map(self.changed_at.get, each)), 0) for each in nearest)
        return max(times, default=0)


def changed_paths(before: Content, after: Content) -> list[str]:
    paths = sorted(before.files.keys() | after.files.keys())
    return [p for p in paths if _identity(before.files.get(p)) != _identity(after.files.get(p))]


def _identity(file: File | None) -> tuple[str, int, bool] | None:
    return file and (file.digest, file.mode, file.is_link)
