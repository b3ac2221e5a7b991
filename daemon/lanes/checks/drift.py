"""Compares the two copies of each promoted skill, and keeps a concern while they differ."""

from contextlib import suppress
from pathlib import Path

from ....handlers.base.errors import WardenError
from ....handlers.catalog.skills import Library, Registration
from ....handlers.changes.copies import drift_concern, promoted_in
from ....handlers.feedback.registry import read_settled_registry
from ....handlers.notify.notice import Concern
from ...attention.concerns import Announce, Attention
from ...store.feedback import DRIFT


def find_drifts(library: Library) -> tuple[list[Concern], list[Path]]:
    """For the worker. Also returns the projects' copies, which may lie in no watched project."""
    promoted: list[Registration] = []
    for home in library.homes:
        # The feedback lane reports a registry that cannot be read.
        with suppress(WardenError):
            promoted += promoted_in(library, home, read_settled_registry(home.registry))
    concerns = filter(None, (drift_concern(library, skill) for skill in promoted))
    return list(concerns), [Path(skill.entry.source_path or "") for skill in promoted]


def file_drifts(attention: Attention, drifts: list[Concern]) -> None:
    """With no popup, since the copies differ all through an ordinary edit."""
    current = {DRIFT.key(each.skill, each.home or ""): each for each in drifts}
    stored = {key: c for key, c in attention.concerns.by_key().items() if key.topic == DRIFT.name}
    for key in stored.keys() - current.keys():
        attention.clear(key)
    for key, concern in current.items():
        if concern != stored.get(key):
            attention.raise_concern(key, concern, Announce.NEVER)
