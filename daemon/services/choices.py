"""Records the choices of a change, which edit no file, and takes them back."""

from collections.abc import Sequence
from pathlib import Path

from ...handlers.changes.change import Choice
from ...handlers.versions.store import VersionStore
from ...handlers.versions.updates import review_lost_edits
from ..config.settings import Config
from ..store.database import Database
from ..store.skills import SkillRecords
from ..store.state import writing
from ..store.versions import VersionRecords
from .versions import store_timeline


def record_choices(config: Config, store: VersionStore, choices: Sequence[Choice]) -> None:
    """The caller holds the store's lock."""
    with writing(config.state_dir) as database:
        for choice in choices:
            if choice.edits:
                _give_up(database, store, choice)
            else:
                _set_apart(database, choice)


def _give_up(database: Database, store: VersionStore, choice: Choice) -> None:
    if not (archive := store.get(Path(choice.folder))):
        return
    timeline, meant = archive.timeline, {each.time for each in choice.edits}
    others = [each for each in timeline.lost_edits if each.time not in meant]
    timeline.lost_edits = [*choice.edits, *others] if choice.is_undone else others
    review_lost_edits(archive, archive.content(timeline.latest.version))
    archive.save()
    store_timeline(database, choice.skill, timeline)


def _set_apart(database: Database, choice: Choice) -> None:
    records = VersionRecords(database)
    records.apart.put(choice.skill, choice.former_label if choice.is_undone else choice.label)
    # A running daemon takes a moment to compare them again.
    for skill in choice.namesakes:
        records.compared_by_daemon.put(skill, None)
    SkillRecords(database).mark_outdated(choice.namesakes)
    records.surroundings.delete()
