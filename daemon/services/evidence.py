"""Gathers the evidence about skills from the database, as the daemon last stored it."""

import os
import time
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from msgspec import structs

from ...handlers.agents.listing import Budget
from ...handlers.catalog.catalog import Skill, SkillId
from ...handlers.catalog.homes import Home
from ...handlers.catalog.library import Library
from ...handlers.catalog.names import address_of
from ...handlers.feedback.account import Account, is_unlocated
from ...handlers.feedback.evaluation import Evaluation, evaluate
from ...handlers.feedback.ledger import History, Ledger
from ...handlers.feedback.news import Memory, observe
from ...handlers.feedback.pairing import Unpaired
from ...handlers.feedback.rules import recommend
from ...handlers.notify.notice import Concern
from ...handlers.reports.paths import skill_report
from ...handlers.skills.folders import is_skill, listing_error
from ...handlers.snapshot.concerns import SKILL_TOPICS
from ...handlers.snapshot.evidence import Presence
from ...handlers.snapshot.listings import crowded_listings, in_listings
from ...handlers.snapshot.snapshot import SkillState, Snapshot
from ...handlers.suites.places import own_command
from ...handlers.suites.status import SuiteStatus
from ...handlers.triggers.status import TriggerStatus, with_measurements
from ...handlers.usage.coverage import Coverage, is_known
from ...handlers.usage.skill_usage import SkillUsage
from ...handlers.usage.unused import DAY
from ...handlers.versions.concerns import CopyStatus
from ...handlers.versions.results import Outcome
from ..attention.snoozes import snoozed_slots
from ..config.settings import Config
from ..store.checks import CheckRecord, CheckRecords
from ..store.concerns import ConcernKey, ConcernTable
from ..store.database import Database
from ..store.feedback import FeedbackRecords
from ..store.skills import SkillRecords
from ..store.suites import BROKEN, FAILING, HELD, SuiteRecords
from ..store.touches import TouchRecords
from ..store.triggers import TriggerRecords
from ..store.usage import UsageRecords
from ..store.versions import VersionRecords
from .ledger import open_ledger
from .usage.unused import find_unused

# From this many skills on, one query for each collection beats one for each skill.
_MANY_SKILLS = 20


