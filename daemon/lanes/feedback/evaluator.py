"""Evaluates one skill of a home, and stores, reports and announces the result."""

import time
from functools import partial

from msgspec import structs

from ....handlers.catalog.homes import Home
from ....handlers.feedback.announcing import decide, observe
from ....handlers.feedback.evaluation import Evaluation, evaluate, losses_concern
from ....handlers.feedback.events import Event
from ....handlers.feedback.pairing import find_unpaired
from ....handlers.feedback.registry import Entry
from ...attention.concerns import Announce
from ...loop.logs import log
from ...services.publishing import publish_skill
from ...store.feedback import LOST_VERDICTS, FeedbackRecords
from ..context import Context

# Overlapping writers lose verdicts in bursts, and one notification covers a burst.
LOSSES_QUIET_SECONDS = 3600


class Evaluator:
    def __init__(self, context: Context, home: Home) -> None:
        self._context = context
        self._records = FeedbackRecords(context.database)
        self._home = home
        self._scope = str(home.path)
        stored = self._records.evaluations.within(self._scope)
        self._lost = {name: each.lost_verdicts for name, each in stored.items()}
        self._losses_changed = True

    @property
    def names(self) -> set[str]:
        return set(self._lost)

    @property
    def losses_grew(self) -> bool:
        """Whether more verdicts are lost than were last announced."""
        return self._losses_changed and sum(self._lost.values()) > self._last_announced()[1]

    def evaluate(self, entry: Entry, events: list[Event], *, first_sight: bool) -> bool:
        """Returns whether a verdict is still on its way to the registry."""
        name, now = entry.name, time.time()
        unpaired = find_unpaired(entry, events, now)
        before = self._records.memories.get(self._scope, name)
        seen = observe(entry, before)
        evaluation = evaluate(self._home, entry, events, unpaired, now, seen.refined_at)
        is_news, memory = decide(evaluation, before, seen)
        self._records.memories.put(memory, self._scope, name)
        self._records.evaluations.put(evaluation, self._scope, name)
        self._losses_changed |= self._lost.get(name, 0) != evaluation.lost_verdicts
        self._lost[name] = evaluation.lost_verdicts
        when = Announce.NOW if is_news and not first_sight else Announce.NEVER
        publish_skill(self._context, self._home, name, when)
        self._records.database.after_commit(partial(_log_evaluation, evaluation))
        return bool(unpaired.on_the_way)

    def forget(self, name: str) -> None:
        if name not in self._lost:
            return
        self._losses_changed |= bool(self._lost.pop(name))
        if memory := self._records.memories.get(self._scope, name):
            memory = structs.replace(memory, gone_at=time.time())
            self._records.memories.put(memory, self._scope, name)
        self._records.evaluations.delete(self._scope, name)
        publish_skill(self._context, self._home, name)

    def announce_losses(self, *, first_sight: bool) -> None:
        if not self._losses_changed:
            return
        self._losses_changed = False
        lost = {name: count for name, count in self._lost.items() if count}
        announced = self._records.losses_announced
        if not lost:
            # A home without skills may only be away.
            if self._lost:
                announced.delete(self._scope)
            self._context.attention.clear(LOST_VERDICTS.key(home=self._scope))
            return
        now, total = time.time(), sum(lost.values())
        told_at, told_total = self._last_announced()
        is_news = total > told_total and abs(now - told_at) > LOSSES_QUIET_SECONDS
        when = Announce.NOW if is_news and not first_sight else Announce.NEVER
        announced.put((now if when is Announce.NOW else told_at, total), self._scope)
        concern = losses_concern(self._home, lost)
        self._context.attention.raise_concern(LOST_VERDICTS.key(home=self._scope), concern, when)

    def _last_announced(self) -> tuple[float, int]:
        return self._records.losses_announced.get(self._scope) or (0, 0)


def _log_evaluation(evaluation: Evaluation) -> None:
    log.info(
        "evaluated",
        skill=evaluation.name,
        home=evaluation.home,
        recommendation=evaluation.recommendation,
        marker=evaluation.marker,
        score=evaluation.quality_score,
    )
