"""Decides which trigger tests to rerun after skills were checked."""

import asyncio
import time
from pathlib import Path

from msgspec import structs

from ....handlers.agents.registry import AgentName
from ....handlers.base.errors import WardenError
from ....handlers.catalog.catalog import Skill
from ....handlers.messages import message
from ....handlers.notify.notice import summarise
from ....handlers.skills.content import content_hash
from ....handlers.triggers.status import TriggerStatus, is_news, status_after
from ...config.settings import Config
from ...loop.worker import in_worker
from ...services.budget import today
from ...store.checks import CheckRecords, TriggerStamp, key_of
from ...store.concerns import ConcernKey
from ...store.triggers import PROBE_HELD, TriggerRecords
from ..checks.lane import CheckLane
from ..context import Context
from ..lane import Lane
from .filing import file_status, forget_probe

MOST_TOLD_SINGLY = 3


class EstimateLane(Lane):
    """Reruns the offline tests when a description, an eval set or a listing changes."""

    trouble = ConcernKey("triggers"), message("triggers.failed")
    follows = (CheckLane,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._records = TriggerRecords(context.database)

    @property
    def holds_summary(self) -> bool:
        return self.busy

    def prune(self, oldest: float) -> None:
        for key, (gone_at, _) in self._records.departed.everything().items():
            if gone_at < oldest:
                self._records.departed.delete(*key)
        catalog = CheckRecords(self.context.database).catalog.by_path
        for path in self._records.scores.names():
            scores = [] if catalog.has(name=path) else self._records.scores.get(name=path)
            if scores and scores[-1].time < oldest:
                self._records.scores.delete(name=path)

    async def step(self) -> None:
        checks = CheckRecords(self.context.database)
        config, catalog = self.context.config, checks.catalog.all()
        skills = [skill for skill in catalog if skill.origin != "plugin"]
        roots = {key_of(place.folder)[0] for skill in skills for place in skill.places}
        stamp = _stamp_of(catalog, checks.trigger_stamps(), config)
        stamps = dict.fromkeys(roots, stamp)
        tested = self._records.roots_tested.within()
        changed = sorted({root for root, _ in stamps.items() ^ tested.items()})
        found: dict[Path, TriggerStatus | None] = {}
        if due := [Path(root) for root in changed if root in stamps]:
            found = await in_worker("lanes.triggers.jobs:estimate_roots", config, due)
        # The result of a skill that has links is kept at its first place.
        found = {skill.folder: found[skill.folder] for skill in skills if skill.folder in found}
        if config.judge.agent:
            found |= await self._confirmed(found)
            found |= await self._with_judged_conflicts(found, due)
        gone = {
            Path(root, name): TriggerStatus()
            for root in changed
            for name in self._records.estimates.names(root)
        }
        news: dict[Path, TriggerStatus] = {}
        for folder, status in (gone | found).items():
            if status and self._is_news(folder, status):
                news[folder] = status
            elif status:
                file_status(self.context, folder, "heuristic", status)
            # One at a time, so that a thousand of them hold up no verdict.
            await asyncio.sleep(0)
        with self.context.database.transaction():
            self._announce(news, first_sight=all(str(f.parent) not in tested for f in news))
            for root in changed:
                self._records.roots_tested.delete(name=root)
                if root in stamps:
                    self._records.roots_tested.put(stamps[root], name=root)

    async def _confirmed(
        self, found: dict[Path, TriggerStatus | None]
    ) -> dict[Path, TriggerStatus]:
        """Those that regress offline, with the judge's answers in place of the estimates."""
        suspects = {}
        for folder, status in found.items():
            if status and status.run and status.run.misses:
                after = status_after(status, self._records.last_estimate(*key_of(folder)))
                if after.regressions:
                    suspects[folder] = after
                await asyncio.sleep(0)
        job = "lanes.triggers.jobs:confirm_regressions"
        return await in_worker(job, self.context.config, suspects) if suspects else {}

    async def _with_judged_conflicts(
        self, found: dict[Path, TriggerStatus | None], roots: list[Path]
    ) -> dict[Path, TriggerStatus]:
        job = "lanes.triggers.jobs:confirm_conflicts"
        overlaps = await in_worker(job, self.context.config, roots) if roots else {}
        return {
            folder: structs.replace(status, overlaps=overlaps[folder])
            for folder, status in found.items()
            if status and folder in overlaps
        }

    def _is_news(self, folder: Path, found: TriggerStatus) -> bool:
        before = self._records.last_estimate(*key_of(folder))
        return is_news(status_after(found, before), before)

    def _announce(self, news: dict[Path, TriggerStatus], *, first_sight: bool) -> None:
        attention = self.context.attention
        filed = (file_status(self.context, f, "heuristic", status) for f, status in news.items())
        concerns = list(filter(None, filed))
        if concerns and first_sight:
            attention.plan_summary()
            return
        for concern in [summarise(concerns)] if len(concerns) > MOST_TOLD_SINGLY else concerns:
            attention.notify(concern)


class ProbeLane(Lane):
    """Runs the tests of the skills that the config names through its agent.

    Quota goes only to a skill's own changes. A sibling's are left to the offline tests.
    """

    follows = (CheckLane,)
    in_report = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._stamps = TriggerRecords(context.database).probe_stamps

    async def step(self) -> None:
        settings = self.context.config.triggers
        inputs = (
            CheckRecords(self.context.database).trigger_stamps() if settings.agent_skills else {}
        )
        named = sorted(each for each in inputs if each.name in settings.agent_skills)
        wanted = {
            f: f"{settings.agent} {settings.model} {inputs[f].inputs}{self._withheld(f)}"
            for f in named
        }
        probed = {Path(path): stamp for path, stamp in self._stamps.within().items()}
        for folder in probed.keys() - wanted.keys():
            self._forget(folder)
        for folder, stamp in wanted.items():
            if settings.agent and probed.get(folder) not in (stamp, _failed_today(stamp)):
                await self._probe(settings.agent, folder, stamp)

    def _withheld(self, folder: Path) -> str:
        """Part of the stamp, so that a skill is tested once the agent offers it again."""
        skill = CheckRecords(self.context.database).catalog.at(folder)
        seen = skill.agents.get(self.context.config.triggers.agent or "") if skill else None
        return f" {seen.cause}" if seen and seen.cause not in (None, "unread") else ""

    async def _probe(self, agent: AgentName, folder: Path, stamp: str) -> None:
        context, job = self.context, "lanes.triggers.jobs:probe_skill"
        started = time.time()
        try:
            found: TriggerStatus | None = await in_worker(job, context.config, agent, folder)
        except WardenError as error:
            # Tried again at the next step, which costs nothing until the cap allows it.
            self._stamps.put("", name=str(folder))
            title = message("budget.held", name=folder.name)
            context.attention.raise_trouble(PROBE_HELD.key(folder), title, error.message)
            return
        with context.database.transaction():
            context.attention.clear(PROBE_HELD.key(folder))
            failed = found and found.error
            self._stamps.put(_failed_today(stamp) if failed else stamp, name=str(folder))
            if found and (news := file_status(context, folder, agent, found, started)):
                context.attention.notify(news)

    def _forget(self, folder: Path) -> None:
        with self.context.database.transaction():
            self._stamps.delete(name=str(folder))
            self.context.attention.clear(PROBE_HELD.key(folder))
            forget_probe(self.context, folder)


def _stamp_of(skills: list[Skill], stamps: dict[Path, TriggerStamp], config: Config) -> str:
    """Of all that the offline tests depend on. Skills compete across folders, so it is one."""
    parts = {"": f"{config.triggers.agent} {config.judge}"}
    for skill in skills:
        seen = [(each.cause, each.description, each.characters) for each in skill.agents.values()]
        places = [str(place.folder) for place in skill.places]
        parts[str(skill.path)] = f"{stamps.get(skill.folder)} {places} {seen}"
    return content_hash(parts)


def _failed_today(stamp: str) -> str:
    return f"{stamp} failed on {today()}"
