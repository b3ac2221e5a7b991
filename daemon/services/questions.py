"""Finds the uses that deserve a verdict, and records the answer."""

import os
from pathlib import Path

from ...handlers.agents.transcripts.use import Use
from ...handlers.catalog.catalog import Skill
from ...handlers.changes.record import Verdict, record
from ...handlers.feedback.registry import Entry
from ...handlers.usage.questions import Question, worth_asking
from ..store.usage import UsageRecords
from .evidence import StoredEvidence


def open_questions(evidence: StoredEvidence, since: float) -> list[Question]:
    """Returns at most one question for each skill, with trouble first and then the newest."""
    records, questions = UsageRecords(evidence.database), []
    for skill_id, _ in records.counts(since) if evidence.config.usage.enabled else ():
        # A project is watched only some seconds after its first use.
        if (skill := evidence.listed(skill_id)) and (
            uses := records.uses(skill_id, since=since, live_only=True)
        ):
            use = worth_asking(uses, on_trial=evidence.ledger.history(skill).entry.on_trial)
            if use and not is_answered(evidence, skill, use):
                questions.append(Question(use, skill))
    return sorted(questions, key=lambda each: (not each.use.trouble, -each.use.time))


def is_answered(evidence: StoredEvidence, skill: Skill, use: Use) -> bool:
    history = evidence.ledger.history(skill)
    return history.latest_time >= use.time or any(e.time >= use.time for e in history.events())


def quiet_at(evidence: StoredEvidence, use: Use) -> float:
    """Returns when the use's conversation counts as quiet, unless it goes on."""
    active = UsageRecords(evidence.database).last_active(use.agent, use.conversation) or use.time
    return active + evidence.config.usage.ask_after_minutes * 60


def record_answer(evidence: StoredEvidence, question: Question, verdict: Verdict) -> Entry:
    """Records the verdict. A skill's first goes to the home of the agent that used the skill."""
    use, history = question.use, evidence.ledger.history(question.skill)
    transcript = Path(use.request.file if use.request else "")
    homes = [h for h in evidence.library.homes if h.agent == use.agent and os.path.isdir(h.path)]
    homes = [home for home in homes if transcript.is_relative_to(home.path)] or homes
    if known := [share.account.home for share in history.registered]:
        homes = [home for home in homes if home in known]
    return record(evidence.ledger, question.skill, verdict, homes[0] if homes else None)
