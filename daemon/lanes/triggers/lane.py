"""Decides which trigger tests to rerun after skills were checked."""

import asyncio
import time

from ....handlers.agents.registry import AgentName
from ....handlers.base.errors import WardenError
from ....handlers.catalog.catalog import Skill
from ....handlers.messages import message
from ....handlers.notify.notice import summarise
from ....handlers.triggers.status import is_news, status_after
from ...loop.worker import in_worker
from ...services.budget import today
from ...services.estimates import estimates_stamp
from ...store.checks import CheckRecords
from ...store.concerns import ConcernKey
from ...store.triggers import PROBE_HELD, TriggerRecords
from ..context import Context
from ..lane import MANY_SKILLS, Lane, Step
from .jobs import estimate_library, probe_skill
from .results import store_result

MOST_TOLD_SINGLY = 3


class EstimateLane(Lane):
    """Reruns the offline tests when a description, a trigger set or a listing changes."""

    trouble = ConcernKey("triggers"), message("triggers.failed")
    follows = (Step.CHECKED,)
    announces = Step.ESTIMATED
    awaited_for = 180

    @property
    def holds_summary(self) -> bool:
        return self.busy

    async def step(self) -> None:
        context, attention = self.context, self.context.attention
        checks, records = CheckRecords(context.database), TriggerRecords(context.database)
        skills = list(checks.catalog.within().values())
        stamp = estimates_stamp(context.config, skills, checks.stamps())
        if stamp == records.estimates_stamp.get():
            return
        found = await in_worker(estimate_library, context.config) if skills else {}
        news, tested = [], records.roots_tested.names()
        is_bulk = len(found) > MANY_SKILLS
        for skill in (skill for skill in skills if skill.id in found):
            before = records.estimates.get(skill.id)
            if is_news(status_after(found[skill.id], before), before):
                news.append(skill)
            else:
                store_result(context, skill, "heuristic", found[skill.id], later=is_bulk)
            # Yielding after each skill keeps a large library from holding up a verdict.
            await asyncio.sleep(0)
        with context.database.transaction():
            stored = (store_result(context, skill, "heuristic", found[skill.id]) for skill in news)
            concerns = list(filter(None, stored))
            if concerns and all(str(skill.folder.parent) not in tested for skill in news):
                attention.plan_summary()
            else:
                for concern in [summarise(concerns)] if concerns[MOST_TOLD_SINGLY:] else concerns:
                    attention.notify(concern)
            records.estimates_stamp.put(stamp)
            for root in {str(skill.folder.parent) for skill in skills}.difference(tested):
                records.roots_tested.put("", name=root)


class ProbeLane(Lane):
    """Runs the tests of the skills that the config names through its agent.

    Quota is spent only when the skill itself changes. The offline tests cover a sibling's edits.
    """

    follows = (Step.CHECKED,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = TriggerRecords(context.database)

    async def step(self) -> None:
        settings, checks = self.context.config.triggers, CheckRecords(self.context.database)
        catalog = checks.catalog.within().values() if settings.agent_skills else ()
        named = {s.id: s for s in catalog if s.folder.name in settings.agent_skills}
        for skill_id in set(self._records.probe_stamps.ids()) - named.keys():
            with self.context.database.transaction():
                self._records.probe_stamps.put(skill_id, None)
                self._records.probes.put(skill_id, None)
                self.context.attention.clear(PROBE_HELD.key(skill_id))
                self.context.publisher().publish(skill_id)
        for skill in named.values():
            if settings.agent and (check := checks.by_daemon.get(skill.id)):
                # The cause is part of the stamp, so a skill is tested when it is offered again.
                cause = skill.agents[settings.agent].cause
                withheld = f" {cause}" if cause not in (None, "unread") else ""
                stamp = f"{settings.agent} {settings.model} {check.trigger_inputs}{withheld}"
                if self._records.probe_stamps.get(skill.id) not in (stamp, _failed_today(stamp)):
                    await self._probe(settings.agent, skill, stamp)

    async def _probe(self, agent: AgentName, skill: Skill, stamp: str) -> None:
        context, stamps, started = self.context, self._records.probe_stamps, time.time()
        try:
            found = await in_worker(probe_skill, context.config, agent, skill.folder)
        except WardenError as error:
            # The next step tries again, which costs nothing until the cap allows the test.
            stamps.put(skill.id, "")
            title = message("budget.held", name=skill.name)
            context.attention.raise_trouble(PROBE_HELD.key(skill.id), title, error.message)
            return
        with context.database.transaction():
            context.attention.clear(PROBE_HELD.key(skill.id))
            stamps.put(skill.id, _failed_today(stamp) if found and found.error else stamp)
            if found and (news := store_result(context, skill, agent, found, started)):
                context.attention.notify(news)


def _failed_today(stamp: str) -> str:
    return f"{stamp} failed on {today()}"
