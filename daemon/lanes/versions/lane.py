"""Has the worker keep a version of each skill that was checked."""

import time

from ....handlers.catalog.catalog import SkillId
from ....handlers.messages import message
from ...loop.logs import log
from ...loop.worker import in_worker
from ...store.checks import CheckRecords
from ...store.concerns import ConcernKey
from ...store.versions import VersionRecords
from ..context import Context
from ..lane import Lane, Step
from .jobs import keep_and_prune

RETRY_SECONDS = 2
# A skill whose files never rest is kept this often.
LONGEST_WAIT_SECONDS = 60
PRUNE_EVERY_SECONDS = 86400


class VersionLane(Lane):
    trouble = ConcernKey("versions"), message("versions.failed")
    follows = (Step.CHECKED,)
    announces = Step.VERSIONS_KEPT

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._stamps = VersionRecords(context.database).stamps
        self._waiting_since: dict[SkillId, float] = {}
        self._oldest: float | None = None
        self._pruned_for: tuple[float, object] | None = None

    def prune(self, oldest: float) -> None:
        # The worker reads every archive for this, so it is done once a day, after a check.
        wanted = oldest // PRUNE_EVERY_SECONDS, self.context.config.retention
        if wanted != self._pruned_for and self._stamps.names():
            self._oldest = oldest
        self._pruned_for = wanted

    async def step(self) -> None:
        context, now, known = self.context, time.monotonic(), self._stamps.within()
        stamps = CheckRecords(context.database).stamps()
        due = [skill for skill, each in stamps.items() if known.get(skill) != each.files_stamp]
        if not due and self._oldest is None:
            return
        waiting = {skill: self._waiting_since.get(skill, now) for skill in due}
        # A first version cannot be put off, since the next edit would leave no trace of it.
        patient = {s for s in due if s in known and now - waiting[s] <= LONGEST_WAIT_SECONDS}
        patient = set() if context.single_pass else patient
        kept = await in_worker(keep_and_prune, context.config, patient, self._oldest)
        self._oldest = None
        self._waiting_since = {skill: waiting.get(skill, now) for skill in kept.unsettled}
        if kept.unsettled:
            self.wake_within(RETRY_SECONDS)
        for skill, cause in kept.failures.items():
            log.warning("version_not_kept", path=skill, cause=cause)
        for timeline in kept.timelines.values():
            log.info("version_kept", skill=timeline.name, version=timeline.latest.version)
