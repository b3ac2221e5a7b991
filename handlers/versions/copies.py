"""Finds the namesakes that were once alike, and the version from which each pair has come apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from ..catalog.catalog import Skill
from ..checks.copies import is_shared
from ..skills.content import content_hash
from .archive import Archive
from .content import Content, File
from .merging import lacking
from .neutral import essence
from .timeline import Period


@dataclass(frozen=True)
class Copy:
    skill: Skill
    # With all its files, also those that hold a secret.
    present: Content
    archive: Archive | None

    @cached_property
    def likeness(self) -> str:
        return likeness(self.present)

    @cached_property
    def past(self) -> dict[str, Period]:
        """The latest period with each likeness."""
        if not (archive := self.archive):
            return {}
        periods = archive.timeline.periods
        likenesses = {each: likeness(archive.content(each)) for each in archive.timeline.versions}
        # What a command wrote and `undo` took back was never the person's choice.
        undone = {
            position
            for position in range(1, len(periods) - 1)
            if periods[position].cause in ("fix", "promote")
            and periods[position - 1].version == periods[position + 1].version
        }
        return {likenesses[p.version]: p for n, p in enumerate(periods) if n not in undone}

    def was_like(self, other: "Copy") -> bool:
        return self.likeness == other.likeness or not self.past.keys().isdisjoint(other.past)

    def base_with(self, other: "Copy") -> Content | None:
        """Returns the last version that both copies have had, if one is kept."""
        common = self.past.keys() & other.past.keys()
        if not (common and self.archive):
            return None
        last = max(common, key=lambda each: min(self.past[each].since, other.past[each].since))
        return shared_part(self.archive.content(self.past[last].version))

    def has_had_edits_of(self, plugin: Archive) -> bool:
        """Returns whether this copy has had every overwritten edit of a plugin's skill."""
        kept = self.archive.timeline.versions[:20] if self.archive else []
        versions = [self.present, *(self.archive.content(v) for v in kept if self.archive)]
        return all(
            base and edited and any(not lacking(base, edited, each) for each in versions)
            for base, edited in map(plugin.sides_of, plugin.timeline.open_edits)
        )


def shared_part(content: Content) -> Content:
    """Returns the files that copies are meant to share. A link leads elsewhere from each place."""
    files = {
        path: _comparable(file)
        for path, file in content.files.items()
        if is_shared(path) and not file.is_link
    }
    return Content(files, content.folder_modes)


def _comparable(file: File) -> File:
    # A very large file is known by its inode, size and time, of which copies share the size.
    is_signature = file.digest.startswith("(")
    return structs.replace(file, digest=file.digest.split()[1]) if is_signature else file


def likeness(content: Content) -> str:
    return content_hash({p: essence(p, f) or "" for p, f in shared_part(content).files.items()})


def families(copies: Sequence[Copy], promoted: Sequence[set[str]] = ()) -> Iterator[list[Copy]]:
    """Yields each set of copies. `promoted` has the ids of pairs that are known to be copies."""
    rest = list(copies)
    while rest:
        family = [rest.pop(0)]
        for one in family:  # grows as it goes
            for other in list(rest):
                if {one.skill.id, other.skill.id} in promoted or one.was_like(other):
                    rest.remove(other)
                    family.append(other)
        if family[1:]:
            yield family
