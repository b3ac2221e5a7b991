"""Has the worker rebuild the catalog and check what changed, and stores what it finds."""

import asyncio
import time
from pathlib import Path

from ....handlers.catalog.catalog import SkillId
from ....handlers.checks.concerns import check_concern, tally
from ....handlers.checks.finding import Finding
from ....handlers.messages import message
from ....handlers.notify.notice import Concern, summarise_open
from ....handlers.skills.content import content_hash
from ....handlers.skills.folders import listing_error, subfolders
from ....handlers.snapshot.concerns import about
from ...loop.logs import log
from ...loop.worker import in_worker
from ...store.checks import SETTINGS_FAULTS, UNLISTABLE, CheckRecords
from ...store.concerns import ConcernKey
from ...store.skills import SkillRecords
from ..context import Context
from ..lane import MANY_SKILLS, Lane, Step
from .dependencies import DependencyWatch
from .jobs import Inspection, Recheck, inspect_library
from .watch import CatalogWatch

BREAK_MEMORY_SECONDS = 30 * 24 * 3600


class CheckLane(Lane):
    trouble = ConcernKey("checks"), message("check.failed")
    announces = Step.CHECKED
    awaited_for = 180
    longest_debounce = 10.0

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = CheckRecords(context.database)
        self._skills = SkillRecords(context.database)
        self._watch = CatalogWatch(self)
        self._dependencies = DependencyWatch(self, self._watch.changed)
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
        self._dependencies.compare()

    async def step(self) -> None:
        config, unseen = self.context.config, set(self._unseen_roots)
        self._watch.disturbed = False
        found = await in_worker(inspect_library, config)
        if config != self.context.config:
            return
        self._watch.follow(found.trees, found.files)
        self._dependencies.follow(found.dependencies)
        is_first, news = not self._records.catalog.names(), []
        with self.context.database.transaction():
            self._store_faults(found)
            self._store_agents(found)
            for skill in found.departed:
                self._records.catalog.delete(name=skill)
        is_bulk = is_first and bool(unseen) and len(found.rechecks) > MANY_SKILLS
        for recheck in found.rechecks:
            if recheck.new_findings and not self._is_first_sight(recheck, is_first):
                news.append(recheck)
            elif self._store(recheck, later=is_bulk):
                self.context.attention.plan_summary()
            # Yielding after each skill keeps a large library from holding up a verdict.
            await asyncio.sleep(0)
        # A skill that was read during an edit may be half written, so its news waits for the next
        # step. It waits only once, or steady edits would keep the news back for ever.
        self._news_put_off = bool(news) and self._watch.disturbed and not self._news_put_off
        with self.context.database.transaction():
            if not self._news_put_off and (concerns := list(filter(None, map(self._store, news)))):
                self.context.attention.notify(
                    summarise_open(concerns) if concerns[1:] else concerns[0]
                )
            self._mark_departed(found.departed)
            if self._records.surroundings.get() != found.surroundings:
                self._records.surroundings.put(found.surroundings)
        self._mark_seen(unseen)

    def _is_first_sight(self, recheck: Recheck, is_first_scan: bool) -> bool:
        """Returns whether the skill was there before the daemon watched its place."""
        if not recheck.is_new:
            return False
        root = recheck.skill.folder.parent
        if root in self.context.library.roots():
            return root in self._unseen_roots
        return bool(self._unseen_roots) or is_first_scan

    def _store_faults(self, found: Inspection) -> None:
        attention = self.context.attention
        self._unlistable = [Path(k.subject) for k in found.faults if k.topic == UNLISTABLE.name]
        for topic in (UNLISTABLE, SETTINGS_FAULTS):
            attention.keep_only(topic, (k.subject for k in found.faults if k.topic == topic.name))
        for key, concern in found.faults.items():
            attention.raise_trouble(key, concern.title, concern.reason)

    def _store_agents(self, found: Inspection) -> None:
        records = self._records
        if records.budgets.get() != found.budgets:
            records.budgets.put(found.budgets)
        if records.agents.get() != found.agents:
            records.agents.put(found.agents)
            # Health depends on the agents, and no skill counts as gone until they are stored.
            self._skills.mark_outdated(skill.id for skill in self.context.evidence().skills())

    def _store(self, recheck: Recheck, *, later: bool = False) -> Concern | None:
        """Stores a result, and returns the concern about its new findings, if it has any."""
        skill, checked = recheck.skill, recheck.record.checked
        with self.context.database.transaction():
            publisher = self.context.publisher()
            # A first scan has marked every skill that was known before.
            if not (later or self._records.catalog.has(name=skill.id)):
                self._skills.mark_outdated(publisher.evidence.related(skill.id))
            self._records.catalog.put(skill, name=skill.id)
            self._records.by_daemon.put(skill.id, recheck.record)
            self._records.remember({skill.id: recheck.record.resolved})
            repeats = self._repeats(skill.id, recheck.breaks)
            self._skills.mark_outdated([skill.id] if later else [])
            state = None if later else publisher.publish(skill.id)
        new = [each for each in recheck.new_findings if each not in repeats]
        concern = check_concern(checked, state.address if state else [checked.path], new)
        found, routine = str(tally(checked.findings)), recheck.is_new and not concern
        log.info("checked", skill=skill.name, path=str(skill.folder), found=found, routine=routine)
        if not (concern and new) or (state and not state.may_ask):
            return None
        return about(state, concern) if state else concern

    def _repeats(self, skill: SkillId, breaks: list[Finding]) -> list[Finding]:
        """Records the breaks, and returns those that were announced when they last occurred."""
        if not breaks:
            return []
        now, known = time.time(), self._records.breaks.get(skill) or {}
        known = {key: at for key, at in known.items() if at > now - BREAK_MEMORY_SECONDS}
        keys = {each: content_hash({each.code: each.message}) for each in breaks}
        self._records.breaks.put(skill, known | dict.fromkeys(keys.values(), now))
        return [each for each, key in keys.items() if key in known]

    def _mark_departed(self, departed: list[SkillId]) -> None:
        evidence = self.context.evidence()
        for skill in departed:
            self._skills.mark_outdated([skill, *evidence.related(skill)])

    def _mark_seen(self, roots: set[Path]) -> None:
        with self.context.database.transaction():
            for root in roots:
                self._records.roots_seen.put(True, name=str(root))
        self._unseen_roots -= roots
