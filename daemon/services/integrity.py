"""Finds damage in the database, which SQLite's ordinary reads do not notice."""

from ..lanes import classes_in
from ..store.attention import AttentionRecords
from ..store.collection import Records
from ..store.concerns import ConcernTable
from ..store.database import Database
from .budget import spending_in


def verify(database: Database) -> None:
    """Reads all that is stored, and raises if any of it is damaged."""
    database.verify()
    ConcernTable(database).all()
    spending_in(database).everything()
    for records in (AttentionRecords, *classes_in("records", Records)):
        records(database).verify()
