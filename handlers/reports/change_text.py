"""Shows a planned change as a diff, with secrets masked."""

import os
from collections.abc import Iterator

from ..base.text import one_line, short_path, shorten
from ..changes.change import Change, Choice, Edit, Node, is_folder
from ..messages import t
from ..skills.content import digest_of_bytes
from ..skills.folders import SKILL_FILE
from ..versions.content import Content, File
from ..versions.diffs import compare

_MOST_FILES = 100
_MOST_LINES = 300
_MOST_LINES_OF_A_FILE = 40
_LONGEST_LINE = 2000


def render_change(change: Change, *, whole: bool = False) -> str:
    """Names each file, and shows the start of its diff. `whole` leaves nothing out."""
    registries, lines = {each.registry for each in change.entries}, []
    edits = _without_parents(change.edits)
    moves = _moves(edits)
    arrivals = {each.path for each in moves.values()}
    edits = [each for each in edits if each.path not in arrivals]
    for edit in edits if whole else edits[:_MOST_FILES]:
        if moved := moves.get(edit):
            lines.append(t("change.rename", path=_shown(edit), to=_shown(moved)))
        else:
            verb = "add" if not edit.before else "change" if edit.after else "remove"
            lines.append(t(f"change.{verb}", path=_shown(edit)))
        # A registry is rewritten whole, and the command says in words what changes in it.
        diff = [] if str(edit.path) in registries else list(_diff(edit, moved or edit))
        room = max(0, min(_MOST_LINES_OF_A_FILE, _MOST_LINES - len(lines)))
        if not whole and len(diff) > room + 1:
            diff = [*diff[:room], t("change.more_lines", count=len(diff) - room)]
        lines += (f"    {line if whole else shorten(line, _LONGEST_LINE)}" for line in diff)
    if not whole and len(edits) > _MOST_FILES:
        lines.append(t("change.more_files", count=len(edits) - _MOST_FILES))
    return "\n".join([*lines, *describe_choices(change.choices)])


def describe_choices(choices: list[Choice]) -> Iterator[str]:
    for choice in (each for each in choices if not each.is_merged):
        key = ("give_up" if choice.edits else "apart") + "_undone" * choice.is_undone
        yield t(f"change.{key}", path=one_line(short_path(choice.folder)))


def _without_parents(edits: list[Edit]) -> list[Edit]:
    """Leaves out the folders that only come or go with their files."""
    parents = {each.path.parent for each in edits}
    return [e for e in edits if e.path not in parents or (e.before and e.after)]


def _moves(edits: list[Edit]) -> dict[Edit, Edit]:
    """Pairs each removed file with an added one of the same content, or with its SKILL.md."""
    added: dict[Node | None, Edit] = {
        e.after: e for e in edits if e.after and e.after.data and not e.before
    }
    entries = {e.path.parent: e for e in added.values() if e.path.name == SKILL_FILE}
    moves = {}
    for edit in (e for e in edits if e.before and not e.after):
        is_entry = edit.path.name.lower() == SKILL_FILE.lower()
        folder = edit.path.parent if is_entry else edit.path.with_suffix("")
        if moved := added.pop(edit.before, None) or entries.pop(folder, None):
            moves[edit] = moved
    return moves


def _shown(edit: Edit) -> str:
    return one_line(short_path(edit.path)) + "/" * is_folder(edit.after or edit.before)


def _diff(old: Edit, new: Edit) -> Iterator[str]:
    if old.before and new.after and (old.before.kind, new.after.kind) == ("file", "link"):
        yield t("change.becomes_link", target=one_line(os.fsdecode(new.after.data)))
        return
    for diff in compare(_content(old.before), _content(new.after)):
        yield from (f"({note})" for note in diff.notes)
        yield from (line[0] + line[1:].expandtabs(4) for line in diff.lines)


def _content(node: Node | None) -> Content:
    if not node or is_folder(node):
        return Content()
    return Content(
        {"": File(digest_of_bytes(node.data), node.mode, node.data, node.kind == "link")}
    )
