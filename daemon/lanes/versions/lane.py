"""Has the worker keep a version of each skill that was checked, and announces updates."""

import time

from msgspec import structs

from ....handlers.catalog.catalog import SkillId
from ....handlers.messages import message
from ....handlers.skills.content import content_hash
from ....handlers.versions.news import Arrival, update_notice
from ...loop.logs import log
from ...loop.worker import in_worker
from ...store.checks import CheckRecords
from ...store.concerns import ConcernKey
from ...store.versions import FOR_DIGEST, UNANNOUNCED, VersionRecords
from ..context import Context
from ..lane import Lane, Step
from .jobs import keep_and_prune

RETRY_SECONDS = 2
# A skill whose files never rest is kept this often.
LONGEST_WAIT_SECONDS = 60
PRUNE_EVERY_SECONDS = 86400
# An installer goes through its skills one by one, and may fetch each. A pause this long ends it.
UPDATE_PAUSE_SECONDS = 4
LONGEST_UPDATE_SECONDS = 600


class VersionLane(Lane):
    trouble = ConcernKey("versions"), message("versions.failed")
    follows = (Step.CHECKED,)
    announces = Step.VERSIONS_KEPT
    awaited_for = 180

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = VersionRecords(context.database)
        self._stamps = self._records.stamps
        # How many updates wait to be announced, and when the first and the last of them came.
        self._arrived, self._first_arrival, self._last_arrival = 0, 0.0, 0.0
        self._waiting_since: dict[SkillId, float] = {}
        self._has_compared = False
        self._oldest: float | None = None
        self._pruned_for: tuple[float, object] | None = None

    def prune(self, oldest: float) -> None:
        # The worker reads every archive for this, so it is done once a day, after a check.
        wanted = oldest // PRUNE_EVERY_SECONDS, self.context.config.retention
        if wanted != self._pruned_for and self._stamps.names():
            self._oldest = oldest
        self._pruned_for = wanted

    def rescan(self, *, thorough: bool) -> None:
        # A command that sets copies apart, or undoes that, changes no file and clears this.
        if self._has_compared and self._records.surroundings.get() is None:
            self.wake()

    async def step(self) -> None:
        self._has_compared = False
        await self._keep()
        self._has_compared = self._records.surroundings.get() is not None
        self._announce()

    def _announce(self) -> None:
        """Tells in one notification of all the updates that came together."""
        arrivals, now = self._records.arrivals, time.monotonic()
        waiting = arrivals.within(UNANNOUNCED)
        if len(waiting) != self._arrived:
            self._first_arrival = self._first_arrival if self._arrived else now
            self._arrived, self._last_arrival = len(waiting), now
        if not waiting:
            return
        is_going_on = any(lane.busy for lane in self.leaders) or bool(self._waiting_since)
        is_over = not is_going_on and now - self._last_arrival >= UPDATE_PAUSE_SECONDS
        is_overdue = now - self._first_arrival > LONGEST_UPDATE_SECONDS
        if not (is_over or is_overdue or self.context.single_pass):
            self.wake_within(1)
            return
        self._arrived = 0
        with self.context.database.transaction():
            for name, arrival in waiting.items():
                arrivals.delete(UNANNOUNCED, name)
                arrivals.put(arrival, FOR_DIGEST, arrival.skill_id)
            news = list(map(self._as_it_stands, waiting.values()))
            if any(each.is_urgent for each in news):
                self.context.attention.notify(update_notice(news))

    def _as_it_stands(self, arrival: Arrival) -> Arrival:
        """Leaves out an overwritten edit that the person has dealt with meanwhile."""
        skill = SkillId(arrival.skill_id)
        timeline = self._records.timelines.get(skill)
        found = self._records.compared_by_daemon.get(skill)
        if timeline and timeline.open_edits and not (found and found.edits_are_copied):
            return arrival
        return structs.replace(arrival, update=structs.replace(arrival.update, lost_edit=False))

    async def _keep(self) -> None:
        context, now, known = self.context, time.monotonic(), self._stamps.within()
        checks = CheckRecords(context.database)
        stamps, surroundings = checks.stamps(), checks.surroundings.get() or ""
        due = [skill for skill, each in stamps.items() if known.get(skill) != each.files_stamp]
        # A command may have kept the new versions, but only this lane compares them for the daemon.
        state = content_hash({"": surroundings} | {s: e.files_stamp for s, e in stamps.items()})
        is_current = not due and (not stamps or self._records.surroundings.get() == state)
        if is_current and self._oldest is None:
            self._waiting_since = {}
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
        else:
            self._records.surroundings.put(state)
        for skill, cause in kept.failures.items():
            log.warning("version_not_kept", path=skill, cause=cause)
        for timeline in kept.timelines.values():
            log.info("version_kept", skill=timeline.name, version=timeline.latest.version)
