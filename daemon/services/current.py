"""Brings the evidence up to date for a command, whether or not a daemon runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property

from ...handlers.agents.listing import Budget
from ...handlers.base.errors import WardenError, describe_os_error
from ...handlers.base.files import signature
from ...handlers.catalog.catalog import Skill, SkillId
from ...handlers.catalog.homes import Home
from ...handlers.catalog.names import choose
from ...handlers.checks.placement import Placements
from ...handlers.feedback.evaluation import losses_concern, unplaced_concern, unreadable_concern
from ...handlers.feedback.events import BrokenLines
from ...handlers.feedback.files import FilesOnDisk
from ...handlers.feedback.ledger import Ledger
from ...handlers.messages import Message, message
from ...handlers.notify.notice import Concern
from ...handlers.snapshot.snapshot import SkillState
from ...handlers.triggers.status import TriggerStatus, status_after
from ...handlers.usage.coverage import Coverage
from ...handlers.usage.excerpts import script_error
from ...handlers.usage.skill_usage import SkillUsage
from ...handlers.versions.archive_files import held_in_memory
from ...handlers.versions.concerns import CopyStatus
from ..store import feedback
from ..store.checks import SETTINGS_FAULTS, UNLISTABLE, CheckRecord
from ..store.concerns import ConcernKey
from ..store.database import Database
from ..store.instance import running_daemon
from ..store.process import RUNNING_TOPICS
from ..store.skills import SkillRecords
from ..store.state import updating_if_possible
from ..store.triggers import Estimates
from .checker import SkillChecker, check_all, library_faults
from .copies import Namesakes
from .estimates import estimate_skills, estimates_stamp
from .evidence import StoredEvidence
from .ledger import open_ledger
from .scope import Scope
from .usage.reader import catch_up
from .versions import keep_versions


@contextmanager
def current_evidence(
    scope: Scope, warn: Callable[[Message], None] = lambda _: None
) -> Iterator["CurrentEvidence"]:
    with updating_if_possible(scope.config.state_dir) as database, ExitStack() as stack:
        if database.is_copy:
            stack.enter_context(held_in_memory(scope.config.versions_dir))
        try:
            catch_up(scope.config, database)
        except (WardenError, OSError) as error:
            cause = describe_os_error(error) if isinstance(error, OSError) else error
            warn(message("usage.not_caught_up", cause=cause))
        # The transcripts may have shown new projects.
        yield CurrentEvidence(replace(scope, config=scope.config.with_projects()), database)


class CurrentEvidence(StoredEvidence):
    """Reads the catalog and the verdicts from disk, and checks each skill that is asked for."""

    with_log = False
    # Whether descriptions are compared with each other, which only pages and briefs show.
    with_overlaps = False

    def __init__(self, scope: Scope, database: Database) -> None:
        super().__init__(scope.config, scope.library, database)
        self.scope = scope
        self.catalog = catalog = scope.library.catalog
        self.daemon = running_daemon(self.config.state_dir)
        self.files = FilesOnDisk(feedback.FeedbackRecords(database).last_good_registry)
        self._by_id = {skill.id: skill for skill in catalog.skills}
        self._records: dict[SkillId, CheckRecord] = {}
        SkillRecords(database).follow(catalog.skills, catalog.roots)

    @cached_property
    def ledger(self) -> Ledger:
        return open_ledger(self.library, self.database, self.files)

    @cached_property
    def agents(self) -> list[str] | None:
        return self.catalog.present

    @cached_property
    def coverage(self) -> Mapping[str, Coverage]:
        return self._usage.coverage(self.config)

    def anew(self, scope: Scope | None = None) -> "CurrentEvidence":
        """Returns the evidence as it is now, since this object keeps what it has read."""
        return CurrentEvidence(replace(scope or self.scope), self.database)

    def is_in_chosen_home(self, skill: Skill) -> bool:
        """Returns whether the home of --home, if any, holds the skill or has its verdicts."""
        history, home = self.ledger.history(skill), self.scope.home
        homes = {history.home, *(share.account.home for share in history.registered)}
        return not home or home in homes or skill.place_in(home.path).home == home.path

    def matches(self, name: str) -> list[Skill]:
        """Returns the skills of that name, including those known only by their verdicts."""
        try:
            return self.scope.matches(name, self.skills())
        except WardenError as error:
            # The skill may well be in a registry that cannot be read.
            raise next(iter(self.files.unreadable_registries.values()), error) from None

    def find(self, name: str) -> Skill:
        """Returns the one skill that a name stands for. One that has a folder comes first."""
        matches = self.matches(name)
        for error in self.files.unreadable_registries.values():
            if not any(self.ledger.history(skill).registered for skill in matches):
                raise error
        matches = list(filter(self.is_in_chosen_home, matches)) or matches
        listed = [skill for skill in matches if skill.id in self._by_id]
        return choose(name, listed or matches, self.library)

    def script_error(self, usage: SkillUsage) -> str | None:
        """Returns the masked error line of a failing script. Show it, and store it nowhere."""
        return script_error(usage.uses) if self.config.usage.enabled else None

    def states(self, skills: Sequence[Skill]) -> list[SkillState]:
        self._refresh([skill for skill in skills if skill.id in self._by_id])
        return super().states(skills)

    def _refresh(self, skills: Sequence[Skill]) -> None:
        """Checks the skills whose stored results no longer hold, and keeps their versions."""
        checks, due = self._checks, []
        skills = [self._by_id[skill.id] for skill in skills if skill.id not in self._records]
        memory = checks.resolved.all() if skills else {}
        for skill in skills:
            placement = self.placements.of(skill)
            checker = SkillChecker(skill, placement, self.config.checks, memory.get(skill.id))
            stored = list(
                filter(None, (c.get(skill.id) for c in (checks.by_daemon, checks.by_commands)))
            )
            if record := next(filter(checker.confirms, stored), None):
                self._records[skill.id] = record
            else:
                due.append((checker, max(stored, key=lambda each: each.checked_at, default=None)))
        fresh = {
            checker.skill.id: record
            for (checker, _), record in zip(due, check_all(due), strict=True)
        }
        self._records |= fresh
        if fresh:
            with self.database.transaction():
                for skill_id, record in fresh.items():
                    checks.by_commands.put(skill_id, record)
                checks.remember({skill_id: each.resolved for skill_id, each in fresh.items()})
        # The state folder may be read-only, and no answer depends on a first version.
        with suppress(OSError):
            records = {skill.id: self._records[skill.id] for skill in skills}
            keep_versions(self.config, self.database, self.catalog.skills, records)

    @cached_property
    def placements(self) -> Placements:
        return Placements(self.catalog, self.config.checks.agents)

    def _catalog(self) -> list[Skill]:
        return self.catalog.skills

    def listed(self, skill: SkillId) -> Skill | None:
        return self._by_id.get(skill)

    def _budgets(self) -> dict[str, Budget]:
        return self.catalog.budgets

    def _check(self, skill: SkillId) -> CheckRecord | None:
        return self._records.get(skill)

    def _estimate(self, skill: SkillId, check: CheckRecord) -> TriggerStatus | None:
        if self.daemon and self._checks.catalog.has(name=skill):
            return super()._estimate(skill, check)
        return self._estimates.get(skill) if check.has_trigger_set or self.with_overlaps else None

    @cached_property
    def _estimates(self) -> Estimates:
        skills, records = self.catalog.skills, self._triggers
        self._refresh(skills)
        stamp, stored = estimates_stamp(self.config, skills, self._records), records.estimates.all()
        if stamp == records.estimates_stamp.get():
            return stored
        known, found = records.by_commands.get() or ("", {})
        if known not in (f"{stamp} {self.with_overlaps}", f"{stamp} True"):
            tested = [
                s for s in skills if self.with_overlaps or self._records[s.id].has_trigger_set
            ]
            found = estimate_skills(self.config, self.library, tested, self.with_overlaps)
            records.by_commands.put((f"{stamp} {self.with_overlaps}", found))
        return {skill: status_after(status, stored.get(skill)) for skill, status in found.items()}

    @cached_property
    def namesakes(self) -> Namesakes:
        return Namesakes(self.config, self.database, self.catalog.skills, self.ledger.accounts())

    def _comparison(self, skill: Skill) -> CopyStatus | None:
        known = (each.id for each in self.namesakes.of(skill) if each.id in self._records)
        return self.namesakes.compare(skill, {key: self._records[key].files_stamp for key in known})

    def _other_concerns(self) -> dict[ConcernKey, Concern]:
        replaced = [UNLISTABLE, SETTINGS_FAULTS, feedback.UNPLACED_VERDICTS]
        replaced += [] if self.daemon else [*feedback.TOPICS, *RUNNING_TOPICS]
        stored = super()._other_concerns().items()
        concerns = {key: each for key, each in stored if (key.topic,) not in replaced}
        return (
            concerns | library_faults(self.catalog, self.placements) | dict(self._verdict_faults())
        )

    def _verdict_faults(self) -> Iterator[tuple[ConcernKey, Concern]]:
        for home in self.library.homes:
            scope = str(home.path)
            for name in self.files.names(home):
                if concern := unplaced_concern(self.ledger.account(home, name)):
                    yield feedback.UNPLACED_VERDICTS.key(name, scope), concern
            # A running daemon has compared the log with the registry already.
            lost = {} if self.daemon else self.log_summary(home).lost
            if error := self.files.unreadable_logs.get(home):
                concern = unreadable_concern(home, "log", error.message)
                yield feedback.UNREADABLE_LOG.key(home=scope), concern
            if error := self.files.unreadable_registries.get(home):
                concern = unreadable_concern(home, "registry", error.message)
                yield feedback.UNREADABLE_REGISTRY.key(home=scope), concern
            elif lost:
                yield feedback.LOST_VERDICTS.key(home=scope), losses_concern(home, lost)

    def log_summary(self, home: Home) -> feedback.LogSummary:
        """Compares the home's log with its registry, unless neither changed since the last time."""
        summaries = feedback.FeedbackRecords(self.database).log_summaries
        files = home.log, home.archive, home.withdrawals, home.registry, home.skills
        signatures = list(map(signature, files))
        if (known := summaries.get(str(home.path))) and known.signatures == signatures:
            return known
        accounts = [self.ledger.account(home, name) for name in self.files.log(home)]
        lost = {account.name: account.lost for account in accounts if account.lost}
        broken = self.files.broken_lines.get(home) or BrokenLines()
        summary = feedback.LogSummary(signatures, lost, broken)
        is_settled = not any(account.unpaired.on_the_way for account in accounts)
        if is_settled and home not in self.files.unreadable_logs:
            summaries.put(summary, str(home.path))
        return summary
