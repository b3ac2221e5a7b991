"""Finds the namesakes that were once alike, and the version from which each pair has come apart."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from ..catalog.catalog import Skill
from ..checks.copies import IGNORE_FILE, is_shared, local_paths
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
        return self._past_of(shared_part)

    def _past_of(self, shared: Callable[[Content], Content]) -> dict[str, Period]:
        if not (archive := self.archive):
            return {}
        likenesses = {v: likeness(shared(archive.content(v))) for v in archive.timeline.versions}
        return {
            likenesses[each.version]: each for each in _not_taken_back(archive.timeline.periods)
        }

    @property
    def changed_at(self) -> float:
        return self.archive.timeline.latest.since if self.archive else 0

    def was_like(self, other: "Copy") -> bool:
        return self.likeness == other.likeness or not self.past.keys().isdisjoint(other.past)

    def base_with(self, other: "Copy", shared: Callable[[Content], Content]) -> Content | None:
        """Returns the shared files as both copies last had them, if such a version is kept."""
        ours, theirs = self._past_of(shared), other._past_of(shared)
        if not ((common := ours.keys() & theirs.keys()) and self.archive):
            return None
        last = max(common, key=lambda each: min(ours[each].since, theirs[each].since))
        return shared(self.archive.content(ours[last].version))

    def has_had_edits_of(self, plugin: Archive) -> bool:
        """Returns whether this copy has had every overwritten edit of a plugin's skill."""
        kept = self.archive.timeline.versions[:20] if self.archive else []
        versions = [self.present, *(self.archive.content(v) for v in kept if self.archive)]
        return all(
            base and edited and any(not lacking(base, edited, each) for each in versions)
            for base, edited in map(plugin.sides_of, plugin.timeline.open_edits)
        )


def _not_taken_back(periods: Sequence[Period]) -> list[Period]:
    """Leaves out the periods with an undone change, since as a base they make it a deletion."""
    changes, undone = [each.change for each in periods], set[int]()
    for position, period in enumerate(periods):
        if period.change:
            undone.update(range(changes.index(period.change), position))
        # The person may also take it back by other means, such as git.
        is_back = position > 1 and periods[position - 2].version == period.version
        if is_back and periods[position - 1].cause in ("fix", "promote"):
            undone.add(position - 1)
    return [each for position, each in enumerate(periods) if position not in undone]


def shared_part(content: Content, is_local: Callable[[str], bool] = lambda _: False) -> Content:
    """Returns the files that copies are meant to share. A link leads elsewhere from each place."""
    files = {
        path: _comparable(file)
        for path, file in content.files.items()
        if is_shared(path) and not (file.is_link or is_local(path))
    }
    return Content(files, content.folder_modes)


def local_to(family: Sequence[Copy]) -> Callable[[str], bool]:
    """Returns a test for the paths that a merge of these copies leaves alone in all of them."""
    contents = [each.present for each in family]
    links = (path for own in contents for path, file in own.files.items() if file.is_link)
    return local_paths(links, ignore_files(contents))


def ignore_files(contents: Sequence[Content]) -> list[bytes]:
    return [each.files[IGNORE_FILE].data for each in contents if IGNORE_FILE in each.files]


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
