"""Whether an edit that hurt a skill has been replaced since the daemon weighed it."""

from pathlib import Path

from ....handlers.base.errors import WardenError
from ....handlers.versions.store import VersionStore
from ...config.settings import Config
from ...store.database import Database
from ...store.versions import VersionRecords


def is_undone(config: Config, database: Database, path: Path) -> bool:
    """It asks the archive, which `restore` updates even when no daemon runs."""
    try:
        archive = VersionStore(config.versions_dir).get(path)
    except WardenError:
        return False
    if not archive or archive.timeline.latest.emptied_from:
        return False
    edit = archive.timeline.last_edit()
    blamed = VersionRecords(database).blamed.get(name=str(path))
    return bool(edit and blamed and edit.version != blamed)
