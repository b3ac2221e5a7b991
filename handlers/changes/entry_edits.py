"""Edits registry entries as part of a change, so that undoing it keeps the verdicts given since."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

from ..base.errors import WardenError
from ..base.files import PRIVATE_FILE, real_path
from ..catalog.homes import Home
from ..feedback.registry import parse_registry
from ..feedback.rules import has_reached_threshold
from .change import Change, EntryEdit
from .registry_edit import RegistryEdit, as_entry, new_registry

_HISTORY, _PENDING = "feedback_history", "pending_refinement"


@contextmanager
def planning_entry(
    change: Change, home: Home, blank: dict[str, Any], heirs: dict[str, str] | None = None
) -> Iterator[dict[str, Any]]:
    """Yields the entry to edit, which starts as `blank` if the registry has none of that name."""
    content = change.read(home.registry)
    registry = (
        RegistryEdit(new_registry(home)) if content is None else _open(home.registry, content)
    )
    entry = registry.entry(blank["name"]) or registry.add(blank)
    before = deepcopy(entry)
    yield entry
    if entry != before:
        change.write(home.registry, registry.encoded(), mode=None if content else PRIVATE_FILE)
        change.entries.append(EntryEdit(str(real_path(home.registry)), before, entry, heirs or {}))


def revert_entries(change: Change, path: Path, edits: Sequence[EntryEdit]) -> bool:
    """Plans to take the edits out of a registry. Returns False if later ones stand in the way."""
    try:
        registry = _open(path, change.read(path) or b"")
        for edit in reversed(edits):
            entry = registry.entry(edit.after["name"].strip())
            if entry is None:
                return False
            earlier = deepcopy(entry)
            if not _revert_entry(entry, edit):
                return False
            if entry != earlier:
                change.entries.append(EntryEdit(str(path), earlier, entry))
                change.write(path, registry.encoded())
    except WardenError:
        return False
    return True


def _open(path: Path, content: bytes) -> RegistryEdit:
    return RegistryEdit(parse_registry(path, content.removeprefix(BOM_UTF8)))


def _revert_entry(entry: dict[str, Any], edit: EntryEdit) -> bool:
    if not _revert_keys(entry, edit.before, edit.after):
        return False
    pairs = zip(edit.before.get(_HISTORY) or [], edit.after.get(_HISTORY) or [], strict=False)
    changed = [(before, after) for before, after in pairs if before != after]
    for verdict in entry.get(_HISTORY) or []:
        for before, after in changed:
            if verdict == after:
                _revert_keys(verdict, before, after)
        if heir := edit.heirs.get(verdict.get("skill_id")):
            verdict["skill_id"] = heir
    if changed or has_reached_threshold(as_entry(entry)):
        entry[_PENDING] = has_reached_threshold(as_entry(entry))
    return True


def _revert_keys(now: dict[str, Any], before: dict[str, Any], after: dict[str, Any]) -> bool:
    for key in (before.keys() | after.keys()) - {_HISTORY, _PENDING}:
        old, new = before.get(key, ...), after.get(key, ...)
        if old == new or now.get(key, ...) == old:
            continue
        if now.get(key, ...) != new:
            return False
        if key in before:
            now[key] = old
        else:
            del now[key]
    return True
