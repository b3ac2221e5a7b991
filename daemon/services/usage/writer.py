"""Stores what was read from transcripts. The daemon and commands may do so at the same time."""

import os
import time
from collections.abc import Iterable, Iterator

from msgspec import json, structs

from ....handlers.agents.transcripts.use import ScriptRun, Use, reconcile
from ....handlers.catalog.catalog import SkillId
from ....handlers.usage.tail import TranscriptChunk
from ...config.projects import remember_projects
from ...config.settings import Config
from ...store.collection import encode
from ...store.database import Database
from ...store.questions import QuestionRecords
from ...store.skills import SkillRecords
from ...store.touches import TouchRecords
from ...store.usage import Batch, Offers, Progress, UsageRecords, decode_use

_CHUNKS_AT_ONCE = 8
_RUNS_KEPT = 200
_WIDEN = "DO UPDATE SET first = min(first, excluded.first), last = max(last, excluded.last)"


class UsageWriter:
    def __init__(self, database: Database) -> None:
        self.records = UsageRecords(database)
        self._skills = SkillRecords(database)
        self._touches = TouchRecords(database)
        self._database = database
        self._execute = database.execute

    def store(self, chunks: Iterable[TranscriptChunk]) -> list[Use]:
        """Commits each cursor together with its uses. Returns the new uses, if they are live."""
        with self._database.transaction():
            progress = self.records.progress()
            return [use for each in chunks for use in self._store(each, progress)]

    def store_batch(self, batch: Batch, config: Config) -> Iterator[list[Use]]:
        """Stores a batch in short transactions, and yields the new uses after each."""
        backlog = batch.backlog
        with self._database.bookkeeping():
            self._store_offers(batch.offers, self.records.progress().forgotten_at)
        self.store_counted(batch.counted)
        for start in range(0, len(batch.chunks), _CHUNKS_AT_ONCE):
            yield self.store(batch.chunks[start : start + _CHUNKS_AT_ONCE])
        if backlog.files:
            return
        remember_projects(config.state_dir, batch.projects)
        with self._database.bookkeeping():
            self._database.executemany("DELETE FROM transcripts WHERE path = ?", zip(backlog.gone))
        with self._database.transaction():
            progress = self.records.progress()
            roots = [str(source.root) for source in backlog.sources]
            new = [root for root in roots if root not in progress.backfilled]
            self.change_progress(
                backfilled=[*progress.backfilled, *new],
                summary_due=progress.summary_due or any(map(os.path.exists, new)),
                unlistable=backlog.unlistable,
                has_links=backlog.has_links,
                rereading=False,
            )

    def store_counted(self, counted: list[tuple[str, str, float]]) -> None:
        if counted:
            with self._database.transaction():
                self._touches.add_counted(counted, self.records.progress().forgotten_at)

    def change_progress(self, **changes: object) -> None:
        with self._database.transaction():
            progress = self.records.progress()
            changed = structs.replace(progress, **changes)
            if changed != progress:
                self.records.stored_progress.put(changed)

    def forget(self) -> None:
        """Deletes all usage, also from the database's free pages and its journal."""
        with self._database.transaction():
            for table in ("uses", "offers", "conversations", "transcripts"):
                self._execute(f"DELETE FROM {table}")
            settled = QuestionRecords(self._database).settled
            for kept in (settled, self._skills.failures_told, self.records.runs):
                for skill in kept.ids():
                    kept.put(skill, None)
            self._touches.forget()
            for topic in ("failing script", "corrections", "missed triggers"):
                self._execute("DELETE FROM concerns WHERE topic = ?", (topic,))
            self.change_progress(forgotten_at=time.time(), summary_due=False, unlistable={})
        self._execute("VACUUM")
        self._execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def start_over(self) -> None:
        """Has every transcript read again. The uses stay, since their transcripts may be gone."""
        self._execute("DELETE FROM transcripts")
        self.records.stored_progress.delete()

    def _store(self, chunk: TranscriptChunk, progress: Progress) -> list[Use]:
        agent, observed, oldest = chunk.agent, chunk.observed, progress.forgotten_at
        # Another process was quicker, or all was forgotten meanwhile.
        if self.records.cursor(chunk.file) != chunk.before or chunk.after.modified <= oldest:
            return []
        with self._database.bookkeeping():
            self._store_cursor(chunk)
            self._store_conversation(chunk, oldest)
            self._store_offers({(agent, n): times for n, times in observed.offered.items()}, oldest)
        if observed.touches:
            self._touches.add(observed.touches, self._skills.identities(), oldest)
        for run in observed.runs:
            if run.time > oldest:
                self._store_run(run)
        if chunk.rewritten:
            self._drop_places(chunk.file)
        live = any(chunk.file.startswith(f"{root}/") for root in progress.backfilled)
        uses = [use for use in observed.uses.values() if use.time > oldest]
        new = [use for use in uses if use.key not in observed.withdrawn and self._put(use, live)]
        for key in observed.withdrawn:
            query = "DELETE FROM uses WHERE agent = ? AND key = ? RETURNING skill"
            self._skills.mark_outdated(
                each for (each,) in self._execute(query, (agent, key)).fetchall()
            )
        return new if live else []

    def _store_run(self, run: ScriptRun) -> None:
        skill = self._skills.identities().resolve(run.folder, run.time)
        by_time = {each.time: each for each in (*(self.records.runs.get(skill) or ()), run)}
        self.records.runs.put(skill, [by_time[time] for time in sorted(by_time)[-_RUNS_KEPT:]])
        self._skills.mark_outdated([skill])

    def _store_cursor(self, chunk: TranscriptChunk) -> None:
        # Not masked: it holds no text, and its base64 looks enough like a token to be searched.
        body = json.encode(chunk.after)
        self._execute(
            "INSERT INTO transcripts VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET modified = excluded.modified, body = excluded.body",
            (chunk.file, chunk.agent, chunk.after.modified, body),
        )

    def _store_offers(self, offers: Offers, oldest: float) -> None:
        kept = ((key, first, last) for key, (first, last) in offers.items() if last > oldest)
        self._database.executemany(
            f"INSERT INTO offers VALUES (?, ?, ?, ?) ON CONFLICT {_WIDEN}",
            [(*key, max(first, oldest), last) for key, first, last in kept],
        )

    def _store_conversation(self, chunk: TranscriptChunk, oldest: float) -> None:
        cursor = chunk.after
        if cursor.conversation and chunk.size:
            self._execute(
                f"INSERT INTO conversations VALUES (?, ?, ?, ?) ON CONFLICT {_WIDEN}",
                (chunk.agent, cursor.conversation, max(chunk.began, oldest), cursor.modified),
            )

    def _put(self, use: Use, live: bool) -> bool:
        """Stores a use, and returns whether the use is new."""
        query = "SELECT body FROM uses WHERE agent = ? AND key = ?"
        row = self._execute(query, (use.agent, use.key)).fetchone()
        stored = decode_use(row[0]) if row else None
        use = reconcile(stored, use) if stored else use
        if use != stored:
            self._skills.mark_outdated([self._write(use, live)])
        return stored is None

    def _drop_places(self, file: str) -> None:
        """Forgets where the prompts and outputs lay in a file that has been rewritten."""
        for (body,) in self._execute("SELECT body FROM uses WHERE file = ?", (file,)).fetchall():
            use = structs.replace(decode_use(body), request=None, failure=None, correction=None)
            self._write(use, live=False)

    def _write(self, use: Use, live: bool) -> SkillId:
        """Stores a use and returns its skill. A use stored earlier keeps its `live` flag."""
        skill = self._skills.identities().resolve(use.folder, use.time)
        place = use.request or use.failure or use.correction
        file = place.file if place else None
        self._execute(
            "INSERT INTO uses VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " skill = excluded.skill, time = excluded.time, file = excluded.file,"
            " body = excluded.body",
            (use.agent, use.key, skill, use.time, live, file, encode(use)),
        )
        return skill
