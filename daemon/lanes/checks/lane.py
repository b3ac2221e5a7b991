"""Has the worker rebuild the catalog and check what changed, and files what it finds."""

import asyncio
import time
from pathlib import Path

from msgspec import structs

from ....handlers.base.text import short_path
from ....handlers.checks.concerns import check_concern, tally
from ....handlers.messages import message
from ....handlers.notify.notice import Concern, summarise
from ....handlers.skills.folders import listing_error, subfolders
from ...attention.concerns import Announce
from ...loop.logs import log
from ...loop.worker import in_worker
from ...services.publishing import about_skill, publish_names, publish_skill
from ...services.skill_reports import SkillReports
from ...store.checks import (
    FINDINGS,
    SETTINGS_FAULTS,
    UNLISTABLE,
    Change,
    CheckRecords,
    Inspection,
    key_of,
)
from ...store.concerns import ConcernKey
from ..context import Context
from ..lane import Lane
from .drift import file_drifts
from .watching import CatalogWatch


class CheckLane(Lane):
    trouble = ConcernKey("checks"), message("check.failed")
    longest_debounce = 10.0

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = CheckRecords(context.database)
        self._watch = CatalogWatch(self)
        self._unseen_roots: set[Path] = set()
        self._unlistable: list[Path] = []
        self._news_put_off = False

    @property
    def holds_summary(self) -> bool:
        return bool(self._unseen_roots) and self.busy

    def configure(self) -> None:
        roots = self.context.library.roots()
        seen = set(map(Path, self._records.roots_seen.names()))
        for gone in seen.difference(roots):
            self._records.roots_seen.delete(name=str(gone))
        self._unseen_roots = set(roots) - seen
        # Whatever comes to an empty root later is news, and no first sight.
        self._mark_seen({root for root in self._unseen_roots if not subfolders(root)})
        self._watch.follow(roots, [])
        self.wake()

    def rescan(self, *, thorough: bool) -> None:
        if thorough or not all(map(listing_error, self._unlistable)):
            self.wake()

    def prune(self, oldest: float) -> None:
        for key, record in self._records.departed_folders.everything().items():
            if record.checked_at < oldest:
                self._records.departed_folders.delete(*key)

    async def step(self) -> None:
        config, unseen = self.context.config, set(self._unseen_roots)
        self._watch.disturbed = False
        found: Inspection = await in_worker("lanes.checks.jobs:inspect_library", config)
        if config != self.context.config:
            return
        self._watch.follow(found.trees, found.settings)
        with self.context.database.transaction():
            self._report_unreadable(found)
            if self._records.catalog.budgets.get() != found.budgets:
                self._records.catalog.budgets.put(found.budgets)
        file_drifts(self.context.attention, found.drifts)
        # One at a time, so that a thousand of them hold up no verdict.
        for folder in found.departed:
            self._remove(folder, found)
            await asyncio.sleep(0)
        news = []
        for change in found.changes:
            if change.new_findings and not self._is_first_sight(change, found):
                news.append(change)
            else:
                self._file(change, Announce.IN_SUMMARY if change.new_findings else Announce.NEVER)
            await asyncio.sleep(0)
        # What was read in the middle of a change may be half of it, so the next step reads it
        # again. That happens only once, or steady edits would keep it untold.
        self._news_put_off = bool(news) and self._watch.disturbed and not self._news_put_off
        if not self._news_put_off:
            self._announce(news)
        await self._store_agents(found.present)
        self._mark_seen(unseen)

    async def _store_agents(self, present: list[str]) -> None:
        """Health depends on them, and no skill counts as gone before they are first stored."""
        context, stored = self.context, self._records.catalog.present
        if stored.get() == present:
            return
        reports = SkillReports(context.database, context.library)
        with context.database.transaction():
            stored.put(present)
        for home, name in reports.all_keys():
            with context.database.transaction():
                publish_skill(context, home, name)
            await asyncio.sleep(0)

    def _is_first_sight(self, change: Change, found: Inspection) -> bool:
        """Whether the skill was there before the daemon watched its place."""
        if not change.is_new:
            return False
        folder = change.skill.folder
        if folder.parent in self.context.library.roots():
            return folder.parent in self._unseen_roots
        return bool(self._unseen_roots) or found.is_first

    def _report_unreadable(self, found: Inspection) -> None:
        attention = self.context.attention
        self._unlistable = list(found.unlistable)
        attention.keep_only(UNLISTABLE, found.unlistable)
        for root, cause in found.unlistable.items():
            title = message("check.unlistable", path=short_path(root))
            attention.raise_trouble(UNLISTABLE.key(root), title, cause)
        attention.keep_only(SETTINGS_FAULTS, found.settings_faults)
        for path, cause in found.settings_faults.items():
            title = message("check.unlistable", path=short_path(path))
            attention.raise_trouble(SETTINGS_FAULTS.key(path), title, cause)

    def _announce(self, news: list[Change]) -> None:
        with self.context.database.transaction():
            concerns = list(filter(None, (self._file(each, Announce.NEVER) for each in news)))
            if concerns:
                told = summarise(concerns) if len(concerns) > 1 else concerns[0]
                self.context.attention.notify(told)

    def _file(self, change: Change, when: Announce) -> Concern | None:
        context, skill, checked = self.context, change.skill, change.record.checked
        concern = check_concern(checked, change.new_findings)
        with context.database.transaction():
            former = self._records.catalog.put(skill)
            self._records.folders.put(change.record, *key_of(skill.folder))
            self._records.departed_folders.delete(*key_of(skill.folder))
            if concern:
                concern = about_skill(context, skill, concern)
                context.attention.raise_concern(FINDINGS.key(skill.folder), concern, when)
            else:
                context.attention.clear(FINDINGS.key(skill.folder))
            publish_names(context, [*skill.names, *(former.names if former else ())])
        found = str(tally(checked.findings))
        routine = change.is_new and not concern
        log.info("checked", skill=skill.name, path=str(skill.folder), found=found, routine=routine)
        return concern

    def _remove(self, folder: Path, found: Inspection) -> None:
        """Its record is set aside, as the folder may come back with a switch of git branch."""
        records, key = self._records, key_of(folder)
        with self.context.database.transaction():
            if record := records.folders.get(*key):
                records.departed_folders.put(structs.replace(record, checked_at=time.time()), *key)
            records.folders.delete(*key)
            skill = found.departed[folder]
            if skill:
                records.catalog.delete(skill)
            self.context.attention.clear(FINDINGS.key(folder))
            publish_names(self.context, skill.names if skill else [folder.name])

    def _mark_seen(self, roots: set[Path]) -> None:
        with self.context.database.transaction():
            for root in roots:
                self._records.roots_seen.put(True, name=str(root))
        self._unseen_roots -= roots
