"""A home's evaluations while no daemon runs."""

import time

from ....handlers.base.errors import MissingFileError, WardenError
from ....handlers.base.tail import Tail
from ....handlers.catalog.homes import Home
from ....handlers.catalog.skills import Library
from ....handlers.changes.copies import drift_concern, promoted_in
from ....handlers.feedback.evaluation import Evaluation, concern_of, evaluate, losses_concern
from ....handlers.feedback.events import BrokenLines, Event, parse_lines, read_events
from ....handlers.feedback.pairing import find_unpaired
from ....handlers.feedback.registry import Registry, read_settled_registry
from ....handlers.feedback.spellings import Spellings
from ....handlers.feedback.withdrawals import withdrawn_keys
from ....handlers.messages import message
from ....handlers.notify.notice import Concern, trouble
from ...services.health import is_gone
from ...store.checks import CheckRecords, key_of
from ...store.events import EventTable
from ...store.feedback import FeedbackRecords


def evaluate_offline(
    records: FeedbackRecords, library: Library, home: Home
) -> tuple[dict[str, Evaluation], BrokenLines, list[Concern]]:
    """The home's evaluations and broken lines, and the concerns that the lane would raise."""
    try:
        registry = _registry_of(home)
        evaluations, broken = _current_evaluations(records, library, home, registry)
    except WardenError as error:
        in_log = error.message.values.get("path") in (str(home.log), str(home.archive))
        fault = "daemon.log_unreadable" if in_log else "daemon.registry_unreadable"
        title = message(fault, home=home.label)
        return {}, BrokenLines(), [trouble(title, error.message, str(home.path))]
    concerns = [
        concern
        for each in evaluations.values()
        if (concern := concern_of(each, home, library))
        and not _is_blocked(records, library, home, each)
        and not is_gone(records.database, library, each)
    ]
    promoted = promoted_in(library, home, registry)
    concerns += filter(None, (drift_concern(library, each) for each in promoted))
    if lost := {n: each.lost_verdicts for n, each in evaluations.items() if each.lost_verdicts}:
        concerns.append(losses_concern(home, lost))
    return evaluations, broken, concerns


def _is_blocked(
    records: FeedbackRecords, library: Library, home: Home, evaluation: Evaluation
) -> bool:
    """Whether its last check found what `promote` would refuse."""
    if evaluation.recommendation != "promote":
        return False
    checks = CheckRecords(records.database)
    folders = library.direct_folders(home, evaluation.origin)
    stored = filter(None, (checks.folders.get(*key_of(folder)) for folder in folders[:1]))
    return any(finding.is_serious for each in stored for finding in each.checked.findings)


def _registry_of(home: Home) -> Registry:
    try:
        return read_settled_registry(home.registry)
    except MissingFileError:
        return Registry(home.registry, [], {})


def _current_evaluations(
    records: FeedbackRecords, library: Library, home: Home, registry: Registry
) -> tuple[dict[str, Evaluation], BrokenLines]:
    """What the daemon stored, with the skills that changed since evaluated again."""
    scope, now = str(home.path), time.time()
    positions = registry.positions()
    if appended := _appended_events(records, home, Spellings(positions)):
        unread, broken = appended
        known = records.registry_entries.within(scope)
        stale = {
            *unread,
            *records.awaiting_registry.names(scope),
            *(known.keys() - positions.keys()),
        }
        stale |= {n for n, at in positions.items() if known.get(n) != registry.raw_entries[at]}
        evaluations = records.evaluations.within(scope)
    else:
        unread, broken = read_events(home, positions)
        stale, evaluations = {*unread, *positions}, {}
    for name in stale:
        evaluations.pop(name, None)
        in_registry = name in positions
        entry = (
            registry.entry_at(positions[name]) if in_registry else library.unregistered(home, name)
        )
        if entry:
            stored = EventTable(records.database, scope).of(name) if appended else []
            events = list({each.key: each for each in (*stored, *unread.get(name, ()))}.values())
            evaluations[name] = evaluate(
                home, entry, events, find_unpaired(entry, events, now), now
            )
    return evaluations, broken


def _appended_events(
    records: FeedbackRecords, home: Home, spellings: Spellings
) -> tuple[dict[str, list[Event]], BrokenLines] | None:
    """The events that the daemon has not read. None if what it stored cannot be built on."""
    position = records.log_positions.get(str(home.path))
    if position is None or not position.can_read_on(home):
        return None
    if position.is_misfiled(EventTable(records.database, str(home.path)).stamps(), spellings):
        return None
    events: dict[str, list[Event]] = {}
    withdrawn = withdrawn_keys(home)
    with Tail(home.log, position.cursor) as tail:
        if tail.rewritten:
            return None
        for item in parse_lines(home.log, tail.lines()):
            if not isinstance(item, Event):
                position.broken.add(item)
            elif item.key not in withdrawn:
                events.setdefault(spellings.meant_by(item.skill), []).append(item)
    return events, position.broken
