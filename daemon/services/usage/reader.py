"""Compares every transcript with its cursor, and reads what is new."""

import threading
import time
from collections import defaultdict
from itertools import groupby

from ....handlers.base.files import MB
from ....handlers.usage.sources import (
    counted_by_agents,
    list_transcripts,
    projects_with_skills,
    sources_in,
)
from ....handlers.usage.tail import TranscriptChunk, modified_at, read_chunk
from ...config.settings import Config
from ...store.database import Database
from ...store.instance import running_daemon
from ...store.state import reading
from ...store.usage import Backlog, Batch, Offers, UsageRecords
from .writer import UsageWriter

# A batch is stored before the next is read, which bounds memory and what a kill undoes.
BATCH_SECONDS = 10
BATCH_ITEMS = 10_000
CHUNK_BYTES = 8 * MB
RECENT_FILES = 100

# An agent, and names that it offered together.
_Offered = tuple[str, tuple[str, ...]]


def catch_up(config: Config, database: Database) -> None:
    """Reads and stores, for a command, the uses that no daemon has stored yet."""
    if not config.usage.enabled:
        return
    homes, progress = config.library().homes, UsageRecords(database).progress()
    UsageWriter(database).store_counted(counted_by_agents(homes))
    roots = {str(each.root) for each in sources_in(homes) if each.exists()}
    is_behind = progress.has_links or progress.rereading or roots.difference(progress.backfilled)
    if not roots or (not is_behind and running_daemon(config.state_dir)):
        return
    backlog = None
    while backlog is None or backlog.files:
        batch = _read_batch(threading.Event(), config, UsageRecords(database), backlog)
        backlog = batch.backlog
        for _ in UsageWriter(database).store_batch(batch, config):
            pass


def read_batch(cancel: threading.Event, config: Config, backlog: Backlog | None) -> Batch:
    """Goes on with the backlog that the last batch left, or else finds out what is unread."""
    with reading(config.state_dir) as database:
        batch = _read_batch(cancel, config, UsageRecords(database), backlog)
    batch.counted = [] if backlog else counted_by_agents(config.library().homes)
    return batch


def _read_batch(
    cancel: threading.Event, config: Config, records: UsageRecords, backlog: Backlog | None
) -> Batch:
    batch = Batch(backlog or _find_backlog(records, config))
    files, give_up = batch.backlog.files, time.monotonic() + BATCH_SECONDS
    cursors, items, forgotten_at = {}, 0, records.progress().forgotten_at
    offers: dict[_Offered, list[float]] = defaultdict(list)
    while files and items < BATCH_ITEMS and time.monotonic() < give_up and not cancel.is_set():
        agent, file = files[-1]
        chunk = read_chunk(agent, file, cursors.get(file) or records.cursor(file), CHUNK_BYTES)
        if chunk is None or chunk.after.stamp or chunk.after.modified <= forgotten_at:
            files.pop()
        if chunk:
            cursors = {file: chunk.after}
            items += 2 + len(chunk.observed.uses) + len(chunk.observed.touches)
            _take_offers(chunk, offers)
            batch.chunks.append(chunk)
    batch.offers = _merged(offers)
    batch.backlog.folders |= {each.after.project for each in batch.chunks if each.after.project}
    if not files:
        batch.projects = projects_with_skills(batch.backlog.folders, config.library().homes)
    return batch


def _take_offers(chunk: TranscriptChunk, offers: dict[_Offered, list[float]]) -> None:
    offered = chunk.observed.offered
    for times, group in groupby(offered, offered.__getitem__):
        offers[chunk.agent, tuple(group)] += times
    offered.clear()


def _merged(offers: dict[_Offered, list[float]]) -> Offers:
    merged: Offers = {}
    for (agent, names), times in offers.items():
        span = min(times), max(times)
        for name in names:
            first, last = merged.get((agent, name), span)
            merged[agent, name] = min(first, span[0]), max(last, span[1])
    return merged


def _find_backlog(records: UsageRecords, config: Config) -> Backlog:
    backlog = Backlog(sources_in(config.library().homes))
    stamps = {}
    for agent in {source.agent for source in backlog.sources}:
        for file, cursor in records.cursors(agent):
            stamps[file] = None if cursor.unreadable else cursor.stamp
            backlog.folders |= {cursor.project} if cursor.project else set()
    forgotten_at = records.progress().forgotten_at
    unread: dict[tuple[str, str], float] = {}
    for source in backlog.sources:
        listing = list_transcripts(source)
        found = listing.stamps
        for file, stamp in found.items():
            if stamps.pop(file, None) != stamp and modified_at(stamp) > forgotten_at:
                unread[source.agent, file] = modified_at(stamp)
        if listing.unlistable:
            backlog.unlistable[source.agent] = listing.unlistable[0]
        backlog.has_links |= listing.has_links
        if listing.is_wide:
            by_time = sorted(found, key=lambda file: modified_at(found[file]))
            backlog.wide[source.root] = by_time[-RECENT_FILES:]
    backlog.files = sorted(unread, key=unread.__getitem__)
    backlog.gone = list(stamps)
    return backlog
