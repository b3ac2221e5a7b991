"""A digest of all that a skill's own trigger test depends on."""

from pathlib import Path

import msgspec

from ..base.errors import WardenError
from ..skills.content import content_hash, digest_of_file
from .roster import roster_of
from .trigger_set import NoLabelsError, read_trigger_set, trigger_set_files


def trigger_inputs(folder: Path) -> tuple[str, bool]:
    """Returns a digest of the description and the trigger sets, and whether there is any set."""
    sets = [path for path in trigger_set_files(folder) if not _holds_tasks(path)]
    digests = {str(path.relative_to(folder)): digest_of_file(path) for path in sets}
    listed = msgspec.json.encode(roster_of([folder]).listed).decode()
    return content_hash(digests | {"": listed}), bool(sets)


def _holds_tasks(path: Path) -> bool:
    """Returns whether the file holds task evals under one of a trigger set's usual names."""
    try:
        read_trigger_set(path)
    except WardenError as error:
        return isinstance(error, NoLabelsError) and path.stem.lower() in ("eval", "evals")
    return False
