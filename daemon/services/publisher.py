"""Keeps a skill's stored concerns and report equal to its state, and announces the news."""

import time
from collections.abc import Sequence

from msgspec import structs

from ...handlers.base.errors import WardenError, describe_os_error
from ...handlers.catalog.catalog import SkillId
from ...handlers.feedback.account import Account
from ...handlers.feedback.evaluation import unplaced_concern
from ...handlers.feedback.news import decide, observe
from ...handlers.messages import message
from ...handlers.reports.ownership import write_generated
from ...handlers.reports.skill_markdown import render_skill_report
from ...handlers.skills.content import folder_stamp
from ...handlers.snapshot.concerns import SKILL_TOPICS, SkillTopic
from ...handlers.snapshot.snapshot import SkillState
from ..attention.concerns import Announce, Attention
from ..store.checks import CheckRecords
from ..store.concerns import ConcernKey
from ..store.feedback import UNPLACED_VERDICTS
from ..store.skills import LogFigures, SkillRecords
from ..store.usage import UsageRecords
from .evidence import StoredEvidence

WRITING_FAILED = ConcernKey("reports")
# A verdict may be given to its skill only once the use before it has been read.
_LATE_SECONDS = 300


def write_report(state: SkillState) -> None:
    write_generated(state.report, render_skill_report(state))


class Publisher:
    """Announces all news except findings and trigger regressions, which the lanes batch."""

    def __init__(self, evidence: StoredEvidence, attention: Attention) -> None:
        self.evidence = evidence
        self._attention = attention
        self._database = evidence.database
        self._records = SkillRecords(evidence.database)

    def publish(
        self,
        skill_id: SkillId,
        names: Sequence[str] = (),
        *,
        is_live: bool | None = None,
        later: bool = False,
    ) -> SkillState | None:
        """Stores a skill's concerns, writes its report and returns its state, if it is known.

        `is_live` is True for verdicts that have just arrived, False at the first reading of a
        home, and None if the time of the latest verdict should decide. With `later`, the report
        is left for the snapshot lane to write.
        """
        skill = self.evidence.skill(skill_id, names)
        state = skill and self.evidence.state(skill)
        with self._database.transaction():
            self._records.outdated.delete(name=skill_id)
            concerns = state.open_concerns if state else {}
            news = self._news(state, is_live) if state else {}
            for topic in SKILL_TOPICS:
                key = ConcernKey(topic, skill_id)
                if topic not in concerns:
                    self._attention.clear(key)
                elif topic in news or self._attention.concerns.get(key) != concerns[topic]:
                    self._attention.raise_concern(
                        key, concerns[topic], news.get(topic, Announce.NEVER)
                    )
            if state:
                # A verdict is the person's own word, so it is answered even if the skill is off.
                if "refine" in news and "refine" in state.concerns and not state.may_ask:
                    self._attention.notify(state.concerns["refine"])
                if later:
                    self._records.mark_outdated([skill_id])
                else:
                    self._write(state)
                self._store_figures(state)
                for share in self.evidence.ledger.history(state.skill).registered:
                    self.ask_about(share.account, is_live=is_live is not False)
        return state

    def ask_about(self, account: Account, *, is_live: bool) -> None:
        """Keeps the concern about verdicts that belong to no copy, and announces it once."""
        key = UNPLACED_VERDICTS.key(account.name, str(account.home.path))
        if not (concern := unplaced_concern(account)):
            self._attention.clear(key)
        elif concern != (known := self._attention.concerns.get(key)):
            when = Announce.SOON if is_live and not known else Announce.NEVER
            self._attention.raise_concern(key, concern, when)

    def _news(self, state: SkillState, is_live: bool | None) -> dict[SkillTopic, Announce]:
        news: dict[SkillTopic, Announce] = {}
        if when := self._verdict_news(state, is_live):
            news["promote"] = news["refine"] = when
        if self._is_failure_new(state):
            news["failing script"] = Announce.NOW
        if self._is_edit_new(state):
            news["harmful edit"] = Announce.NOW
        return news

    def _verdict_news(self, state: SkillState, is_live: bool | None) -> Announce | None:
        history = self.evidence.ledger.history(state.skill)
        if not history.registered:
            return None
        before = self.evidence.memory(history)
        is_news, memory = decide(state.evaluation, before, observe(history.entry, before))
        if is_live is None:
            is_live = bool(before) and time.time() - history.latest_time < _LATE_SECONDS
        when = Announce.NOW if is_news and is_live else None
        if memory.announced == "promote":
            when = when or (Announce.SOON if before and before.promotion_owed else None)
            # `promote` would refuse a serious finding, so the popup waits for a check without one.
            if when and ("promote" not in state.concerns or self._awaits_check(state)):
                memory, when = structs.replace(memory, promotion_owed=True), None
        if memory != self._records.verdicts_told.get(state.id):
            self._records.verdicts_told.put(state.id, memory)
        return when

    def _awaits_check(self, state: SkillState) -> bool:
        """Returns whether the check lane has yet to check the skill, and so to publish again."""
        if record := state.is_listed and CheckRecords(self._database).by_daemon.get(state.id):
            return record.files_stamp != folder_stamp(state.skill.folder)
        return any(s.id == state.id for s in self.evidence.library.directly_named(state.name))

    def _is_failure_new(self, state: SkillState) -> bool:
        """Returns whether to announce a failing script: once, and never for old uses."""
        told = self._records.failures_told
        if not (failed := state.failed_scripts):
            told.put(state.id, None)
            return False
        live = UsageRecords(self._database).uses(state.id, since=failed[-1].time, live_only=True)
        if is_new := failed[-1] in live and not told.get(state.id):
            told.put(state.id, True)
        return is_new

    def _is_edit_new(self, state: SkillState) -> bool:
        if state.timeline and state.emptied_from:
            if state.timeline.latest.cause in ("restore", "undo"):
                return False
            whole = (each.since for each in state.timeline.periods if not each.emptied_from)
            occasion = f"emptied {max(whole, default=0)}"
        elif state.blame:
            occasion = f"worse {state.blame.edit.since}"
        else:
            return False
        if self._records.edits_told.get(state.id) == occasion:
            return False
        self._records.edits_told.put(state.id, occasion)
        # The check lane has told already of an edit that stops the skill from loading or working.
        return not any(finding.stops_loading or finding.stops_working for finding in state.findings)

    def _store_figures(self, state: SkillState) -> None:
        found = state.evaluation
        figures = LogFigures(found.metrics, found.quality_score, found.grade, found.lost_verdicts)
        if self.evidence.with_log and figures != self._records.log_figures.get(state.id):
            self._records.log_figures.put(state.id, figures)

    def _write(self, state: SkillState) -> None:
        try:
            write_report(state)
        except (OSError, WardenError) as error:
            # A failure here never holds back a notification.
            title = message("daemon.reports_failed")
            cause = describe_os_error(error) if isinstance(error, OSError) else error.message
            self._attention.raise_trouble(WRITING_FAILED, title, cause)
        else:
            self._attention.clear(WRITING_FAILED)
