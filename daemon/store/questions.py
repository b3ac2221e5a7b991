"""What the question lane stores, and the uses that it may ask about."""

import time
from datetime import datetime
from pathlib import Path

from ...handlers.agents.transcripts.use import Use
from ...handlers.catalog.projects import project_root_of
from ...handlers.usage.questions import worth_asking
from ..config.settings import Config
from .checks import StoredCatalog
from .collection import Collection, Records
from .database import Database
from .events import EventTable
from .usage import UsageRecords

DAY = 86400


class QuestionRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._usage = UsageRecords(database)
        self.catalog = StoredCatalog(database)
        # By a skill's folder: the time of the last use that needs no further popup.
        self.settled = Collection(database, "question_settled", float)
        # When the popups of the latest day were shown.
        self.shown = Collection(database, "questions_shown", list[float])

    def forget_uses(self) -> None:
        for folder in self.settled.names():
            self.settled.delete(name=folder)

    def candidates(self, days: float) -> list[Use]:
        uses = self._usage.uses(since=time.time() - days * DAY, live_only=True)
        return worth_asking(uses, self._may_be_on_trial)

    def quiet_at(self, use: Use, config: Config) -> float:
        """When its conversation counts as quiet, unless it goes on."""
        active = self._usage.last_active(use.agent, use.conversation) or use.time
        return active + config.usage.ask_after_minutes * 60

    def shown_today(self) -> list[float]:
        midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)  # noqa: DTZ005
        return [each for each in self.shown.get() or [] if each >= midnight.timestamp()]

    def has_logged_verdict(self, home: str, skill: str, since: float) -> bool:
        return any(event.time >= since for event in EventTable(self.database, home).of(skill))

    def _may_be_on_trial(self, folder: str) -> bool:
        skill = self.catalog.by_path.get(name=folder)
        return skill.origin == "project" if skill else bool(project_root_of(Path(folder)))
