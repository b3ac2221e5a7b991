"""Has the worker read the transcripts' history, and follows their growth itself."""

import asyncio
import time
from pathlib import Path

from ....handlers.agents.transcripts.use import TranscriptDatabase, Use
from ....handlers.base.errors import WardenError
from ....handlers.base.files import MB, signature
from ....handlers.messages import message
from ....handlers.usage.backfill_notice import backfill_concern
from ....handlers.usage.sources import COMPRESSED, database_of, projects_with_skills, sources_in
from ....handlers.usage.tail import TranscriptChunk, read_chunk
from ...config.projects import remember_projects
from ...loop.logs import log
from ...loop.worker import in_worker
from ...services.usage.reader import read_batch
from ...services.usage.writer import UsageWriter
from ...store.concerns import ConcernKey
from ...store.usage import Backlog, Batch
from ..context import Context
from ..lane import Lane, Step
from .watch import TranscriptWatch

# A busy conversation is read this often, however often it is written.
GATHER_SECONDS = 1.0
# Starting a worker costs more than reading this much. It is read a millisecond's worth at a time.
TAIL_BYTES = 16 * MB
TAIL_CHUNK_BYTES = MB // 4
# How often all files are compared when not every folder can be watched.
PARTIAL_WATCH_SECONDS = 300
REST_AFTER_FAILURE_SECONDS = 5


class UsageLane(Lane):
    trouble = ConcernKey("usage"), message("usage.failed")
    announces = Step.TRANSCRIPTS_READ
    # A long history takes minutes, and the pages are of use without it.
    awaited_for = 5

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._writer = UsageWriter(context.database)
        self._watch = TranscriptWatch(context, lambda: self.wake_within(GATHER_SECONDS))
        self._settings: object = None
        self._swept_at = 0.0
        self._has_links = False
        # By database file: where the last look for written conversations ended.
        self._marks: dict[str, object] = {}

    def configure(self) -> None:
        settings = self.context.config.usage.enabled, self.context.library.homes
        if settings != self._settings:
            self._settings = settings
            self._watch.follow([], {})
            self._sweep_soon()

    def rescan(self, *, thorough: bool) -> None:
        is_long_ago = time.monotonic() - self._swept_at > PARTIAL_WATCH_SECONDS
        if thorough or (is_long_ago and (self._watch.is_partial or self._has_links)):
            self._sweep_soon()

    async def step(self) -> None:
        await self._tail()
        if not (self._watch.is_stale and self.context.config.usage.enabled):
            return
        sweep = asyncio.create_task(self._sweep())
        try:
            # What is written meanwhile does not wait for years of history.
            while not sweep.done():
                await asyncio.wait([sweep], timeout=GATHER_SECONDS)
                await self._tail()
        finally:
            sweep.cancel()
            await asyncio.wait([sweep])
        if isinstance(sweep.exception(), WardenError):
            self._watch.is_stale = True
            self.debounce(REST_AFTER_FAILURE_SECONDS)
        sweep.result()

    def _sweep_soon(self) -> None:
        self._watch.is_stale = True
        self.wake()

    async def _sweep(self) -> None:
        config, settings = self.context.config, self._settings
        self._watch.is_stale, self._swept_at = False, time.monotonic()
        sources = sources_in(self.context.library.homes)
        backlog, size = None, 0
        while backlog is None or backlog.files:
            batch = Batch(Backlog(sources))
            if any(source.exists() for source in sources):
                batch = await in_worker(read_batch, config, backlog)
            if settings != self._settings:
                return
            if backlog is None:
                self._watch.follow(sources, batch.backlog.wide)
                self._has_links = batch.backlog.has_links
            backlog, size = batch.backlog, size + sum(each.size for each in batch.chunks)
            for new in self._writer.store_batch(batch, config):
                self._log_uses(new)
                await asyncio.sleep(0)
        self._send_summary()
        log.info("transcripts_read", bytes=size, routine=True)

    async def _tail(self) -> None:
        allowance = TAIL_BYTES
        written, self._watch.written = self._watch.written, {}
        for file, source in written.items():
            if database := database_of(source.agent):
                await self._follow_database(source.agent, file, database)
            elif source.is_transcript(file):
                allowance -= await self._follow(source.agent, file, allowance)

    async def _follow(self, agent: str, file: str, allowance: int) -> int:
        """Reads new lines within the allowance, and returns the number of bytes read."""
        size = 0
        while self.context.config.usage.enabled and (status := signature(Path(file))):
            cursor = self._writer.records.cursor(file)
            unread = status[1] - (cursor.offset if cursor and cursor.inode == status[0] else 0)
            if size + max(unread, 0) > allowance or file.endswith(COMPRESSED):
                self._sweep_soon()
                break
            if not (chunk := read_chunk(agent, file, cursor, TAIL_CHUNK_BYTES)):
                break
            self._store(chunk)
            size += chunk.size
            await asyncio.sleep(0)
            if chunk.after.stamp or chunk.after.modified <= self._forgotten_at():
                break
        return size

    async def _follow_database(self, agent: str, file: str, database: TranscriptDatabase) -> None:
        if not (self.context.config.usage.enabled and Path(file).exists()):
            return
        written, self._marks[file] = database.written_since(Path(file), self._marks.get(file))
        if written is None:
            self._sweep_soon()
        for path in (f"{file}/{conversation}" for conversation in written or ()):
            if chunk := read_chunk(agent, path, self._writer.records.cursor(path), TAIL_BYTES):
                self._store(chunk)
            await asyncio.sleep(0)

    def _store(self, chunk: TranscriptChunk) -> None:
        self._log_uses(self._writer.store([chunk]))
        cursor, project = chunk.before, chunk.after.project
        if project and (not cursor or project != cursor.project or chunk.observed.uses):
            projects = projects_with_skills([project], self.context.library.homes)
            remember_projects(self.context.config.state_dir, projects)

    def _forgotten_at(self) -> float:
        return self._writer.records.progress().forgotten_at

    def _log_uses(self, uses: list[Use]) -> None:
        for use in uses:
            log.info("used", skill=use.name, agent=use.agent, started_by=use.started_by)

    def _send_summary(self) -> None:
        records = self._writer.records
        if not records.progress().summary_due:
            return
        with self.context.database.transaction():
            self._writer.change_progress(summary_due=False)
            coverage = records.coverage(self.context.config)
            if summary := backfill_concern(records.counts(), coverage):
                self.context.attention.notify(summary)
