"""Keeps the concerns about failing scripts and missed triggers in step with the uses."""

import asyncio
import time
from pathlib import Path

from ....handlers.agents.transcripts.use import Use
from ....handlers.notify.notice import Concern
from ....handlers.usage.alerts import (
    RECENT_SECONDS,
    failing_uses,
    last_edit,
    missed_concern,
    script_concern,
)
from ...attention.concerns import Announce
from ...store.alerts import FAILING_SCRIPT, MISSED_TRIGGERS, AlertRecords
from ...store.checks import StoredCatalog
from ...store.concerns import ConcernKey
from ...store.feedback import FeedbackRecords
from ...store.usage import UsageRecords
from ..checks.lane import CheckLane
from ..context import Context
from ..lane import Lane
from ..usage.lane import UsageLane


class AlertLane(Lane):
    follows = (UsageLane, CheckLane)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = AlertRecords(context.database)
        self._usage = UsageRecords(context.database)
        self._version: object = None

    def configure(self) -> None:
        self._version = None
        self.wake()

    def rescan(self, *, thorough: bool) -> None:
        if thorough:
            self.configure()

    async def step(self) -> None:
        if self._version == self.context.database.version:
            return
        self._version = self.context.database.version
        since, attention = time.time() - RECENT_SECONDS, self.context.attention
        folders = self._records.suspect_folders(since) if self.context.config.usage.enabled else []
        failing, passed_over = [], []
        for folder in folders:
            if (edited_at := await asyncio.to_thread(last_edit, Path(folder))) is None:
                continue
            uses = self._usage.uses(Path(folder))
            if (failed := failing_uses(uses, edited_at)) and failed[-1].time >= since:
                failing.append(folder)
                self._raise_failing(failed)
            if missed := [use for use in uses if use.missed and use.time > max(since, edited_at)]:
                passed_over.append(folder)
                concern = missed_concern(*self._name_and_home(missed[-1]), missed)
                self._keep(MISSED_TRIGGERS.key(folder), concern)
        attention.keep_only(FAILING_SCRIPT, failing)
        attention.keep_only(MISSED_TRIGGERS, passed_over)
        for folder in set(self._records.announced.names()).difference(failing):
            self._records.announced.delete(name=folder)

    def _raise_failing(self, failed: list[Use]) -> None:
        """It is announced once, at the first failure that is not from the backfill."""
        last, announced = failed[-1], self._records.announced
        concern = script_concern(*self._name_and_home(last), failed)
        self._keep(FAILING_SCRIPT.key(last.folder), concern)
        is_live = last in self._usage.uses(Path(last.folder), since=last.time, live_only=True)
        if is_live and not announced.has(name=last.folder):
            with self.context.database.transaction():
                announced.put(True, name=last.folder)
                self.context.attention.notify(concern)

    def _keep(self, key: ConcernKey, concern: Concern) -> None:
        if self.context.attention.concerns.get(key) != concern:
            self.context.attention.raise_concern(key, concern, Announce.NEVER)

    def _name_and_home(self, use: Use) -> tuple[str, str]:
        """As `snooze` knows the skill, so that it silences these concerns too."""
        database, library = self.context.database, self.context.library
        skill = StoredCatalog(database).by_path.get(name=use.folder)
        name, folder = (skill.name, skill.folder) if skill else (use.name, Path(use.folder))
        if skill and skill.places[0].home:
            return name, str(skill.places[0].home)
        entries = FeedbackRecords(database).registry_entries
        homes = [home for home in library.homes if entries.has(str(home.path), name)]
        return name, str((homes[0] if homes else library.home_for(folder.parent)).path)
