"""Which questions about uses have been asked."""

from datetime import datetime

from .collection import Collection, Records, SkillCollection
from .database import Database


class QuestionRecords(Records):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # The time of the last use that needs no further popup.
        self.settled = SkillCollection(database, "question_settled", float)
        # When the popups of the latest day were shown.
        self.shown = Collection(database, "questions_shown", list[float])

    def shown_today(self) -> list[float]:
        midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)  # noqa: DTZ005
        return [each for each in self.shown.get() or [] if each >= midnight.timestamp()]
