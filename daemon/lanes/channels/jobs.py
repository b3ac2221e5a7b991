"""Defines the worker's jobs for buttons and the digest."""

import threading
from pathlib import Path

from ....handlers.catalog.catalog import SkillId
from ....handlers.messages import t
from ....handlers.usage.questions import Question
from ...config.settings import Config
from ...services.evidence import StoredEvidence
from ...services.scope import Scope
from ...services.usage.unused import find_unused
from ...store.state import reading


def press_button(
    _: threading.Event, config: Config, action: str, skill: SkillId, name: str
) -> tuple[str, Path | None]:
    from ....handlers.changes.journal import Journal
    from ...services.actions import press
    from ...services.current import current_evidence

    Journal(config.journal_dir).recover()
    with current_evidence(Scope(config, name=skill)) as evidence:
        return press(evidence, action, evidence.skill(skill, [name]) or evidence.find(name))


def fix_button(_: threading.Event, config: Config, skill: SkillId, name: str) -> tuple[str, str]:
    from ....handlers.changes.journal import Journal
    from ...services.current import current_evidence
    from ...services.fixing import fix_at_once

    Journal(config.journal_dir).recover()
    with current_evidence(Scope(config, name=skill)) as evidence:
        found = evidence.skill(skill, [name]) or evidence.find(name)
    return fix_at_once(config, evidence.library, found)


def undo_button(_: threading.Event, config: Config, change: str | None) -> str:
    from ....handlers.changes.journal import Journal
    from ...services.changes import undo_change

    journal = Journal(config.journal_dir)
    journal.recover()
    return t("change.undid", change=undo_change(config, journal.find(change)).id)


def answer_question(_: threading.Event, config: Config, question: Question, verdict: str) -> None:
    from ....handlers.changes.record import Verdict
    from ...services.current import current_evidence
    from ...services.questions import record_answer

    with current_evidence(Scope(config)) as evidence:
        record_answer(evidence, question, Verdict(verdict))


def count_unused(_: threading.Event, config: Config) -> int:
    with reading(config.state_dir) as database, database.view():
        snapshot = StoredEvidence(config, config.library(), database).snapshot()
        return len(find_unused(config, database, snapshot).unused)
