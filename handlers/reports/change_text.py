"""Shows a planned change as a diff, with secrets masked."""

from collections.abc import Iterator

from ..base.text import one_line, short_path, shorten
from ..changes.change import Change, Edit, Node, is_folder
from ..messages import t
from ..skills.content import digest_of_bytes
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
            continue
        verb = "add" if not edit.before else "change" if edit.after else "remove"
        lines.append(t(f"change.{verb}", path=_shown(edit)))
        # A registry is rewritten whole, and the command says in words what changes in it.
        diff = [] if str(edit.path) in registries else list(_diff(edit))
        room = max(0, min(_MOST_LINES_OF_A_FILE, _MOST_LINES - len(lines)))
        if not whole and len(diff) > room + 1:
            diff = [*diff[:room], t("change.more_lines", count=len(diff) - room)]
        lines += (f"    {line if whole else shorten(line, _LONGEST_LINE)}" for line in diff)
    if not whole and len(edits) > _MOST_FILES:
        lines.append(t("change.more_files", count=len(edits) - _MOST_FILES))
    return "\n".join(lines)


def _without_parents(edits: list[Edit]) -> list[Edit]:
    """Leaves out the folders that only come or go with their files."""
    parents = {each.path.parent for each in edits}
    return [e for e in edits if e.path not in parents or (e.before and e.after)]


def _moves(edits: list[Edit]) -> dict[Edit, Edit]:
    """Pairs each removed file with an added one that has the same content."""
    added = {e.after: e for e in edits if e.after and e.after.data and not e.before}
    removed = (e for e in edits if e.before and not e.after)
    return {e: added.pop(e.before) for e in removed if e.before and e.before in added}


def _shown(edit: Edit) -> str:
    return one_line(short_path(edit.path)) + "/" * is_folder(edit.after or edit.before)


def _diff(edit: Edit) -> Iterator[str]:
    for diff in compare(_content(edit.before), _content(edit.after)):
        yield from (f"({note})" for note in diff.notes)
        yield from (line[0] + line[1:].expandtabs(4) for line in diff.lines)


def _content(node: Node | None) -> Content:
    if not node or is_folder(node):
        return Content()
    return Content(
        {"": File(digest_of_bytes(node.data), node.mode, node.data, node.kind == "link")}
    )
