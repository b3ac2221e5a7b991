"""Weighs the evidence about one skill's latest edit, and raises or clears its concern."""

import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import msgspec

from ....handlers.catalog.catalog import Skill
from ....handlers.feedback.registry import Feedback, decode_entry
from ....handlers.notify.notice import Concern
from ....handlers.versions.blame import blame_of
from ....handlers.versions.concerns import emptied_concern, worse_concern
from ....handlers.versions.timeline import Timeline
from ...attention.concerns import Announce
from ...services.health import owners
from ...services.publishing import about_skill, publish_names
from ...store.checks import CheckRecords, key_of
from ...store.feedback import FeedbackRecords
from ...store.suites import SuiteRecords
from ...store.triggers import TriggerRecords
from ...store.usage import UsageRecords
from ...store.versions import HARMFUL_EDIT, VersionRecords
from ..context import Context
from .observing import observe

# Older evidence is no longer worth anyone's attention.
RECENT_SECONDS = 30 * 86400


class Weigher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._database = database = context.database
        self._records = VersionRecords(database)
        self._checks = CheckRecords(database)
        self._feedback = FeedbackRecords(database)

    def stamp(self, path: str) -> int:
        """Differs when there is new evidence, and decodes little of it."""
        skill, database = self._checks.catalog.by_path.get(name=path), self._database
        evidence = (
            self._records.stamps.get(name=path),
            *map(bytes, self._entries(skill) if skill else ()),
            UsageRecords(database).stamp(Path(path)),
            repr(TriggerRecords(database).scores.get(name=path)),
            self._suite_times,
        )
        return hash(evidence)

    def weigh(self, path: str) -> None:
        context, key = self._context, HARMFUL_EDIT.key(path)
        skill = self._checks.catalog.by_path.get(name=path)
        timeline = self._records.timelines.get(name=path)
        if not (skill and timeline):
            context.attention.clear(key)
            return
        concern, occasion = self._concern(skill, timeline)
        concern = concern and about_skill(context, skill, concern)
        edit = timeline.last_edit()
        if concern and edit and edit.version != self._records.blamed.get(name=path):
            with self._database.transaction():
                self._records.blamed.put(edit.version, name=path)
        if concern == context.attention.concerns.get(key):
            return
        with self._database.transaction():
            if concern is None:
                context.attention.clear(key)
            else:
                is_news = self._records.told.get(name=path) != occasion and self._loads(skill)
                self._records.told.put(occasion, name=path)
                when = Announce.NOW if is_news else Announce.NEVER
                context.attention.raise_concern(key, concern, when)
            publish_names(context, skill.names)

    def _concern(self, skill: Skill, timeline: Timeline) -> tuple[Concern | None, str]:
        """Also returns what it is about, so that each such thing is told once."""
        is_unique = len(self._checks.catalog.named(skill.name)) == 1
        address = skill.name if is_unique else str(skill.path)
        oldest, latest = time.time() - RECENT_SECONDS, timeline.latest
        if (whole := latest.emptied_from) and latest.since > oldest:
            left_at = max(each.since for each in timeline.periods if not each.emptied_from)
            return emptied_concern(timeline, whole, address), f"emptied {left_at}"
        blame = blame_of(timeline, observe(self._database, timeline, self._verdicts(skill)))
        if blame and any(each.after.last_time > oldest for each in blame.declines):
            return worse_concern(timeline, blame, address), f"worse {blame.edit.since}"
        return None, ""

    def _loads(self, skill: Skill) -> bool:
        """If it does not, the check lane has told of this edit already."""
        record = self._checks.folders.get(*key_of(skill.folder))
        return not (record and any(each.stops_loading for each in record.checked.findings))

    def _verdicts(self, skill: Skill) -> list[Feedback]:
        entries = map(decode_entry, self._entries(skill))
        return [verdict for entry in entries for verdict in entry.history]

    def _entries(self, skill: Skill) -> Iterator[msgspec.Raw]:
        for key in (
            (str(h.path), name) for h in self._context.library.homes for name in skill.names
        ):
            evaluation = self._feedback.evaluations.get(*key)
            if evaluation and skill in owners(evaluation, self._checks.catalog.named(key[1])):
                yield from filter(None, [self._feedback.registry_entries.get(*key)])

    @cached_property
    def _suite_times(self) -> tuple[float, ...]:
        return tuple(each.time for each in SuiteRecords(self._database).statuses.within().values())
