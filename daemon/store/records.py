"""Every group of records, and the search for damage that SQLite's ordinary reads do not notice."""

from .attention import AttentionRecords
from .checks import CheckRecords
from .concerns import ConcernTable
from .database import Database
from .feedback import FeedbackRecords
from .questions import QuestionRecords
from .skills import SkillRecords
from .spending import SpendingRecords
from .suites import SuiteRecords
from .touches import TouchRecords
from .triggers import TriggerRecords
from .usage import UsageRecords
from .versions import VersionRecords

ALL_RECORDS = (
    AttentionRecords,
    CheckRecords,
    FeedbackRecords,
    QuestionRecords,
    SkillRecords,
    SpendingRecords,
    SuiteRecords,
    TriggerRecords,
    UsageRecords,
    TouchRecords,
    VersionRecords,
)


def verify(database: Database) -> None:
    """Reads all that is stored, and raises if any of it is damaged."""
    database.verify()
    ConcernTable(database).all()
    for records in ALL_RECORDS:
        records(database).verify()
