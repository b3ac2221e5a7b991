"""Plans the merges that bring an overwritten edit back, and that make copies alike again."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import structs

from ..base.errors import WardenError
from ..base.files import MB, read_bytes
from ..base.text import command_line, one_line, printable, short_path, shorten
from ..catalog.catalog import Skill
from ..messages import Message, joined, message
from ..skills.content import digest_of_bytes
from ..versions.archive import Archive
from ..versions.content import Content, File, changed_paths
from ..versions.copies import Copy, likeness, local_to, shared_part
from ..versions.merging import Conflict, merge
from ..versions.neutral import differing
from .change import Change, Choice
from .restore import plan_restoration
from .side_effects import MergeChecker, Rewrite

Code = Literal["LOST_EDIT", "COPIES_DIFFER"]
_LARGEST_CARRIED = 64 * MB
_LINES_SHOWN = 20
_HUNKS_SHOWN = 5


@dataclass(frozen=True)
class MergeOutcome:
    """The files that a merge writes in a skill, or why the skill is left as it is."""

    skill: Skill
    code: Code
    files: list[Path] = field(default_factory=list)
    why: Message | None = None
    # What the person should know before agreeing.
    notes: list[Message] = field(default_factory=list)
    # The codes of the skill's findings that the merge ends.
    cured: set[str] = field(default_factory=set)


class _Attempt(NamedTuple):
    rewrites: list[Rewrite]
    # The files that cannot be carried into a copy, which hold up no others.
    conflicts: list[tuple[Copy, list[Conflict]]]
    # Why the merge cannot be made, or would do harm.
    causes: list[Message]


class MergePlanner:
    """Plans merges on top of the repairs that the change already holds."""

    def __init__(self, change: Change, checker: MergeChecker) -> None:
        self._change, self._checker, self._repairs = change, checker, change.edits
        self.outcomes: list[MergeOutcome] = []
        # By folder, what the change will leave there.
        self._planned: dict[Path, Content] = {}

    def bring_back(self, copy: Copy, archive: Archive, personal_root: Path | None) -> bool:
        """Merges the overwritten edits into the skill, or into a new copy in `personal_root`."""
        skill, present = copy.skill, self._present(copy)
        merged, unkept, causes = _with_edits(skill, present, archive)
        if causes:
            # The person may have edited a line that was just repaired.
            merged, unkept, causes = _with_edits(skill, self._unrepaired(copy), archive)
        if causes:
            return self._leave(skill, "LOST_EDIT", causes)
        rewrite = Rewrite(copy, present, merged)
        merged = self._checker.mended(rewrite) if rewrite.is_change else merged
        if harm := self._checker.objection([Rewrite(copy, present, merged)]):
            lost = archive.timeline.open_edits[-1]
            return self._leave(
                skill, "LOST_EDIT", [harm, *_ways_on(skill, [lost.base, lost.edited])]
            )
        if unkept:
            self._leave(skill, "LOST_EDIT", [*_describe(unkept, "", ""), *_ways_on(skill, [])])
        if not differing(present, merged):
            return not unkept
        if personal_root:
            is_written = self._copy_out(skill, merged, personal_root)
        else:
            is_written = self._write(copy, merged, "LOST_EDIT")
        if is_written and not unkept and differing(rewrite.after, merged):
            # Once its lines are repaired, the edit could no longer be recognised as present.
            edits = archive.timeline.open_edits
            self._change.choices.append(Choice(skill.id, str(skill.path), edits, is_merged=True))
        return is_written

    def make_alike(self, family: Sequence[Copy], winner: Copy | None) -> None:
        """Gives each copy the edits of all the others, or else the files of the winner."""
        attempt = self._attempt(family, self._present, winner)
        if attempt.causes and not winner:
            # The person may have edited a line that was just repaired.
            second = self._attempt(family, self._unrepaired, None)
            if second.causes:
                self._leave_copies(family, attempt.causes)
                return
            attempt = second
        count = len(self.outcomes)
        for copy, _, after in attempt.rewrites:
            self._write(copy, after, "COPIES_DIFFER")
        if written := self.outcomes[count:]:
            written[-1].notes.extend(attempt.causes if winner else [_origin(attempt.rewrites)])
        for copy, conflicts in attempt.conflicts:
            self._leave(copy.skill, "COPIES_DIFFER", _describe(conflicts, "", ""))

    def _attempt(
        self, family: Sequence[Copy], files_of: Callable[[Copy], Content], winner: Copy | None
    ) -> _Attempt:
        shared = partial(shared_part, is_local=local_to(family))
        result = shared(files_of(winner)) if winner else _united(family, files_of, shared)
        if not isinstance(result, Content):
            return _Attempt([], [], result)
        rewrites, conflicts = [], []
        for copy in family:
            outcome = merge(shared(present := self._present(copy)), result, present)
            rewrites.append(Rewrite(copy, present, outcome.content))
            conflicts += [(copy, outcome.conflicts)] if outcome.conflicts else []
        if not winner and any(each.is_change for each in rewrites):
            mended = [each._replace(after=self._checker.mended(each)) for each in rewrites]
            # A fix that suits one copy alone would part the copies again.
            if len({likeness(shared(each.after)) for each in mended}) == 1:
                rewrites = [m if r.is_change else r for r, m in zip(rewrites, mended, strict=True)]
        harm = (None if winner else _emptying(family)) or self._checker.objection(rewrites)
        return _Attempt(rewrites, conflicts, [harm] if harm else [])

    def _unrepaired(self, copy: Copy) -> Content:
        return self._planned.get(copy.skill.path) or _with_large_files(copy)

    def _present(self, copy: Copy) -> Content:
        content = self._unrepaired(copy)
        if copy.skill.path in self._planned:
            return content
        files = dict(content.files)
        for path, _, node in self._repairs:
            if not path.is_relative_to(copy.skill.path):
                continue
            name = str(path.relative_to(copy.skill.path))
            files.pop(name, None)
            if node and node.kind != "folder":
                files[name] = File(
                    digest_of_bytes(node.data), node.mode, node.data, node.kind == "link"
                )
        return Content(files, content.folder_modes)

    def _write(self, copy: Copy, wanted: Content, code: Code) -> bool:
        skill, present = copy.skill, self._present(copy)
        left_alone = plan_restoration(self._change, skill.path, present, wanted)
        self._planned[skill.path] = wanted
        for path, why in left_alone.items():
            cause = message("merges.left_alone", path=path, why=message(f"versions.{why}"))
            self._leave(skill, code, [cause])
        files = [skill.path / p for p in changed_paths(present, wanted) if p not in left_alone]
        if files:
            cured = self._checker.cured(Rewrite(copy, present, wanted))
            self.outcomes.append(MergeOutcome(skill, code, files, cured=cured))
        return bool(files)

    def _copy_out(self, skill: Skill, content: Content, root: Path) -> bool:
        folder = root / skill.name.rpartition(":")[2]
        if folder.parent != root or os.path.lexists(folder) or self._change.node(folder):
            cause = message("merges.in_the_way", path=short_path(folder))
            return self._leave(skill, "LOST_EDIT", [cause, *_ways_on(skill, [])])
        # A plugin's manifest would make the copy a plugin again.
        files = {
            p: f for p, f in content.files.items() if not p.partition("/")[0].endswith("-plugin")
        }
        left_out = plan_restoration(self._change, folder, Content(), Content(files))
        written = [folder / path for path in files if path not in left_out]
        note = message("merges.copied_out", name=one_line(skill.name), path=short_path(folder))
        self.outcomes.append(MergeOutcome(skill, "LOST_EDIT", written, notes=[note]))
        if any(b"PLUGIN_ROOT" in file.data for file in files.values()):
            self._leave(
                skill, "LOST_EDIT", [message("merges.needs_plugin", path=short_path(folder))]
            )
        return True

    def _leave_copies(self, family: Sequence[Copy], causes: list[Message]) -> None:
        keep = [command_line("fix", "--keep", each.skill.folder) for each in family]
        commands = joined(f"  {each}" for each in keep)
        latest = max(reversed(family), key=lambda each: each.changed_at)
        apart = command_line("fix", "--apart", latest.skill.folder)
        ways = message("merges.choose_copy", commands=commands, apart=apart)
        self._leave(family[0].skill, "COPIES_DIFFER", [*causes, ways])

    def _leave(self, skill: Skill, code: Code, lines: Sequence[Message]) -> bool:
        self.outcomes.append(MergeOutcome(skill, code, why=joined(lines)))
        return False


def _with_edits(
    skill: Skill, content: Content, archive: Archive
) -> tuple[Content, list[Conflict], list[Message]]:
    """Returns the files with the overwritten edits, what was not kept, and why the merge failed."""
    unkept: list[Conflict] = []
    for lost in archive.timeline.open_edits:
        base, edited = archive.sides_of(lost)
        if base is None or edited is None:
            cause = message("merges.no_base", version=lost.edited)
            return content, [], [cause, *_ways_on(skill, [lost.edited])]
        merged = merge(base, edited, content)
        # What was never kept cannot come back, and must not hold up the rest.
        unkept += [each for each in merged.conflicts if each.why == "not_kept"]
        if conflicts := [each for each in merged.conflicts if each.why != "not_kept"]:
            sides = message("merges.the_update"), message("merges.your_edit")
            ways = _ways_on(skill, [lost.base, lost.edited])
            return content, [], [*_describe(conflicts, *sides), *ways]
        content = merged.content
    return content, unkept, []


def _united(
    family: Sequence[Copy],
    files_of: Callable[[Copy], Content],
    shared: Callable[[Content], Content],
) -> Content | list[Message]:
    """Returns the shared files with the edits of every copy, or why they cannot be merged."""
    first, *others = family
    result, merged = shared(files_of(first)), [first]
    for copy in others:
        own = shared(files_of(copy))
        if differing(result, own):
            bases = (each.base_with(copy, shared) for each in merged)
            if (base := next(filter(None, bases), None)) is None:
                return [message("merges.never_alike")]
            outcome = merge(base, own, result)
            if outcome.conflicts:
                ours = ", ".join(short_path(each.skill.folder) for each in merged)
                return _describe(outcome.conflicts, ours, short_path(copy.skill.folder))
            result = outcome.content
        merged.append(copy)
    return result


def _origin(rewrites: Sequence[Rewrite]) -> Message:
    """Says where the merged files come from."""
    name = one_line(rewrites[0].copy.skill.name)
    for copy, before, after in rewrites:
        if not differing(before, after):
            return message("merges.wins", name=name, path=short_path(copy.skill.folder))
    return message("merges.all_edits", name=name)


def _emptying(family: Sequence[Copy]) -> Message | None:
    """Returns an objection if an edit has emptied some of the copies, and not all."""
    versions = {
        c.skill.folder: c.archive and c.archive.timeline.latest.emptied_from for c in family
    }
    emptied = [(folder, whole) for folder, whole in versions.items() if whole]
    if not 0 < len(emptied) < len(family):
        return None
    folder, whole = emptied[0]
    restore = command_line("restore", folder, whole)
    return message("merges.emptied", path=short_path(folder), command=restore)


def _with_large_files(copy: Copy) -> Content:
    files = dict(copy.present.files)
    for path in copy.present.left_out:
        with suppress(WardenError):
            data = read_bytes(copy.skill.path / path, _LARGEST_CARRIED)
            files[path] = structs.replace(files[path], data=data, omitted=None)
    return Content(files, copy.present.folder_modes)


def _describe(
    conflicts: Sequence[Conflict], ours: Message | str, theirs: Message | str
) -> list[Message]:
    lines = []
    for conflict in conflicts:
        lines.append(message(f"merges.conflict_{conflict.why}", path=one_line(conflict.path)))
        for hunk in conflict.hunks[:_HUNKS_SHOWN]:
            for side, text in zip((ours, theirs), hunk, strict=True):
                shown = [f"    {shorten(printable(line), 200)}" for line in text.splitlines()]
                cut = ["    …"] if shown[_LINES_SHOWN:] else []
                lines.append(joined([joined(["  ", side, ":"], ""), *shown[:_LINES_SHOWN], *cut]))
    return lines


def _ways_on(skill: Skill, versions: list[str]) -> list[Message]:
    diff = command_line("diff", skill.folder, *versions)
    by_hand = [message("merges.by_hand", command=diff)] if versions else []
    keep = command_line("fix", "--keep", skill.folder)
    return [*by_hand, message("merges.give_up", command=keep)]
