"""A project's copy of a skill, and how it stands to the copy that was promoted from it."""

from pathlib import Path

from ..base.files import real_path
from ..feedback.registry import LOCAL, Entry
from ..skills.content import differences, file_digests
from ..skills.folders import is_skill
from .projects import project_root_of


def promoted_from(entry: Entry) -> Path | None:
    """The project's copy that the skill was promoted from, if it is still there."""
    source = Path(entry.source_path or "")
    is_promoted = entry.source_repo == LOCAL and source.name == entry.name and source.is_absolute()
    return source if is_promoted and project_root_of(source) and is_skill(source) else None


def drifted_files(source: Path, installed: Path) -> list[str]:
    """The files in which the two copies differ, apart from what promotion leaves out."""
    inside = real_path(source)
    if inside == real_path(installed):
        return []

    def left_out(path: Path) -> bool:
        return not (real_path(path).is_relative_to(inside) and (path.is_file() or path.is_dir()))

    return sorted(differences(file_digests(source, left_out), file_digests(installed)))
