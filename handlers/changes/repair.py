"""Puts back into a registry what its log still has."""

import json
import math
import shutil
import time
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..base.errors import MissingFileError, WardenError
from ..base.files import read_bytes, read_text
from ..base.times import format_time, parse_time
from ..catalog.catalog import Skill
from ..catalog.homes import Home
from ..catalog.library import Library
from ..feedback import rules
from ..feedback.account import unlocated_skill
from ..feedback.events import Event, read_events
from ..feedback.pairing import GRACE_SECONDS, event_behind, find_unpaired
from ..feedback.registry import (
    REGISTRY_LIMIT,
    WORKSPACE,
    Entry,
    InvalidRegistryError,
    Registry,
    parse_registry,
    read_settled_registry,
)
from ..feedback.verdicts import OK
from ..feedback.withdrawals import read_withdrawals
from ..messages import message
from .backups import backup_path
from .record import count_verdicts
from .registry_edit import RegistryEdit, as_entry, blank_entry, locked, new_registry
from .withdraw import remove_verdict

Basis = Literal["file", "last_good", "salvage", "log"]


@dataclass
class RegistryRepair:
    home: Home
    edit: RegistryEdit
    # What the repaired registry starts from.
    basis: Basis
    fault: str | None
    restored: dict[str, int] = field(default_factory=dict)
    # Withdrawn verdicts that an older copy of the registry has brought back.
    removed: dict[str, int] = field(default_factory=dict)
    # In the log, but neither registered nor on disk: most likely uninstalled.
    strangers: list[str] = field(default_factory=list)
    # A writer may yet bring a verdict to the registry itself.
    unsettled: bool = False

    @property
    def is_needed(self) -> bool:
        return bool(self.restored or self.removed or self.fault)


def plan_repair(library: Library, home: Home, last_good: Registry | None) -> RegistryRepair:
    """Works out what a repair would change, and writes nothing."""
    repair = _plan(library, home, last_good)
    if repair.unsettled:
        time.sleep(GRACE_SECONDS + 0.1)
        repair = _plan(library, home, last_good)
    return repair


def repair_registry(
    library: Library, home: Home, last_good: Registry | None
) -> tuple[RegistryRepair, Path | None]:
    """Repairs the registry under its lock. Returns what it did, and where the old file is."""
    with locked(home):
        repair = plan_repair(library, home, last_good)
        backup = None
        if repair.is_needed:
            if home.registry.exists():
                backup = backup_path(home, home.registry.name)
                shutil.copy2(home.registry, backup)
            repair.edit.save()
    return repair, backup


def _plan(library: Library, home: Home, last_good: Registry | None) -> RegistryRepair:
    repair = _start(home, last_good)
    events_by_skill, _ = read_events(home, repair.edit.names)
    _remove_withdrawn(repair, events_by_skill)
    now = time.time()
    for name, events in events_by_skill.items():
        stored = repair.edit.entry(name)
        skill = None if stored else _skill_called(library, home, name)
        if not (stored or skill or (repair.basis == "log" and repair.fault)):
            repair.strangers.append(name)
            continue
        entry = as_entry(stored) if stored else Entry(name, source_repo=WORKSPACE)
        unpaired = find_unpaired(entry, events, now)
        repair.unsettled |= bool(unpaired.on_the_way)
        if unpaired.lost:
            before_all = format_time(max(min(event.time for event in events) - 1, 0))
            fresh = blank_entry(home, skill or unlocated_skill(home, entry), before_all)
            _restore(stored or repair.edit.add(fresh), unpaired.lost)
            repair.restored[name] = len(unpaired.lost)
    return repair


def _skill_called(library: Library, home: Home, name: str) -> Skill | None:
    named = (skill for skill in library.catalog.skills if name in skill.names)
    return next((s for s in named if s.place_in(home.path).home in (None, home.path)), None)


def _remove_withdrawn(repair: RegistryRepair, events_by_skill: dict[str, list[Event]]) -> None:
    for withdrawal in read_withdrawals(repair.home):
        name = withdrawal.skill_name
        if not (entry := repair.edit.entry(name)):
            continue
        events = events_by_skill.get(name, [])
        for feedback in filter(withdrawal.is_of, as_entry(entry).history):
            # A twin that was recorded in the same instant still has an event of its own.
            if not event_behind(feedback, as_entry(entry), events):
                remove_verdict(entry, feedback, events)
                repair.removed[name] = repair.removed.get(name, 0) + 1


def _start(home: Home, last_good: Registry | None) -> RegistryRepair:
    last_good = last_good if last_good and last_good.raw_entries else None
    parsed = None
    try:
        parsed = read_settled_registry(home.registry)
        parsed.entries()
        return RegistryRepair(home, RegistryEdit(parsed), "file", None)
    except MissingFileError as error:
        if not (last_good and home.log.exists()):
            return RegistryRepair(home, RegistryEdit(new_registry(home)), "log", None)
        fault = str(error)
    except InvalidRegistryError as error:
        fault = error.cause
    if not last_good and (parsed or _is_whole_in_another_encoding(home)):
        # One wrong value is no reason to start again from nothing.
        raise WardenError(message("doctor.correct_by_hand", path=home.registry, cause=fault))
    # Newer than the last good copy, if the daemon was not running.
    if salvaged := _whole_start(home):
        return RegistryRepair(home, RegistryEdit(salvaged), "salvage", fault)
    basis = "last_good" if last_good else "log"
    return RegistryRepair(home, RegistryEdit(last_good or new_registry(home)), basis, fault)


def _is_whole_in_another_encoding(home: Home) -> bool:
    with suppress(WardenError, ValueError, RecursionError):
        content = read_bytes(home.registry, REGISTRY_LIMIT)
        text = content.decode(json.detect_encoding(content), errors="replace")
        return text.encode() != content.removeprefix(BOM_UTF8) and bool(json.loads(text))
    return False


def _whole_start(home: Home) -> Registry | None:
    """Returns the registry that a damaged file starts with, as overlapping writers leave it."""
    with suppress(WardenError, ValueError, RecursionError):
        text = read_text(home.registry, REGISTRY_LIMIT).lstrip()
        registry = parse_registry(
            home.registry, text[: json.JSONDecoder().raw_decode(text)[1]].encode()
        )
        return registry if registry.entries() else None
    return None


def _restore(entry: dict[str, Any], lost: list[Event]) -> None:
    """Inserts lost verdicts into the history under their log times, so that they pair again."""
    known = as_entry(entry).history
    times = [parse_time(feedback.timestamp) or -math.inf for feedback in known]
    # A refinement closed every problem before it, and would have closed this one.
    refined_until = max(
        (at for at, each in zip(times, known, strict=True) if each.refined), default=0
    )
    history = entry["feedback_history"] = entry.get("feedback_history") or []
    position = len(history)
    for event in reversed(lost):
        while position and times[position - 1] > event.time:
            position -= 1
        feedback = {
            "timestamp": format_time(event.time),
            "verdict": event.verdict,
            "note": event.note,
            "refined": event.verdict != OK and event.time < refined_until,
        }
        history.insert(
            position, feedback | ({"skill_id": event.skill_id} if event.skill_id else {})
        )
    updated = as_entry(entry)
    if any(event.verdict != OK for event in lost) and rules.has_reached_threshold(updated):
        entry["pending_refinement"] = True
    count_verdicts(entry, updated)
