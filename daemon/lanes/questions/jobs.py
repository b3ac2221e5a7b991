"""The worker's jobs. Finding the entry of a folder takes a scan of the catalog."""

import threading

from ....handlers.agents.transcripts.use import Use
from ....handlers.changes.record import Verdict, record
from ....handlers.usage.questions import Question, entries_for, question_about
from ...config.settings import Config


def find_questions(_cancel: threading.Event, config: Config, uses: list[Use]) -> list[Question]:
    library = config.library()
    return [question for use in uses if (question := question_about(library, use))]


def record_answer(_cancel: threading.Event, config: Config, use: Use, verdict: str) -> None:
    library = config.library()
    record(library, entries_for(library, use)[0], Verdict(verdict))
