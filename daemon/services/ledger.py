"""Opens the ledger of verdicts on what the database knows of skills and their uses."""

from ...handlers.catalog.library import Library
from ...handlers.feedback.files import VerdictFiles
from ...handlers.feedback.ledger import Ledger
from ..store.database import Database
from ..store.feedback import FeedbackRecords
from ..store.skills import SkillRecords
from ..store.usage import UsageRecords


def open_ledger(library: Library, database: Database, files: VerdictFiles) -> Ledger:
    answers, identities = FeedbackRecords(database).answers, SkillRecords(database).identities()
    return Ledger(
        library,
        identities,
        files,
        UsageRecords(database).times,
        lambda home, name: answers.get(str(home.path), name) or [],
    )
