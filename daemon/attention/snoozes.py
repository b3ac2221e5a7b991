"""Stores and reads snoozes. A snooze delays a popup and drops nothing."""

import time

from ...handlers.notify.notice import Concern
from ..store.attention import AttentionRecords
from ..store.concerns import ConcernTable
from ..store.database import Database


def snooze(database: Database, slot: str, hours: float) -> float:
    until = time.time() + hours * 3600
    AttentionRecords(database).snoozes.put(until, name=slot)
    return until


def snoozed_slots(database: Database) -> dict[str, float]:
    """Returns the time at which each current snooze ends, keyed by the popup's slot."""
    now, snoozes = time.time(), AttentionRecords(database).snoozes.within()
    return {slot: until for slot, until in snoozes.items() if until > now}


def concerns_awake(database: Database) -> list[Concern]:
    snoozed = snoozed_slots(database)
    return [
        each for each in ConcernTable(database).all() if not (each.is_quiet or each.slot in snoozed)
    ]