class StoredEvidence:
    """Reads evidence from the database and caches it, so make a new one after a change."""

    # Whether the figures of the log are wanted. A command that shows none need not read it.
    with_log = True

    def __init__(self, config: Config, library: Library, database: Database) -> None:
        self.config = config
        self.library = library
        self.database = database
        self._checks = CheckRecords(database)
        self._triggers = TriggerRecords(database)
        self._usage = UsageRecords(database)
        self._touches = TouchRecords(database)
        self._versions = VersionRecords(database)

    @cached_property
    def ledger(self) -> Ledger:
        return open_ledger(self.library, self.database, FeedbackRecords(self.database))

    @cached_property
    def agents(self) -> list[str] | None:
        """The agents that the person has, or None until the library has been scanned."""
        return self._checks.agents.get()

    @cached_property
    def coverage(self) -> Mapping[str, Coverage]:
        return self._usage.shown().coverage

    def snapshot(self) -> Snapshot:
        states = self.states(self.skills())
        owners = {name: state.id for state in states for name in state.suites}
        others = []
        for key, concern in self._other_concerns().items():
            if key.topic in (FAILING.name, BROKEN.name, HELD.name):
                concern = self._about_suite(
                    key, structs.replace(concern, skill_id=owners.get(key.subject))
                )
            others += filter(None, [concern])
        agents, budgets = self.agents or [], self._budgets()
        theirs = {agent: budget for agent, budget in budgets.items() if agent in agents}
        snapshot = Snapshot(states, others, agents, budgets, snoozed_slots(self.database))
        skills = in_listings(
            [state.skill for state in states if state.is_listed], self.library.here
        )
        unused = cache(lambda: find_unused(self.config, self.database, snapshot).unused)
        return replace(
            snapshot, other_concerns=[*others, *crowded_listings(skills, theirs, unused)]
        )

    def skills(self) -> list[Skill]:
        """Returns the catalog's skills, and then those that are known only by their verdicts."""
        skills = {skill.id: skill for skill in self._catalog()}
        for account in self.ledger.accounts():
            for owner in _shown_owners(account):
                if owner not in skills:
                    skills[owner] = account.skill_with(owner)
        return list(skills.values())

    def skill(self, skill_id: SkillId, names: Sequence[str] = ()) -> Skill | None:
        """Returns one of `skills`. `names` are those under which it may have verdicts."""
        if listed := self.listed(skill_id):
            return listed
        known = self.ledger.identities.skills.get(skill_id)
        former = self.ledger.identities.former_names(skill_id)
        names = [*names, *(known.skill.names if known else [Path(skill_id).name]), *former]
        for account in self.ledger.accounts_named(names):
            if skill_id in _shown_owners(account) or skill_id in account.events:
                skill = account.skill_with(skill_id)
                # A log alone also names skills that were uninstalled on purpose.
                if account.is_registered or is_skill(skill.path):
                    return skill
        return None

    def related(self, skill_id: SkillId) -> set[SkillId]:
        """Returns the skills whose verdicts or report may change along with this one's."""
        known = self.ledger.identities.skills.get(skill_id)
        names = [
            *(known.skill.names if known else ()),
            *self.ledger.identities.former_names(skill_id),
        ]
        accounts = [each for each in self.ledger.accounts_named(names) if each.is_registered]
        related = {owner for each in accounts for owner in (*each.owners, each.unlocated.id)}
        related |= {each.skill.id for name in names for each in self.ledger.namesakes(name)}
        return related - {skill_id}

    def states(self, skills: Sequence[Skill]) -> list[SkillState]:
        with self.database.reading_whole() if len(skills) >= _MANY_SKILLS else nullcontext():
            return [self._state(skill) for skill in skills]

    def state(self, skill: Skill) -> SkillState:
        return self.states([skill])[0]

    def usage(self, skill: Skill, history: History | None = None) -> SkillUsage:
        uses, judged = (
            self._usage.uses(skill.id),
            (history or self.ledger.history(skill)).latest_time,
        )
        # A verdict is a sign of a use, unless it is about one that was counted.
        is_counted = any(0 <= judged - use.time < DAY for use in uses)
        touched = max(self._touches.latest(skill) or 0, 0 if is_counted else judged) or None
        return SkillUsage(
            skill.name, skill.path, uses, is_known(skill, self.coverage, uses), touched
        )

    def address(self, skill: Skill) -> list[str]:
        namesakes = (each.skill for each in self.ledger.namesakes(skill.name) if not each.gone_at)
        return address_of(skill, namesakes, self.library.homes)

    def memory(self, history: History) -> Memory | None:
        """Returns what the daemon has seen of a skill's verdicts, also before it was located."""
        told, known = SkillRecords(self.database).verdicts_told, self.ledger.identities.skills
        unlocated = (share.account.unlocated.id for share in history.registered)
        keys = [history.skill.id, *(key for key in unlocated if key not in known)]
        return next(filter(None, map(told.get, keys)), None)

    def _state(self, skill: Skill) -> SkillState:
        now, history = time.time(), self.ledger.history(skill)
        usage = self.usage(skill, history)
        presence, suites = self._presence(skill), self._suites.get(skill.id, {})
        check = self._check(skill.id) if presence == "listed" else None
        timeline = self._versions.timelines.get(skill.id) if check else None
        return SkillState(
            now=now,
            skill=skill,
            presence=presence,
            address=self.address(skill),
            report=self._report(skill, history.home),
            agents=self.agents or [],
            check=check,
            evaluation=self._evaluate(history, now),
            verdicts=history.entry.history,
            usage=usage,
            tally=usage.tally(self.coverage),
            triggers=self._trigger_tests(skill.id, check) if check else {},
            trigger_scores=self._triggers.scores.get(skill.id) or [],
            judge=self.config.judge.agent,
            suites=suites,
            suite_runs=self._suite_runs(list(suites)) if suites else [],
            timeline=timeline,
            comparison=(self._comparison(skill) if check else None) or CopyStatus(),
        )

    def _evaluate(self, history: History, now: float) -> Evaluation:
        entry, events, unpaired = history.entry, [], Unpaired([], [])
        # Beside the figures, the log tells only whether a lost problem holds a promotion back.
        if self.with_log or recommend(entry) == "promote":
            events, unpaired = history.events(), history.unpaired()
        is_refined = any(verdict.refined for verdict in entry.history)
        refined_at = observe(entry, self.memory(history)).refined_at if is_refined else None
        folder = history.skill.path
        has_scripts = os.path.isdir(f"{folder}/scripts") or not is_skill(folder)
        return evaluate(history.home, entry, events, unpaired, now, refined_at, has_scripts)

    def _presence(self, skill: Skill) -> Presence:
        if self.listed(skill.id):
            return "listed"
        if is_unlocated(skill):
            return "not_found"
        # Before the first scan, nothing is known to be gone.
        if self.agents is None or is_skill(skill.path) or listing_error(skill.path.parent):
            return "unlisted"
        # A home without a skills folder may hold only a copy of another machine's registry.
        was_there = skill.id in self.ledger.identities.skills or skill.origin == "project"
        return "gone" if was_there or os.path.isdir(skill.path.parent) else "not_found"

    def _report(self, skill: Skill, home: Home) -> Path:
        """Returns the report's path. The home's or else the oldest namesake has the plain name."""
        account = self.ledger.account(home, skill.name)
        if {*_shown_owners(account), *(each.skill.id for each in account.namesakes)} <= {skill.id}:
            return skill_report(self.config.reports_dir, home, skill.name)
        rivals = [each.skill for each in account.namesakes if not each.gone_at]
        rivals = [s for s in rivals if any(p.home in (None, home.path) for p in s.places)]
        rivals += [*map(account.skill_with, _shown_owners(account)), skill]
        rivals.sort(key=lambda each: each.origin == "project")
        first = min(rivals, key=lambda s: all(p.folder.parent != home.skills for p in s.places))
        suffix = "" if first.id == skill.id else f"-{zlib.crc32(skill.id.encode()):08x}"
        return skill_report(self.config.reports_dir, home, skill.name + suffix)

    def _trigger_tests(self, skill: SkillId, check: CheckRecord) -> dict[str, TriggerStatus]:
        if estimate := self._estimate(skill, check):
            estimate = with_measurements(estimate, self._triggers.measurements.get(skill) or {})
        tests = {"heuristic": estimate}
        is_current = check.trigger_inputs in (self._triggers.probe_stamps.get(skill) or "")
        if is_current and self.config.triggers.agent:
            tests[self.config.triggers.agent] = self._triggers.probes.get(skill)
        return {mode: status for mode, status in tests.items() if status}

    def _about_suite(self, key: ConcernKey, concern: Concern) -> Concern | None:
        """Returns a stored concern with a command that works, or None if its suite is gone."""
        if any(key.subject in names for names in self.config.suites()):
            return concern
        if key.topic == FAILING.name and (status := self._suite_statuses.get(key.subject)):
            return structs.replace(
                concern, command=own_command(status.skill, evals=bool(status.evals))
            )
        return None

    def _suite_runs(self, names: list[str]) -> list[Outcome]:
        history = SuiteRecords(self.database).history
        runs = sorted((r for n in names for r in history.within(n).values()), key=lambda r: r.time)
        results = [(run, run.last_run.result) for run in runs]
        return [Outcome(run.time, r, r != "ERROR" and not run.is_partial) for run, r in results]

    @cached_property
    def _suite_statuses(self) -> dict[str, SuiteStatus]:
        """The suites that can still be run, because they are configured or lie with their skill."""
        records = SuiteRecords(self.database)
        if not (statuses := records.statuses.within()):
            return {}
        current = {*records.own_suites(), *(name for each in self.config.suites() for name in each)}
        return {name: status for name, status in statuses.items() if name in current}

    @cached_property
    def _suites(self) -> dict[SkillId, dict[str, SuiteStatus]]:
        by_skill: dict[SkillId, dict[str, SuiteStatus]] = defaultdict(dict)
        for name, status in self._suite_statuses.items():
            by_skill[self.ledger.identities.resolve(status.skill, status.time)][name] = status
        return by_skill

    # A command replaces the rest with what it finds on disk.

    def _catalog(self) -> list[Skill]:
        return list(self._checks.catalog.within().values())

    def listed(self, skill: SkillId) -> Skill | None:
        return self._checks.catalog.get(name=skill)

    def _budgets(self) -> dict[str, Budget]:
        return self._checks.budgets.get() or {}

    def _check(self, skill: SkillId) -> CheckRecord | None:
        return self._checks.by_daemon.get(skill)

    def _estimate(self, skill: SkillId, check: CheckRecord) -> TriggerStatus | None:
        return self._triggers.estimates.get(skill)

    def _comparison(self, skill: Skill) -> CopyStatus | None:
        return self._versions.compared_by_daemon.get(skill.id)

    def _other_concerns(self) -> dict[ConcernKey, Concern]:
        stored = ConcernTable(self.database).by_key()
        return {key: concern for key, concern in stored.items() if key.topic not in SKILL_TOPICS}


def _shown_owners(account: Account) -> list[SkillId]:
    """Returns the skills that an entry speaks of, leaving out namesakes that it merely may mean."""
    owners = account.owners if account.is_registered else []
    return [each for each in owners if each in account.verdicts or len(owners) == 1]
