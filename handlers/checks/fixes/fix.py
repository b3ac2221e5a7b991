"""Defines a fix, and how one reads and rewrites a file of the overlay."""

from collections.abc import Callable

from msgspec.structs import replace

from ...base.errors import WardenError
from ...base.files import read_bytes
from ...messages import message
from ..contents import TOTAL_SIZE_LIMIT
from ..finding import Hit
from ..overlay import Overlay
from ..rule import SkillSource

# Returns the skill's overlay with the hit mended, or None for a hit of another kind.
Fix = Callable[[SkillSource, Hit], Overlay | None]
BOM = "\ufeff"


class UnsafeFixError(WardenError):
    """A fix exists for the finding, but this case needs a person's decision."""

    def __init__(self, reason: str, /, **values: object) -> None:
        super().__init__(message(f"fix.{reason}", **values))


def content_of(skill: SkillSource, path: str) -> bytes:
    if path in skill.overlay.rewritten:
        return skill.overlay.rewritten[path]
    return read_bytes(skill.overlay.on_disk(skill.folder, path), TOTAL_SIZE_LIMIT)


def with_content(skill: SkillSource, path: str, content: bytes) -> Overlay:
    return replace(skill.overlay, rewritten={**skill.overlay.rewritten, path: content})


class Lines:
    """A file's lines as the rules see them. Saving puts back the BOM and each line's own end."""

    def __init__(self, skill: SkillSource, path: str) -> None:
        self._skill, self._path = skill, path
        try:
            text = content_of(skill, path).decode()
        except UnicodeDecodeError:
            raise UnsafeFixError("not_utf8", file=path) from None
        self._bom = BOM * text.startswith(BOM)
        raw = text.removeprefix(BOM).split("\n")
        self.lines = [line.removesuffix("\r") for line in raw]
        self._ends = ["\r" * line.endswith("\r") for line in raw]

    def insert(self, index: int, line: str) -> None:
        self.lines.insert(index, line)
        self._ends.insert(index, self._ends[index - 1])

    def saved(self) -> Overlay:
        text = "\n".join(line + end for line, end in zip(self.lines, self._ends, strict=True))
        return with_content(self._skill, self._path, (self._bom + text).encode())
